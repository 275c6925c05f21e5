// The types in which the ALUs' operations are written. An operation is a lambda, whose signature
// gives the formats of the instruction's operands.
#pragma once

#include "tests/mock/amdgpu/Instruction.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace ompjit::mock::amdgpu {

using Half = _Float16;

/// A source that is one bit: the lane's in a mask, or SCC.
enum class Flag : uint32_t { Clear, Set };
/// A source that no operand names: the lane's own number.
enum class LaneNumber : uint32_t {};

/// The operand of a packed instruction.
template <typename Element>
struct Pair {
  Element low, high;
};

/// A result with a bit for a mask, or for SCC. A result of type `bool` is that bit alone.
template <typename Value>
struct Flagged {
  Value value;
  bool flag;
};

/// An integer result that wraps to `Value`, or saturates if the instruction has `clamp`.
template <typename Value>
struct Exact {
  int64_t value;
};

template <typename Value>
constexpr bool isReal = std::is_floating_point_v<Value> || std::is_same_v<Value, Half>;

template <typename Value>
constexpr Format formatOf = {isReal<Value>             ? Format::Real
                             : std::is_signed_v<Value> ? Format::Signed
                                                       : Format::Unsigned,
                             8 * sizeof(Value)};
template <>
inline constexpr Format formatOf<bool> = {};
template <>
inline constexpr Format formatOf<Flag> = {Format::Flag, waveLanes};
template <>
inline constexpr Format formatOf<LaneNumber> = {Format::LaneNumber, 32};
template <typename Element>
constexpr Format formatOf<Pair<Element>> = {formatOf<Element>.kind, formatOf<Element>.bits, true};
template <typename Value>
constexpr Format formatOf<Flagged<Value>> = formatOf<Value>;
template <typename Value>
constexpr Format formatOf<Exact<Value>> = formatOf<Value>;

template <typename Result>
constexpr bool hasFlag = std::is_same_v<Result, bool>;
template <typename Value>
constexpr bool hasFlag<Flagged<Value>> = true;

/// The unsigned integer of the same size.
template <typename Value>
using BitsOf = std::conditional_t<sizeof(Value) == 2, uint16_t,
                                  std::conditional_t<sizeof(Value) == 4, uint32_t, uint64_t>>;

template <typename Value>
BitsOf<Value> toBits(Value value) {
  return std::bit_cast<BitsOf<Value>>(value);
}
template <typename Value>
Value fromBits(uint64_t bits) {
  return std::bit_cast<Value>(BitsOf<Value>(bits));
}

template <typename Value>
Value saturate(int64_t value) {
  return Value(std::clamp<int64_t>(value, std::numeric_limits<Value>::min(),
                                   std::numeric_limits<Value>::max()));
}

/// `count` bits from `offset` on, extended as `Value` is. Bits above the top repeat the sign.
template <typename Value>
Value extractBits(Value value, unsigned offset, unsigned count) {
  constexpr unsigned width = 8 * sizeof(Value);
  unsigned unused = width - std::min(count, width);
  return count ? Value(BitsOf<Value>(value >> offset) << unused) >> unused : 0;
}

/// The hardware's searches give -1 where there is no such bit.
template <typename Value>
uint32_t firstSetFromBottom(Value value) {
  return value ? std::countr_zero(value) : -1;
}
template <typename Value>
uint32_t firstSetFromTop(Value value) {
  return value ? std::countl_zero(value) : -1;
}
template <typename Value>
uint32_t firstUnlikeSign(Value value) {
  return firstSetFromTop(toBits(value < 0 ? ~value : value));
}

/// A comparison is the set of the relations for which it holds.
enum Relation : uint32_t { less = 1, equal = 2, greater = 4, unordered = 8 };

template <typename Value>
bool compare(Value a, Value b, uint32_t relations) {
  return relations & (a < b ? less : a == b ? equal : a > b ? greater : unordered);
}

/// Takes the start of "lt_i32", and returns the relations that it names.
uint32_t takeRelations(Statement &statement);

/// The end of a mnemonic, such as "_i32".
template <typename Value>
std::string suffixOf() {
  return concat(isReal<Value> ? "_f" : std::is_signed_v<Value> ? "_i" : "_u", 8 * sizeof(Value));
}

/// Operations by mnemonic.
struct MnemonicHash : std::hash<std::string_view> {
  using is_transparent = void;
};
template <typename Operation>
using Table = std::unordered_map<std::string, Operation, MnemonicHash, std::equal_to<>>;

} // namespace ompjit::mock::amdgpu
