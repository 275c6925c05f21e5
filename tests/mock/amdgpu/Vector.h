// The vector ALU. An operation is a function of one lane's values, and knows nothing of operands,
// modifiers or EXEC.
#pragma once

#include "tests/mock/amdgpu/Values.h"
#include "tests/mock/amdgpu/Wave.h"

namespace ompjit::mock::amdgpu {

/// A value in each lane. Only one of 64 bits has a high row, and a flag is 0 or 1.
struct SourceRows {
  const Row *low, *high;
};

/// Computes the first `lanes` lanes, active or not. `result` is one row or two.
using Compute = void (*)(const SourceRows *sources, Row *result, Row *flags, unsigned lanes);

struct VectorOperation {
  enum Trait : unsigned {
    accumulates = 1,      ///< Its third source is its result's old value.
    flushesDenormals = 2, ///< In sources and result, whatever the mode.
    keepsHighHalf = 4,    ///< Other results of 16 bits clear it.
    readsVcc = 8,         ///< As its last source, which is not spelt out.
    movesBits = 16,       ///< No mode changes its sources or its result.
  };

  Compute compute;
  Compute saturating; ///< Of an integer operation that allows `clamp`.
  Format result;
  std::array<Format, 4> sources;
  uint8_t arity;
  bool writesMask;
  unsigned traits = 0;
};

template <typename Value>
[[gnu::always_inline]] inline Value loadLane(const SourceRows &rows, size_t lane) {
  if constexpr (sizeof(Value) == 8)
    return fromBits<Value>((*rows.low)[lane] | uint64_t((*rows.high)[lane]) << 32);
  else
    return fromBits<Value>((*rows.low)[lane]);
}

template <typename Value>
[[gnu::always_inline]] inline void storeLane(Row *rows, size_t lane, Value value) {
  rows[0][lane] = uint32_t(toBits(value));
  if constexpr (sizeof(Value) == 8)
    rows[1][lane] = toBits(value) >> 32;
}

/// Turns what an operation returns into what its register gets.
template <bool saturates, typename Value>
Value settle(Value value) {
  return value;
}
template <bool saturates, typename Value>
Value settle(Exact<Value> exact) {
  return saturates ? saturate<Value>(exact.value) : Value(exact.value);
}
template <bool saturates, typename Value>
Pair<Value> settle(Pair<Exact<Value>> pair) {
  return {settle<saturates>(pair.low), settle<saturates>(pair.high)};
}

template <typename Function, bool saturates, typename... Sources>
void computeLanes(const SourceRows *given, Row *result, Row *flags, unsigned lanes) {
  [&]<size_t... index>(std::index_sequence<index...>) {
    const SourceRows sources[] = {given[index]...};
    forFirstLanes(lanes, [&](size_t lane) {
      auto value = Function()(loadLane<Sources>(sources[index], lane)...);
      if constexpr (std::is_same_v<decltype(value), bool>) {
        (*flags)[lane] = value;
      } else if constexpr (hasFlag<decltype(value)>) {
        storeLane(result, lane, value.value);
        (*flags)[lane] = value.flag;
      } else {
        storeLane(result, lane, settle<saturates>(value));
      }
    });
  }(std::index_sequence_for<Sources...>());
}

/// Mnemonics are without their "v_".
class VectorTable : public Table<VectorOperation> {
public:
  template <typename Function>
  void add(std::string_view name, Function, unsigned traits = 0) {
    insert(name, describe(&Function::operator()), traits);
  }

  /// Adds an operation, and the packed form that does the same to both elements of pairs.
  template <typename Function>
  void addWithPacked(std::string_view name, Function function, unsigned traits = 0) {
    add(name, function, traits);
    addPacked(concat("pk_", name), function);
  }
  template <typename Function>
  void addPacked(std::string_view name, Function) {
    add(name, pairwise(&Function::operator()));
  }

  void alias(std::string_view name, std::string_view original, unsigned traits);

private:
  void insert(std::string_view name, VectorOperation operation, unsigned traits);

  template <typename Function, typename Result, typename... Sources>
  static VectorOperation describe(Result (Function::*)(Sources...) const) {
    Compute saturating = nullptr;
    if constexpr (!std::is_same_v<decltype(settle<true>(std::declval<Result>())), Result>)
      saturating = computeLanes<Function, true, Sources...>;
    return {computeLanes<Function, false, Sources...>,
            saturating,
            formatOf<Result>,
            {formatOf<Sources>...},
            sizeof...(Sources),
            hasFlag<Result>};
  }

  template <typename Function, typename Result, typename... Sources>
  static auto pairwise(Result (Function::*)(Sources...) const) {
    return [](Pair<Sources>... pairs) {
      return Pair<Result>{Function()(pairs.low...), Function()(pairs.high...)};
    };
  }
};

void addIntegerOperations(VectorTable &table);
void addRealOperations(VectorTable &table);

/// Runs `instruction.operation`.
void runVector(Wave &wave, const Instruction &instruction);

Dpp takeDpp(Statement &statement);
/// Gives each lane the value of the lane that `dpp` names. Returns the lanes that may be written.
Mask applyDpp(const Dpp &dpp, Mask active, const Row &from, Row &to);

} // namespace ompjit::mock::amdgpu
