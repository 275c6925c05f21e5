// Replacing each offloading construct by calls of the engine.
#pragma once

#include "lowering/offload/SiteBuilder.h"

namespace ompjit::lowering {

///   omp.target map_entries(...) { body }    =>    store the site's values
///                                                 __ompjit_construct(program, site, values)
///
/// and `body` becomes a kernel of the program. With `nowait` or `depend` the call is made by an
/// `omp.task` that has its own copy of the values.
mlir::LogicalResult lowerTarget(Offloading &offloading, mlir::omp::TargetOp target);

/// The same for `enter data`, `exit data` and `update`.
mlir::LogicalResult lowerStandalone(Offloading &offloading, mlir::Operation *construct);

///   omp.target_data { body }    =>    %region = __ompjit_begin_data(program, site, values)
///                                     body
///                                     __ompjit_end_data(program, %region)
mlir::LogicalResult lowerTargetData(Offloading &offloading, mlir::omp::TargetDataOp construct);

} // namespace ompjit::lowering
