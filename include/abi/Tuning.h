// The choices that change a kernel's speed, but never the bits of its results.
#pragma once

#include <cstdint>
#include <optional>

namespace ompjit {

/// An empty field leaves its choice to the cost model. One that has no bearing on a kernel, or that
/// would change the order of its reductions, is ignored.
struct Tuning {
  using Value = std::optional<uint32_t>;
  using Field = Value Tuning::*;

  /// 1 for plain code that is soon compiled, in place of fast code.
  Value quick;

  // On a CPU:
  /// Which loop of a nest gets the lanes, counted from the inside among those that can have them.
  /// 0 leaves all loops to LLVM's vectoriser, or scalar.
  Value loop;
  Value reorder; ///< 0 keeps a nest's loops in their order.
  Value lanes;   ///< The iterations that run at once: a power of two.
  Value rows;    ///< The iterations of the loop around the lanes that are unrolled and jammed.
  Value streams; ///< 1 if stores bypass the cache wherever they can, 0 if they never do.
  /// The teams for each thread. More than one are dealt out to the threads as those become free.
  Value shares;

  /// The width of a tile along the lanes or threads; 0 for no tiles.
  Value tile;

  // On a GPU:
  Value threads; ///< In a team: a power of two.
  Value batch;   ///< The iterations whose loads a thread issues together.

  bool operator==(const Tuning &) const = default;
};

} // namespace ompjit
