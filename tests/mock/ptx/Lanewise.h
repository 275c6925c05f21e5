// Turns a lambda on one lane's values into a handler.
#pragma once

#include "tests/mock/ptx/Statement.h"
#include "tests/mock/ptx/Warp.h"

#include <utility>

namespace ompjit::mock::ptx {

template <typename T>
T fromBits(Word bits) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(uint32_t(bits));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<double>(bits);
  else
    return T(bits);
}

/// A GPU's single-precision arithmetic has only one NaN.
template <typename T>
Word toBits(T value) {
  if constexpr (std::is_same_v<T, float>)
    return __builtin_isnan(value) ? 0x7fffffff : std::bit_cast<uint32_t>(value);
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<Word>(value);
  else
    return Word(value);
}

template <typename Lambda, typename... Sources>
struct Lanewise {
  static constexpr size_t arity = sizeof...(Sources);

  template <size_t... index>
  [[gnu::always_inline]] static void run(Warp &warp, const Instruction &in, Mask mask,
                                         std::index_sequence<index...>) {
    Word *result = warp.row(in.operands[0]);
    const Word *sources[] = {warp.row(in.operands[index + 1])...};
    auto compute = [&](unsigned lane) {
      if constexpr (std::is_invocable_v<Lambda, Sources...>)
        return toBits(Lambda()(fromBits<Sources>(sources[index][lane])...));
      else
        return toBits(Lambda()(in, fromBits<Sources>(sources[index][lane])...));
    };
    if (mask != allLanes)
      return forLanes(mask, [&](unsigned lane) { result[lane] = compute(lane); });
    Row values; // The result may be a source, which would keep the loop from being vectorised.
    for (unsigned lane = 0; lane < warpLanes; ++lane)
      values.lane[lane] = compute(lane);
    *reinterpret_cast<Row *>(result) = values;
  }

  static void runAnywhere(Warp &warp, const Instruction &in, Mask mask) {
    run(warp, in, mask, std::index_sequence_for<Sources...>());
  }
  [[gnu::target("avx2,fma"), gnu::flatten]] static void
  runWithAvx(Warp &warp, const Instruction &in, Mask mask) {
    run(warp, in, mask, std::index_sequence_for<Sources...>());
  }
  static Handler handler() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? runWithAvx
                                                                           : runAnywhere;
  }
};

/// A lambda that needs the modifiers takes the instruction first.
template <typename Lambda, typename Result, typename... Sources>
Lanewise<Lambda, Sources...> lanewiseOf(Result (Lambda::*)(Sources...) const);
template <typename Lambda, typename Result, typename... Sources>
Lanewise<Lambda, Sources...> lanewiseOf(Result (Lambda::*)(const Instruction &, Sources...) const);
template <typename Lambda>
using LanewiseOf = decltype(lanewiseOf(&Lambda::operator()));

/// Decodes `op d, a, b, ...` as `d = lambda(a, b, ...)`.
template <typename Lambda>
Handler lanewise(Statement &s, Lambda) {
  if (s.arguments.size() != 1 + LanewiseOf<Lambda>::arity)
    s.reject();
  return s.bind(LanewiseOf<Lambda>::handler());
}

/// Calls `decode` with a value of the C++ type for an integer type of 16 bits or more.
template <typename Decode>
Handler withInteger(Type type, Decode decode) {
  if (type.kind == Type::Signed)
    return type.bits == 16 ? decode(int16_t()) : type.bits == 32 ? decode(0) : decode(int64_t());
  return type.bits == 16 ? decode(uint16_t()) : type.bits == 32 ? decode(0U) : decode(uint64_t());
}

/// The same for `f32` and `f64`.
template <typename Decode>
Handler withReal(Type type, Decode decode) {
  return type.bits == 32 ? decode(0.0F) : decode(0.0);
}

} // namespace ompjit::mock::ptx
