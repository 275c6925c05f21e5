#pragma once

#include "abi/Kernel.h"
#include "lowering/kernel/facts/PointsTo.h"

namespace ompjit::lowering::facts {

/// Why a fact could not be shown.
struct Obstacle {
  std::string reason;
  mlir::Operation *blame;
};

/// Nothing if the fact holds.
using Verdict = std::optional<Obstacle>;

/// Such as "'total'", or "a variable" if the source's name is lost.
std::string describe(Object object, const PointsTo &pointsTo, const Kernel &kernel);

} // namespace ompjit::lowering::facts
