// The invariants of the markers that Markers.h lists.
#pragma once

#include "ompjit/Error.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Each attribute of ours is a known one, on the op that it belongs to.
Status checkMarkers(mlir::ModuleOp module);

/// Each loop property, metadata, attribute and marker function of ours is known and well formed.
Status checkMarkers(const llvm::Module &module);

/// No call of a marker is left, since nothing would define it.
Status checkMarkersAreGone(const llvm::Module &module);

} // namespace ompjit::lowering
