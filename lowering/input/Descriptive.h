#pragma once

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// Replaces the constructs that leave the division of work to the compiler, on host and device.
///
///   omp.loop, bound to teams      =>    distribute parallel do, or distribute if it opens regions
///   omp.loop, bound to parallel   =>    omp.wsloop
///   omp.loop, bound to a thread   =>    omp.simd
///   omp.workshare                 =>    omp.single
///   omp.workdistribute            =>    omp.distribute of one iteration
///
/// The last two reach here only where the array assignments in them are no longer known as such.
void chooseWorkDivision(mlir::ModuleOp module);

void giveToOneTeam(mlir::omp::WorkdistributeOp work);

} // namespace ompjit::lowering
