// What the OpenMP routines of the device library share.
#pragma once

#include "lowering/devicelib/Context.h"

/// For code that must dissolve into its caller, so that the context never has to be in memory.
#define INLINE [[gnu::always_inline]]

namespace ompjit::device {

/// Waits for every thread of the innermost region.
void barrier(const Context &context);

/// One round of a loop that waits for another thread.
void relax(const Context &context);

template <typename T>
INLINE inline T min(T left, T right) {
  return left < right ? left : right;
}

} // namespace ompjit::device
