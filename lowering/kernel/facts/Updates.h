#pragma once

#include "lowering/kernel/facts/Accesses.h"
#include "lowering/support/Reduce.h"

namespace ompjit::lowering::facts {

/// How a construct's body treats the copy of one of its reduction variables.
struct ReductionUse {
  Objects copy;
  /// A use that lets the running value go anywhere but back into the copy. Null if there is none.
  mlir::Operation *observer = nullptr;
  /// A change by something other than the reduction's own operator. Null if there is none.
  mlir::Operation *otherChange = nullptr;
  bool isAssociative = false; ///< Every change is by one of OpenMP's own operators.
};

/// Follows each value that is read from the copy, also in the functions that are called.
///
///   s = s + a(i) - b(i)          if (a(i) > m) m = a(i)           updates
///   b(i) = s                     if (s > 0) exit                  observers
///   s = 2 * s + a(i)             s = 0                            other changes
///
/// Without an observer, no iteration's effects depend on what the copy holds. Without another
/// change as well, the updates may be grouped in any way, as OpenMP allows for its own operators.
ReductionUse findReductionUse(mlir::Operation *construct, ReductionItem item,
                              const PointsTo &pointsTo, Summaries &summaries);

} // namespace ompjit::lowering::facts
