// What a code object's note says of its kernels.
#pragma once

#include "tests/mock/core/Kernel.h"

namespace ompjit::mock::amdgpu {

struct KernelMetadata {
  struct Argument {
    std::string kind; ///< Such as "by_value" or "hidden_block_count_x".
    Slot slot;
  };

  std::string name, descriptorSymbol;
  std::vector<Argument> arguments;
  uint32_t argumentBytes = 0, maxThreads = 0;
  bool usesDynamicStack = false;
};

/// Reads the MessagePack of an `NT_AMDGPU_METADATA` note.
std::vector<KernelMetadata> readMetadata(std::string_view note);

} // namespace ompjit::mock::amdgpu
