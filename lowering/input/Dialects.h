#pragma once

#include "mlir/IR/MLIRContext.h"

namespace ompjit::lowering {

/// Offers the context every dialect that input may use. Each is loaded only when it is met.
void registerInputDialects(mlir::MLIRContext &context);

} // namespace ompjit::lowering
