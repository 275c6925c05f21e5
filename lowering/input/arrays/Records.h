#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering::arrays {

/// Assigns a plain record that has records in it by copying its bytes, where Flang calls its
/// runtime. Two records of one type are the same or apart. Runs once every expression has memory.
///
///   hlfir.assign %b to %a     =>     fir.copy %b to %a
void copyRecords(mlir::ModuleOp module);

/// Gives plain records their default values by stores. Flang calls its runtime for arrays and for
/// private copies, which would then be lost to view.
///
///   call Initialize(%p)     =>     p%mass = <its default>; ...
void storeDefaultValues(mlir::ModuleOp module);

} // namespace ompjit::lowering::arrays
