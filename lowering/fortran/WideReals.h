#pragma once

#include "llvm/Support/raw_ostream.h"

namespace ompjit::fortran {

/// Prints `mlir`, a module in generic form, with its constants of kinds 10 and 16 in hexadecimal.
/// MLIR prints them in decimal, and would read them back through a `double`.
void printWithExactWideReals(llvm::StringRef mlir, llvm::raw_ostream &out);

} // namespace ompjit::fortran
