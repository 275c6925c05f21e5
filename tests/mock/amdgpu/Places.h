// Where a memory instruction's lanes lead: to global memory, to LDS or to scratch.
#pragma once

#include "tests/mock/amdgpu/Workgroup.h"

namespace ompjit::mock::amdgpu {

/// What a memory instruction's `sources` are for. Any may be `off`.
enum Role { vectorAddress, scalarAddress, data, secondData, bufferDescriptor = secondData };

/// Takes the start of a mnemonic such as "global_load_dword", and sets `in.segment`.
bool takeSegment(Statement &statement, Instruction &in);
/// Reads the modifiers that all vector memory instructions have, once `in.segment` and
/// `in.access.use` are set.
void takeAccessModifiers(Statement &statement, Instruction &in);

/// Where in each lane's scratch an instruction leads, before its vector address is added.
uint32_t scratchOffset(const Wave &wave, const Instruction &in);

/// The accesses of one instruction.
class Places {
public:
  /// `offset` is the instruction's own.
  Places(Wave &wave, const Instruction &in, int32_t offset);

  /// The bytes of a lane that is in `global`, or in `shared`. They throw if those are out of
  /// bounds.
  [[gnu::always_inline]] uint8_t *globalBytes(unsigned lane) {
    return request.global(wave.firstThread + lane, addresses[lane]);
  }
  [[gnu::always_inline]] uint8_t *sharedBytes(unsigned lane) {
    std::vector<uint8_t> &memory = wave.workgroup.shared;
    if (addresses[lane] + in.access.bytes > memory.size())
      fault(illegalAddress, lane,
            concat("at ", hex(addresses[lane]), " of LDS, which has ", memory.size(), " bytes"));
    request.shared(wave.firstThread + lane, addresses[lane]);
    return &memory[addresses[lane]];
  }

  [[noreturn]] void fault(Code code, unsigned lane, const std::string &what) const {
    request.fault(code, wave.firstThread + lane, what);
  }

  /// Tell the race detector what order the instruction may bring. See Places.cpp.
  void orderBefore();
  void orderAfter();
  /// Ends the wave's turn if it has made the same access before, and nothing was written since.
  void notePoll();

  Mask global = 0, shared = 0, scratch = 0;
  /// For LDS and scratch, these are offsets.
  std::array<uint64_t, waveLanes> addresses;

private:
  void locateFlat(int32_t offset);

  Wave &wave;
  const Instruction &in;
  Request request;
};

} // namespace ompjit::mock::amdgpu
