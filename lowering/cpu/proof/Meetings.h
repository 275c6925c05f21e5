// Whether two accesses of a loop can touch the same memory in different iterations.
#pragma once

#include "lowering/ir/Analyses.h"

namespace ompjit::lowering::cpu {

/// The words of a `device::Meeting`, as expressions.
using Meeting = llvm::SmallVector<const llvm::SCEV *, 12>;

/// What must be checked when the program runs: that none of the `meetings` can happen.
struct Conditions {
  /// All the expressions can be worked out before this loop. Null while there are none.
  llvm::Loop *before = nullptr;
  llvm::SmallVector<Meeting, 0> meetings;
  /// Some are between different arrays, which a program may well let overlap. The others fail only
  /// if the loop does depend on its order.
  bool comparesArrays = false;

  void add(const Conditions &others);
};

/// The bytes that one or more accesses touch, at an address of the form
///
///   start + step * iteration + (the sum of each term's factor * v), with 0 <= v <= most
struct Reference {
  struct Term {
    const llvm::SCEV *factor, *most;
    bool operator==(const Term &) const = default;
  };

  const llvm::SCEV *start, *step;
  llvm::SmallVector<Term, 2> terms;
  int64_t bytes = 0;
};

/// Takes addresses apart for one loop. It works on linear addresses and needs no promise about
/// subscripts, so it is just as good for sections, flattened indices and memrefs.
class Meetings {
public:
  Meetings(llvm::Loop &loop, Analyses &analyses) : loop(loop), evolution(analyses.evolution) {}

  Reference describe(const llvm::SCEV *address, int64_t bytes) const;

  /// Makes `one` cover `other` too, if they are always the same distance apart.
  bool merge(Reference &one, const Reference &other) const;

  /// Whether the two are sure not to meet. Failing that, if `conditions` is given and a check is
  /// likely to show it, adds that check. It is made before `outermost`, or a loop inside that.
  bool areApart(const Reference &first, const Reference &second, bool isOneArray,
                Conditions *conditions, const llvm::Loop &outermost) const;

private:
  std::optional<Meeting> meetingOf(const Reference &first, const Reference &second,
                                   const llvm::Loop &around) const;

  llvm::Loop &loop;
  llvm::ScalarEvolution &evolution;
};

} // namespace ompjit::lowering::cpu
