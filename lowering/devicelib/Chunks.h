// The state of a shared loop. Generated code keeps it on the stack and reads the current range.
#pragma once

#include <stdint.h>

namespace ompjit::device {

enum class Schedule : uint32_t {
  Distribute, ///< Static, among teams. All the others are among a region's threads.
  Static,
  Dynamic,
  Guided,
  Ordered, ///< Static, and each chunk starts when the one before it has ended.
};

struct Chunks {
  uint64_t begin, end; ///< The current chunk.
  uint64_t first, last;
  uint64_t size;  ///< 0 for one block a worker.
  uint64_t round; ///< How many chunks this worker has looked at.
};

/// A rectangular share of a nest, cut one dimension at a time.
struct Block {
  uint64_t begin, end;    ///< In the dimension cut last.
  uint64_t self, workers; ///< Among those that share the dimensions still to cut.
};

} // namespace ompjit::device
