#pragma once

#include "lowering/targets/Target.h"

namespace ompjit::lowering {

/// Collects a histogram in team memory, so that device memory sees one addition for each bin and
/// team. It takes the first array that the kernel only adds to, with relaxed atomics, and gives
/// each team a window on its first 4 KB; that needs no knowledge of its size.
///
///                                 window = 0; barrier
///   atomic bins[i] += x     =>    atomic (i in window ? window : bins)[i] += x
///                                 barrier; atomic bins[k] += window[k], where that is not 0
///
/// That is sound as the kernel neither reads the array nor publishes anything before it ends.
/// The entry's arrays must not overlap, and its teams must have `threads` threads, which do not
/// stop. True if it found an array.
bool gatherHistogram(llvm::Function &entry, Target &target, unsigned threads);

} // namespace ompjit::lowering
