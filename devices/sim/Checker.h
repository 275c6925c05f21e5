// The other end of the calls that SimAbi.h lists.
#pragma once

#include "devices/Device.h"

namespace ompjit::devices::sim {

template <typename Function>
Symbol hook(const char *name, Function *function) {
  return {name, reinterpret_cast<void *>(function)};
}

/// The hooks, for linking an image. They may be called only from a thread of a running `Grid`.
std::span<const Symbol> checkerSymbols();

} // namespace ompjit::devices::sim
