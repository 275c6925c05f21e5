// A decoded instruction of gfx90a (CDNA 2) or gfx942 (CDNA 3).
#pragma once

#include "tests/mock/core/Races.h"

#include <array>

namespace ompjit::mock::amdgpu {

enum class Processor { Gfx90a, Gfx942 };

using Mask = uint64_t;
constexpr unsigned waveLanes = 64;

/// Where flat addresses lead to team memory (LDS) and to a lane's scratch: the high 32 bits.
constexpr uint32_t sharedAperture = 0xe000, privateAperture = 0xe001;

/// The numbers that the encoding gives to the special scalar registers.
enum SpecialRegister : uint16_t { flatScratch = 102, vcc = 106, m0 = 124, exec = 126, scc = 253 };

/// How an instruction takes one of its operands.
struct Format {
  enum Kind : uint8_t { None, Unsigned, Signed, Real, Flag, LaneNumber };

  unsigned words() const { return kind == None ? 0 : (bits * (isPair ? 2 : 1) + 31) / 32; }

  Kind kind = None;
  uint8_t bits = 0; ///< Of one element.
  bool isPair = false;
};

struct Operand {
  enum Kind : uint8_t { Off, Scalar, Vector, Accumulator, Constant };

  static Operand scalar(uint16_t index, uint8_t words) { return {Scalar, words, index}; }
  static Operand constant(uint64_t value) { return {.kind = Constant, .value = value}; }

  bool isPerLane() const { return kind == Vector || kind == Accumulator; }
  /// `count` of its registers, from the `first` on.
  Operand part(unsigned first, unsigned count) const {
    return {kind, uint8_t(count), uint16_t(index + first)};
  }

  Kind kind = Off;
  uint8_t words = 0;
  uint16_t index = 0;

  /// The bits that SDWA or `op_sel` picks of a register. With no `fieldBits`, all of them.
  uint8_t fieldOffset = 0, fieldBits = 0;
  bool signExtends : 1 = false;
  bool keepsRest : 1 = false; ///< A result leaves the bits outside its field as they were.
  bool fromHalf : 1 = false;  ///< A source of `v_fma_mix` that is converted first.
  bool absolute : 1 = false, negate : 1 = false;
  /// For a pair, whose low element `negate` is for.
  bool lowFromHigh : 1 = false, highFromLow : 1 = false, negateHigh : 1 = false;
  bool isModified = false; ///< Whether any of the above applies.

  uint64_t value = 0; ///< Of a constant.
};

/// Data-parallel primitives: the first source comes from another lane.
struct Dpp {
  enum Pattern : uint8_t {
    None,
    QuadPermute,
    RowShiftLeft,
    RowShiftRight,
    RowRotateRight,
    WaveShiftLeft,
    WaveShiftRight,
    WaveRotateLeft,
    WaveRotateRight,
    RowMirror,
    RowHalfMirror,
    RowBroadcast,
    RowNewBroadcast,
  };
  Pattern pattern = None;
  uint8_t amount = 0, rowMask = 0, bankMask = 0;
  bool readsZero = false; ///< Else a lane that has no source is not written.
};

enum class Segment : uint8_t { Flat, Global, Scratch, Buffer, Shared };

class Wave;
struct Instruction;
struct VectorOperation;

using Run = void (*)(Wave &, const Instruction &);
using Update = uint64_t (*)(uint64_t old, uint64_t data, uint64_t second);

struct Instruction {
  Run run = nullptr;
  uint32_t offset = 0, nextOffset = 0;    ///< In the code.
  uint16_t vectors = 0, accumulators = 0; ///< How many registers a wave needs for it.
  int32_t immediate = 0;
  Operand result;
  std::array<Operand, 4> sources;
  Operand mask; ///< A second result: a bit for each lane.

  union {
    const VectorOperation *operation = nullptr;
    Run inner;
    Update update;
  };

  bool writesExec = false; ///< With its mask.
  bool clamps = false;
  int8_t outputScale = 0; ///< The result is multiplied by this power of two.
  Dpp dpp;

  Segment segment = Segment::Flat;
  int32_t secondOffset = 0; ///< Of `ds_read2` and `ds_write2`. The first is `immediate`.
  bool flushesDenormals = false, needsDeviceMemory = false; ///< Of an atomic on global memory.
  Access access;
};

class Statement;

/// Each decodes one family, and returns false for an instruction of another.
bool decodeAccess(Statement &statement, Instruction &instruction);
bool decodeAtomic(Statement &statement, Instruction &instruction);
bool decodeControl(Statement &statement, Instruction &instruction);
bool decodeCrossLane(Statement &statement, Instruction &instruction);
bool decodeScalar(Statement &statement, Instruction &instruction);
bool decodeVector(Statement &statement, Instruction &instruction);

} // namespace ompjit::mock::amdgpu
