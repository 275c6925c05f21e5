// The functions that an embedder may call. Their types are known only before conversion, and their
// symbols only after it.
#pragma once

#include "abi/Program.h"

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Appends an entry, without its symbol, for each visible function that `module` defines, and marks
/// the function.
void describeExports(mlir::ModuleOp module, std::vector<Export> &exports);

/// Appends the entries that were made for `module` alone, and renumbers its marks.
void adoptExports(mlir::ModuleOp module, llvm::ArrayRef<Export> own, std::vector<Export> &exports);

/// Takes the marks off the linked module and fills in the symbols. Drops the entry of a function
/// that linking discarded.
void bindExports(mlir::ModuleOp module, std::vector<Export> &exports);

} // namespace ompjit::lowering
