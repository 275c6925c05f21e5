// The form of an outlined parallel region, which team/ relies on.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace ompjit::lowering {

/// Followed by the region's id. A direct call of such a function runs the region.
constexpr llvm::StringLiteral regionPrefix = "ompjit.region.";

/// A function that the device library calls back, with a context first.
constexpr llvm::StringLiteral callbackPrefix = "ompjit.callback.";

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
