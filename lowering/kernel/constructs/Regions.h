// The form of an outlined parallel region, which team/ relies on.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace ompjit::lowering {

/// A region's parameters, once it has a context. What it captures comes after them.
enum RegionParameter : unsigned {
  RegionContext,
  RegionIsWide, ///< Whether the whole team calls it. False until team/ says otherwise.
  RegionThreads,
  RegionTeams,
  RegionThreadLimit,
  RegionDefaultThreads,
  regionParameters,
};

} // namespace ompjit::lowering
