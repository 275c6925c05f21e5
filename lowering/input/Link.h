#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Moves the contents of every `omp` + `llvm` module into the first, as a static linker would.
///
/// Local symbols, privatisers, reductions and mappers get new names where they clash. Of the other
/// symbols the strongest of each name stays, and is `declare target` if any of them was. Two strong
/// definitions are an error.
mlir::LogicalResult linkIntoFirst(llvm::ArrayRef<mlir::OwningOpRef<mlir::ModuleOp>> modules);

/// The parts of a split file stand alone, so each may define the same name. Makes local what `part`
/// defines and an earlier one has `defined`, and adds the rest. Two of `main` stay an error.
void hideRepeats(mlir::ModuleOp part, llvm::DenseSet<mlir::StringAttr> &defined);

} // namespace ompjit::lowering
