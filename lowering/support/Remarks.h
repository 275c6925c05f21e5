// What the passes tell `ompjit explain`.
#pragma once

#include "ompjit/Remark.h"

#include "llvm/ADT/Twine.h"

namespace ompjit::lowering {

/// While one exists, it gathers the remarks that passes make on its thread.
class Remarks {
public:
  Remarks();
  ~Remarks();
  Remarks(const Remarks &) = delete;
  Remarks &operator=(const Remarks &) = delete;

  /// Whether anyone listens. A pass need not work out a remark otherwise.
  static bool areWanted();

  /// Says what was done to the loop or variable at `place`.
  static void done(SourceLocation place, const llvm::Twine &text);
  /// Says what was not done there, and why. `blame` is the line to change, if it is another.
  static void missed(SourceLocation place, const llvm::Twine &text, SourceLocation blame = {});

  std::vector<Remark> gathered;

private:
  Remarks *outer;
};

} // namespace ompjit::lowering
