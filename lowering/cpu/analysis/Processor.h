#pragma once

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

#include <unistd.h>

namespace ompjit::lowering::cpu {

/// What the lane passes need to know of the CPU.
struct Processor {
  explicit Processor(const llvm::TargetMachine &machine)
      : isX86(machine.getTargetTriple().isX86()) {
    auto has = [&](llvm::StringRef feature) {
      return isX86 && machine.getMCSubtargetInfo()->checkFeatures(feature);
    };
    hasMaskRegisters = has("+avx512f,+avx512bw,+avx512dq,+avx512vl");
    hasFusedMultiplyAdd = has("+fma");
    registerBytes = hasMaskRegisters ? 64 : has("+avx2") ? 32 : 16;
    registers = hasMaskRegisters ? 32 : 16;
  }

  bool isX86;
  bool hasMaskRegisters; ///< A masked access costs about as much as a plain one.
  bool hasFusedMultiplyAdd;
  unsigned registerBytes;
  unsigned registers;
  /// Whether large variables leave the stack, so that the lanes' copies cannot overflow it.
  bool movesLargeVariables = true;
  /// The sizes of this machine's caches, in bytes.
  uint64_t firstCache = cacheSize(_SC_LEVEL1_DCACHE_SIZE, 32 << 10);
  uint64_t secondCache = cacheSize(_SC_LEVEL2_CACHE_SIZE, 1 << 20);
  uint64_t lastCache = cacheSize(_SC_LEVEL3_CACHE_SIZE, 32 << 20);

private:
  /// Some virtual machines do not tell.
  static uint64_t cacheSize(int name, uint64_t common) {
    long size = sysconf(name);
    return size > 0 ? size : common;
  }
};

} // namespace ompjit::lowering::cpu
