// What the statements of a `do concurrent` do to variables.
#pragma once

#include "lowering/fortran/rewrites/Text.h"

namespace ompjit::fortran {

/// One mention of a variable, such as `grid%cell(i, j)%mass`.
struct Access {
  struct Part {
    const semantics::Symbol *symbol;
    CharBlock name;
    std::vector<llvm::StringRef> subscripts;
  };
  enum Kind {
    Read,
    Define,
    Update, ///< An assignment whose right side reads the same designator.
  };

  std::vector<Part> parts;
  CharBlock source;
  const Line *line = nullptr;
  Kind kind = Read;

  /// A `local` or `local_init` variable is not the one outside its loop.
  const semantics::Symbol &variable() const { return *parts.front().symbol; }
  /// Whether it gives all of the variable a value, whenever its block gets that far.
  bool definesAll() const;
  /// Whether one is a component of the other, or both are the same, subscripts aside.
  bool overlaps(const Access &other) const;
};

/// Those in `range`, in the order of the source. An argument that a call may both read and write
/// has one of each kind.
std::vector<Access> accessesIn(CharBlock range, const Outline &outline);

llvm::ArrayRef<const parser::Name *> namesIn(CharBlock range, const Outline &outline);
llvm::iterator_range<std::deque<Line>::const_iterator> linesIn(CharBlock range,
                                                               const Outline &outline);

/// From a loop's DO statement, with its label, to the end of its last statement.
CharBlock extentOf(const Loop &loop, const Outline &outline);

/// Whether code after `loop` may read a value that the loop leaves in `variable`.
bool isReadAfter(const Loop &loop, const semantics::Symbol &variable, const Outline &outline);

} // namespace ompjit::fortran
