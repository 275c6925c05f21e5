// What kernels did, for OMPJIT_MOCK_COUNTS.
#pragma once

#include <cstdint>

namespace ompjit::mock {

struct Launch;

/// The interpreter counts instructions and barriers, and `Request` the others.
struct Counts {
  uint64_t instructions = 0, barriers = 0;       ///< One for each warp that executes it.
  uint64_t sectorsRead = 0, sectorsWritten = 0;  ///< Of 32 global bytes, once for each request.
  uint64_t globalAtomics = 0, sharedAtomics = 0; ///< One for each thread.
};

/// Adds a launch to the line of its kernel and shape.
void recordCounts(const Launch &launch);
void writeCounts();

} // namespace ompjit::mock
