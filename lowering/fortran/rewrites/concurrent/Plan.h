// Decides whether the iterations of a `do concurrent` may run at once, and with which copies.
//
// Fortran promises less than that they are independent. An iteration may read what another one
// writes, if it has written the same place before; and what just one iteration writes stays defined
// after the loop. So a variable of unspecified locality is
//
//   shared     if no iteration reads what it has written, or if the subscripts show that no two
//              write the same element. An update such as `a(k) = a(k) + 1` needs no such proof: it
//              either follows a definition that has one, or is the only access to its element.
//   private    otherwise, if nothing reads it after the loop, or if every iteration assigns it. It
//              is then undefined afterwards, unless there is just one iteration.
//
// With any other variable, the loop stays serial.
#pragma once

#include "lowering/fortran/rewrites/concurrent/Accesses.h"

#include <set>

namespace ompjit::fortran {

struct Plan {
  /// Takes `depth` perfectly nested loops as one.
  Plan(const Loop &outermost, unsigned depth, const Outline &outline,
       semantics::SemanticsContext &context);

  /// Whether each iteration has its own: an index, a local, or a variable of a BLOCK in the loop.
  bool isOwn(const semantics::Symbol &variable) const { return scope->Contains(variable.owner()); }
  /// Whether the expression has one value throughout, and can be evaluated before the loop.
  bool isKnownBefore(CharBlock expression) const;

  const Outline &outline;
  const Loop *innermost = nullptr;
  const semantics::Scope *scope = nullptr;
  std::vector<const parser::ConcurrentControl *> controls;
  CharBlock mask, body;
  std::vector<Access> accesses; ///< Of the mask and the body.

  std::set<std::string> locals;                  ///< Those of `local`.
  std::set<std::string> privates, firstprivates; ///< These include the locals.
  std::set<std::string> writtenScalars;          ///< All of those from outside the loop.
  std::map<std::string, std::string> reductions; ///< The operator of each variable.
  std::vector<const parser::Name *> initialised; ///< Those of `local_init`.
  /// Indices that an update such as `sums(j) = sums(j) + a(i, j)` leaves out. Fortran forbids that,
  /// but programs do it, so one thread goes through their values in order.
  std::set<CharBlock> orderedIndices;
  bool needsTwoIterations = false;
  bool calls = false; ///< It may call a procedure.

  /// Each says why, or is empty.
  std::string staysAsItIs, staysSerial;
  bool suitsHostThreads = true;

private:
  void addLoop(const Loop &loop);
  void checkStatements();
  void checkProcedures(semantics::SemanticsContext &context);
  bool varies(CharBlock text) const;
  bool separatesIterations(const Access &write) const;
  bool mayFollow(const Access &read, const Access &write) const;
  bool canBeShared(const Access &write) const;
  void keepInOrder(const Access &update);
  void privatise(const Access &write);

  const Loop &outermost;
  std::set<const semantics::Symbol *> declared; ///< In `shared` or `reduce`.
  bool callsInternal = false;
};

/// The plan for as many loops of the nest as can be spread together.
Plan planFor(const Loop &loop, const Outline &outline, semantics::SemanticsContext &context);

template <size_t position>
CharBlock boundOf(const parser::ConcurrentControl &control) {
  return std::get<position>(control.t).thing.thing.value().source;
}

} // namespace ompjit::fortran
