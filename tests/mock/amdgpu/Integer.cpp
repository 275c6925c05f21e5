// The vector ALU's operations on integers and bits.
#include "tests/mock/amdgpu/Vector.h"

namespace ompjit::mock::amdgpu {
namespace {

using U16 = uint16_t;
using I16 = int16_t;
using U32 = uint32_t;
using I32 = int32_t;
using U64 = uint64_t;
using I64 = int64_t;

constexpr unsigned accumulates = VectorOperation::accumulates;
constexpr unsigned keepsHighHalf = VectorOperation::keepsHighHalf;

template <typename T>
I64 low24(T value) {
  return extractBits(value, 0, 24);
}

Flagged<U32> carrying(U32 a, U32 b, U32 carry) {
  U32 sum = a + b + carry;
  return {sum, carry ? sum <= a : sum < a};
}

Flagged<U32> borrowing(U32 a, U32 b, U32 borrow) {
  return {a - b - borrow, borrow ? a <= b : a < b};
}

/// Sums `term` over the fields of two words, which are `bits` wide and signed if `T` is.
template <unsigned bits, typename T, typename Term>
Exact<T> sumFields(T a, T b, T start, Term term) {
  I64 sum = start;
  for (unsigned at = 0; at < 32; at += bits)
    sum += term(I64(extractBits(a, at, bits)), I64(extractBits(b, at, bits)));
  return {sum};
}

constexpr auto distance = [](I64 a, I64 b) { return a < b ? b - a : a - b; };

U32 permuteBytes(U32 high, U32 low, U32 selectors) {
  U64 bytes = U64(high) << 32 | low;
  U32 result = 0;
  for (unsigned at = 0; at < 32; at += 8) {
    unsigned selector = selectors >> at & 0xff;
    // 8 to 11 repeat the sign of each 16 bits, 12 is zeros, and any other is ones.
    U32 byte = selector < 8    ? bytes >> 8 * selector
               : selector < 12 ? -(bytes >> (16 * (selector - 8) + 15) & 1)
                               : -U32(selector != 12);
    result |= (byte & 0xff) << at;
  }
  return result;
}

template <typename T>
void addOrderings(VectorTable &table) {
  std::string type = suffixOf<T>();
  table.add("cmp" + type, [](T a, T b, U32 relations) { return compare(a, b, relations); });
  if constexpr (sizeof(T) < 8) {
    auto smaller = [](T a, T b) { return std::min(a, b); };
    auto larger = [](T a, T b) { return std::max(a, b); };
    table.add("min" + type, smaller);
    table.add("max" + type, larger);
    if constexpr (sizeof(T) == 2) {
      table.addPacked("pk_min" + type, smaller);
      table.addPacked("pk_max" + type, larger);
    }
    unsigned traits = sizeof(T) == 2 ? keepsHighHalf : 0;
    table.add("min3" + type, [](T a, T b, T c) { return std::min(std::min(a, b), c); }, traits);
    table.add("max3" + type, [](T a, T b, T c) { return std::max(std::max(a, b), c); }, traits);
    table.add(
        "med3" + type,
        [](T a, T b, T c) { return std::max(std::min(a, b), std::min(std::max(a, b), c)); },
        traits);
  }
}

/// What has a signed and an unsigned form. `T` has 32 bits, and `Short` 16.
template <typename T, typename Short>
void addArithmetic(VectorTable &table) {
  constexpr bool isSigned = std::is_signed_v<T>;
  std::string type = suffixOf<T>(), shortType = suffixOf<Short>();
  std::string letter = isSigned ? "_i" : "_u";

  table.add("add" + type, [](T a, T b) { return Exact<T>{I64(a) + b}; });
  table.add("sub" + type, [](T a, T b) { return Exact<T>{I64(a) - b}; });
  table.add("mul_hi" + type, [](T a, T b) { return T(U64(a) * U64(b) >> 32); });
  table.add("mul" + type + letter + "24", [](T a, T b) { return Exact<T>{low24(a) * low24(b)}; });
  table.add("mul_hi" + type + letter + "24", [](T a, T b) { return T(low24(a) * low24(b) >> 32); });
  table.add("mad" + type + letter + "24",
            [](T a, T b, T c) { return Exact<T>{low24(a) * low24(b) + c}; });
  table.add("mad" + type + shortType,
            [](Short a, Short b, T c) { return Exact<T>{I64(a) * b + c}; });
  table.add("bfe" + type,
            [](T a, U32 at, U32 count) { return extractBits(a, at % 32, count % 32); });
  table.add("cvt_pk" + shortType + type,
            [](T a, T b) { return Pair<Short>{saturate<Short>(a), saturate<Short>(b)}; });

  unsigned traits = isSigned ? keepsHighHalf : 0;
  table.addWithPacked(
      "add" + shortType, [](Short a, Short b) { return Exact<Short>{a + b}; }, traits);
  table.addWithPacked(
      "sub" + shortType, [](Short a, Short b) { return Exact<Short>{a - b}; }, traits);
  table.addWithPacked(
      "mad" + shortType, [](Short a, Short b, Short c) { return Exact<Short>{I64(a) * b + c}; },
      keepsHighHalf);
  table.alias("mad_legacy" + shortType, "mad" + shortType, 0);

  table.add("dot2" + type + shortType, [](Pair<Short> a, Pair<Short> b, T c) {
    return Exact<T>{I64(a.low) * b.low + I64(a.high) * b.high + c};
  });
  table.add("dot4" + type + letter + "8",
            [](T a, T b, T c) { return sumFields<8>(a, b, c, std::multiplies()); });
  table.add("dot8" + type + letter + "4",
            [](T a, T b, T c) { return sumFields<4>(a, b, c, std::multiplies()); });
}

void addOtherArithmetic(VectorTable &table) {
  table.add("subrev_u32", [](U32 a, U32 b) { return Exact<U32>{I64(b) - a}; });
  table.add("subrev_u16", [](U16 a, U16 b) { return Exact<U16>{b - a}; });
  table.add("add_co_u32", [](U32 a, U32 b) { return carrying(a, b, 0); });
  table.add("sub_co_u32", [](U32 a, U32 b) { return borrowing(a, b, 0); });
  table.add("subrev_co_u32", [](U32 a, U32 b) { return borrowing(b, a, 0); });
  table.add("addc_co_u32", [](U32 a, U32 b, Flag c) { return carrying(a, b, U32(c)); });
  table.add("subb_co_u32", [](U32 a, U32 b, Flag c) { return borrowing(a, b, U32(c)); });
  table.add("subbrev_co_u32", [](U32 a, U32 b, Flag c) { return borrowing(b, a, U32(c)); });
  table.add("add3_u32", [](U32 a, U32 b, U32 c) { return a + b + c; });
  table.add("xad_u32", [](U32 a, U32 b, U32 c) { return (a ^ b) + c; });
  table.add("lshl_add_u32", [](U32 a, U32 by, U32 c) { return (a << by % 32) + c; });
  table.add("add_lshl_u32", [](U32 a, U32 b, U32 by) { return (a + b) << by % 32; });
  // The hardware takes a shift of more than 4 for none.
  table.add("lshl_add_u64",
            [](U64 a, U32 by, U64 c) { return (a << (by % 8 > 4 ? 0 : by % 8)) + c; });

  table.add("mul_lo_u32", [](U32 a, U32 b) { return a * b; });
  table.addWithPacked("mul_lo_u16", [](U16 a, U16 b) { return U16(U32(a) * b); });
  table.add("mad_u64_u32", [](U32 a, U32 b, U64 c) {
    U64 sum = U64(a) * b + c;
    return Flagged<U64>{sum, sum < c};
  });
  table.add("mad_i64_i32", [](I32 a, I32 b, I64 c) {
    __int128 sum = __int128(I64(a) * b) + c;
    return Flagged<I64>{I64(sum), sum < 0};
  });
  table.alias("dot2c_i32_i16", "dot2_i32_i16", accumulates);
  table.alias("dot4c_i32_i8", "dot4_i32_i8", accumulates);
  table.alias("dot8c_i32_i4", "dot8_i32_i4", accumulates);

  table.add("sad_u32", [](U32 a, U32 b, U32 c) { return sumFields<32>(a, b, c, distance); });
  table.add("sad_u16", [](U32 a, U32 b, U32 c) { return sumFields<16>(a, b, c, distance); });
  table.add("sad_u8", [](U32 a, U32 b, U32 c) { return sumFields<8>(a, b, c, distance); });
  table.add("sat_pk_u8_i16", [](Pair<I16> a) {
    return U16(saturate<uint8_t>(a.low) | saturate<uint8_t>(a.high) << 8);
  });
}

void addBitwise(VectorTable &table) {
  table.add("mov_b32", [](U32 a) { return a; });
  table.add("mov_b64", [](U64 a) { return a; });
  for (const char *name : {"accvgpr_read_b32", "accvgpr_write_b32", "accvgpr_mov_b32"})
    table.alias(name, "mov_b32", 0);
  table.add("pk_mov_b32", [](Pair<U32> a, Pair<U32> b) { return Pair<U32>{a.low, b.low}; });
  table.add("cndmask_b32", [](U32 a, U32 b, Flag second) { return bool(second) ? b : a; });

  table.add("not_b32", [](U32 a) { return ~a; });
  table.add("and_b32", [](U32 a, U32 b) { return a & b; });
  table.add("or_b32", [](U32 a, U32 b) { return a | b; });
  table.add("xor_b32", [](U32 a, U32 b) { return a ^ b; });
  table.add("xnor_b32", [](U32 a, U32 b) { return ~(a ^ b); });
  table.add("or3_b32", [](U32 a, U32 b, U32 c) { return a | b | c; });
  table.add("and_or_b32", [](U32 a, U32 b, U32 c) { return (a & b) | c; });
  table.add("lshl_or_b32", [](U32 a, U32 by, U32 c) { return a << by % 32 | c; });
  table.add("bfi_b32", [](U32 mask, U32 a, U32 b) { return (mask & a) | (~mask & b); });
  table.add("bfm_b32", [](U32 count, U32 at) { return ((1U << count % 32) - 1) << at % 32; });

  table.addWithPacked("lshlrev_b16", [](U16 by, U16 a) { return U16(a << by % 16); });
  table.addWithPacked("lshrrev_b16", [](U16 by, U16 a) { return U16(a >> by % 16); });
  table.addWithPacked("ashrrev_i16", [](U16 by, I16 a) { return I16(a >> by % 16); });
  table.add("lshlrev_b32", [](U32 by, U32 a) { return a << by % 32; });
  table.add("lshrrev_b32", [](U32 by, U32 a) { return a >> by % 32; });
  table.add("ashrrev_i32", [](U32 by, I32 a) { return a >> by % 32; });
  table.add("lshlrev_b64", [](U32 by, U64 a) { return a << by % 64; });
  table.add("lshrrev_b64", [](U32 by, U64 a) { return a >> by % 64; });
  table.add("ashrrev_i64", [](U32 by, I64 a) { return a >> by % 64; });
  table.add("alignbit_b32",
            [](U32 a, U32 b, U32 by) { return U32((U64(a) << 32 | b) >> by % 32); });
  table.add("alignbyte_b32",
            [](U32 a, U32 b, U32 by) { return U32((U64(a) << 32 | b) >> by % 4 * 8); });
  table.add("perm_b32", [](U32 a, U32 b, U32 selectors) { return permuteBytes(a, b, selectors); });

  table.add("bfrev_b32", [](U32 a) { return __builtin_bitreverse32(a); });
  table.add("ffbl_b32", [](U32 a) { return firstSetFromBottom(a); });
  table.add("ffbh_u32", [](U32 a) { return firstSetFromTop(a); });
  table.add("ffbh_i32", [](I32 a) { return firstUnlikeSign(a); });
  table.add("bcnt_u32_b32", [](U32 a, U32 b) { return std::popcount(a) + b; });
  // These count the bits of a mask's two halves that are below the lane's own.
  table.add("mbcnt_lo_u32_b32", [](U32 a, U32 b, LaneNumber lane) {
    return std::popcount(a & ((U64(1) << U32(lane)) - 1)) + b;
  });
  table.add("mbcnt_hi_u32_b32", [](U32 a, U32 b, LaneNumber lane) {
    return std::popcount(U64(a) << 32 & ((U64(1) << U32(lane)) - 1)) + b;
  });
}

} // namespace

void addIntegerOperations(VectorTable &table) {
  addOrderings<U16>(table);
  addOrderings<I16>(table);
  addOrderings<U32>(table);
  addOrderings<I32>(table);
  addOrderings<U64>(table);
  addOrderings<I64>(table);
  addArithmetic<U32, U16>(table);
  addArithmetic<I32, I16>(table);
  addOtherArithmetic(table);
  addBitwise(table);
}

} // namespace ompjit::mock::amdgpu
