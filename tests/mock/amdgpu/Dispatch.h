// What the runtime and the command processor set up for a launch, as LLVM's AMDGPUUsage gives it.
#pragma once

#include "tests/mock/amdgpu/Metadata.h"
#include "tests/mock/amdgpu/Program.h"

#include "llvm/Support/AMDHSAKernelDescriptor.h"

namespace ompjit::mock::amdgpu {

using Descriptor = llvm::amdhsa::kernel_descriptor_t;

/// `address` is that of the descriptor, in device memory.
std::unique_ptr<Kernel> createKernel(const Program &program, KernelMetadata metadata,
                                     uint64_t address);

/// Device memory that is freed with its owner.
class Allocation {
public:
  explicit Allocation(uint64_t bytes);
  Allocation(const Allocation &) = delete;
  ~Allocation();

  const uint64_t address;
  const std::span<uint8_t> bytes;
};

class Dispatch {
public:
  Dispatch(const Launch &launch, const Program &program, const KernelMetadata &metadata,
           uint64_t descriptorAddress);

  /// Gives a wave its first instruction, its mode, and the registers that the descriptor enables.
  void initialise(Wave &wave) const;
  /// Where a wave's scratch lies. No other kind of access reaches it.
  uint64_t scratchAddress(unsigned wave) const;

  /// Words 1 to 3 of the buffer descriptor for scratch, without the address: swizzled, unbounded,
  /// with a stride of 64 lanes and the lane's number as the index.
  static constexpr uint32_t scratchBufferFlags[] = {1U << 31, UINT32_MAX, 3 << 21 | 1 << 23};

private:
  const Descriptor descriptor;

public:
  const Program &program;
  const uint32_t vectorCount, accumulatorCount;
  const uint32_t sharedBytes, scratchBytes; ///< For a team, and for a thread.

private:
  void writeArguments(const Launch &launch, const KernelMetadata &metadata);

  const Instruction *entry;
  Allocation packet, queue, arguments;
};

} // namespace ompjit::mock::amdgpu
