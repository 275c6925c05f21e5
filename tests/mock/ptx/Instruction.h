// A PTX instruction in its decoded form.
#pragma once

#include "tests/mock/core/Kernel.h"

#include <array>

namespace ompjit::mock::ptx {

class Warp;
struct Function;
struct Instruction;

using Word = uint64_t;
using Mask = uint32_t;
constexpr unsigned warpLanes = 32;
constexpr Mask allLanes = ~Mask(0);

/// One register of all lanes. Bits above its width mean nothing, so readers truncate. A register
/// of 128 bits is two rows.
struct alignas(64) Row {
  Word lane[warpLanes];
};

struct Type {
  enum Kind : uint8_t { Bits, Unsigned, Signed, Float, BFloat, Predicate };
  Kind kind = Bits;
  uint8_t bits = 0;
  bool paired = false; ///< As `f16x2`; `bits` is of one half.

  bool isReal() const { return kind == Float || kind == BFloat; }
  unsigned bytes() const { return bits / 8 << paired; }
  /// Truncates `value` to this type, and extends it again as the type's sign says.
  Word extend(Word value) const {
    unsigned spare = 64 - (bits << paired);
    return kind == Signed ? Word(int64_t(value << spare) >> spare) : value << spare >> spare;
  }
};
constexpr Type predicateType{Type::Predicate, 1}, addressType{Type::Bits, 64};

/// `Param` holds a kernel's parameters; those of calls lie in `Local`.
enum class Space : uint8_t { Generic, Global, Shared, Local, Const, Param };
enum class Rounding : uint8_t { Nearest, Zero, Down, Up };

/// A row of the frame's registers or of the function's constants.
struct Operand {
  uint32_t row = 0;
  bool isConstant = false, negated = false;
  uint8_t bits = 64;
};
/// Every frame's first rows: its local address, and a place for results that nothing reads.
constexpr Operand frameAddress{0}, sink{1};
constexpr uint32_t firstFreeRow = 3;

struct Call {
  Function *callee = nullptr; ///< Null if operand 0 holds its address.
  std::vector<Slot> arguments, results;
};

/// Runs an instruction in the lanes of the mask, of which there is at least one.
using Handler = void (*)(Warp &, const Instruction &, Mask);

struct Instruction {
  enum Flow : uint8_t { Next, Jump, Leave };

  Handler run = nullptr;
  Operand guard;
  bool guarded = false;
  bool counted = true; ///< False for the jumps that `layOut` adds.
  Flow flow = Next;
  Type type, from;
  Space space = Space::Generic;
  Rounding rounding = Rounding::Nearest;
  bool flush = false, saturate = false;
  bool acquires = false, releases = false;
  bool aligned = false; ///< Also a branch's `.uni`.
  uint8_t count = 1;    ///< A vector's length.
  uint8_t mode = 0;     ///< Which form of its opcode; the handler gives it meaning.
  uint8_t variant = 0;  ///< A second such choice.
  uint32_t line = 0;
  std::array<Operand, 9> operands;
  int64_t offset = 0;
  Access access; ///< Its site is the line.
  std::vector<uint32_t> targets;
  std::shared_ptr<Call> call;
};

} // namespace ompjit::mock::ptx
