// A wavefront: 64 lanes that share one program counter and run under the EXEC mask.
#pragma once

#include "tests/mock/amdgpu/Program.h"
#include "tests/mock/core/Launch.h"

#include <cstring>

namespace ompjit::mock::amdgpu {

/// One vector register, or four bytes of each lane's scratch.
struct alignas(32) Row : std::array<uint32_t, waveLanes> {};

/// The fields of the MODE register.
struct Mode {
  uint32_t rounding32 : 2, rounding64 : 2; ///< The second is for 16 bits too, as is `denormals64`.
  uint32_t denormals32 : 2, denormals64 : 2;
  uint32_t clampsNanToZero : 1, isIeee : 1, : 17, indexesRegisters : 1, : 4;
};

class Workgroup;

class Wave {
public:
  Wave(Workgroup &workgroup, unsigned number);

  /// Sets the registers as the kernel's descriptor asks.
  void start();
  /// As `Team::run`.
  bool run(int budget);
  /// Ends the turn after this instruction.
  void yield(bool isSpinning) { remaining = 0, hasSpun = isSpinning; }
  std::string describe(const Instruction &instruction) const;

  Mask active() const { return pair(exec); }
  uint64_t pair(unsigned index) const {
    return scalars[index] | uint64_t(scalars[index + 1]) << 32;
  }
  void setPair(unsigned index, uint64_t value) { std::memcpy(&scalars[index], &value, 8); }

  /// A scalar or a constant. One that is `off` is 0.
  uint64_t read(const Operand &operand) const {
    if (operand.kind != Operand::Scalar)
      return operand.value;
    return operand.words == 1 ? scalars[operand.index] : pair(operand.index);
  }
  void write(const Operand &operand, uint64_t value) {
    if (operand.words == 1)
      scalars[operand.index] = value;
    else
      setPair(operand.index, value);
  }

  /// The first of an operand's vector registers.
  Row *rows(const Operand &operand) {
    return &registers[operand.index + (operand.kind == Operand::Accumulator ? vectorCount : 0)];
  }
  /// One lane of one or two vector registers. An operand that is `off` is 0.
  uint64_t read(const Operand &operand, unsigned lane) {
    if (operand.kind == Operand::Off)
      return 0;
    const Row *row = rows(operand);
    return row[0][lane] | (operand.words == 2 ? uint64_t(row[1][lane]) << 32 : 0);
  }

  /// The row of scratch that holds each lane's byte at `offset`. Throws unless `bytes` from there
  /// on are within the stack.
  Row *scratchRow(uint64_t offset, unsigned bytes) {
    if (offset + bytes > scratch.size() * 4)
      growScratch(offset, bytes);
    return &scratch[offset / 4];
  }

  /// Tell the race detector of a fence.
  void acquire(Scope scope);
  void release(Scope scope);

  Workgroup &workgroup;
  Launch &launch;
  const Program &program;
  const unsigned firstThread;
  const Mask launched; ///< The lanes that have a thread.
  /// The descriptor divides one file into vector registers and then accumulators.
  const unsigned vectorCount, accumulatorCount;
  const uint64_t scratchAddress;

  Team::State state = Team::State::Ended;
  const Instruction *next = nullptr;
  std::array<uint32_t, scc + 2> scalars;
  Mode mode;
  uint32_t trapStatus = 0;
  bool hasStoresInFlight = false; ///< Since the last `s_waitcnt vmcnt(0)`.
  Polls polls;

private:
  void growScratch(uint64_t offset, unsigned bytes);

  std::vector<Row> registers, scratch;
  int remaining = 0;
  bool hasSpun = false;
};

/// Calls `body` for the first `count` lanes, a multiple of 8, in a loop that may be vectorised.
template <typename Body>
[[gnu::always_inline]] inline void forFirstLanes(unsigned count, Body body) {
  __builtin_assume(count >= 8 && count % 8 == 0);
#pragma clang loop vectorize(assume_safety) interleave(disable) unroll(disable)
  for (size_t lane = 0; lane < count; ++lane)
    body(lane);
}

/// The `count` that covers these lanes.
inline unsigned lanesToCover(Mask lanes) { return alignUp(std::bit_width(lanes | 1), 8); }

/// Copies the lanes of `mask`.
void merge(Row &to, const Row &from, Mask mask);

} // namespace ompjit::mock::amdgpu
