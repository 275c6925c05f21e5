#pragma once

#include "abi/Kernel.h"
#include "lowering/support/Choices.h"

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering::cpu {

/// Offers the tuning `shares`, which evens out iterations that take different times. It changes no
/// code. It is sound where a GPU could have any league: the kernel is one loop without a reduction,
/// whose iterations may run anywhere and in any order, and nothing tells the teams apart.
void offerShares(mlir::ModuleOp module, const Variant &variant, Choices choices);

} // namespace ompjit::lowering::cpu
