// What the passes tell `ompjit explain`.
#pragma once

#include "ompjit/Remark.h"

#include "llvm/ADT/StringMap.h"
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

  static bool hasMissed(const SourceLocation &place);
  /// Takes back what was said to be missed at `place`, as a later step has done it after all.
  static void withdraw(const SourceLocation &place);

  /// LLVM IR keeps where a variable is declared, but not its name.
  static void noteVariable(const SourceLocation &place, llvm::StringRef name);
  static std::string variableAt(const SourceLocation &place);

  std::vector<Remark> gathered;

private:
  llvm::StringMap<std::string> variables;
  Remarks *outer;
};

} // namespace ompjit::lowering
