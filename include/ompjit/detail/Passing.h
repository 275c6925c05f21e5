// How C++ values become the arguments of compiled code, and its results C++ values.
#pragma once

#include "ompjit/Array.h"

#include <cstring>
#include <functional>
#include <tuple>

namespace ompjit::detail {

/// What is known of an argument or result before a call.
struct PassedType {
  enum class Kind : uint8_t { Scalar, Pointer, Array };
  static constexpr int anyRank = -1;

  Kind kind = Kind::Scalar;
  Element element = Element::Unknown;
  int rank = 0;
};

/// An argument, borrowed for one call.
struct Argument {
  const void *data = nullptr; ///< A scalar's address, a pointer's value, an array's first element.
  const int64_t *sizes = nullptr, *strides = nullptr;
};

/// Results come back as one word for each number or address in them.
constexpr size_t maxResultWords = 64;

OMPJIT_API Status checkSignature(const engine::Callee &, std::span<const PassedType> parameters,
                                 std::span<const PassedType> results);
/// `types` have passed `checkSignature`.
OMPJIT_API Status invoke(const engine::Callee &, const PassedType *types, const Argument *arguments,
                         uint64_t *resultWords);
/// Takes over the memory of the results that are arrays.
OMPJIT_API std::vector<Array> takeResults(const engine::Callee &, const uint64_t *resultWords);
/// Runs `job` on the engine's own thread, after the jobs before it.
OMPJIT_API void enqueue(const engine::Callee &, std::function<void()> job);

/// Holds a parameter of type `T` during a call.
template <typename T>
struct Passing {
  static_assert(elementOf<T>() != Element::Unknown,
                "a parameter is a number, a pointer, a reference, a std::span or an ompjit::View");
  static constexpr PassedType type{PassedType::Kind::Scalar, elementOf<T>()};
  Argument argument() const { return {&value}; }
  T value;
};

template <typename T>
struct Passing<T *> {
  static constexpr PassedType type{PassedType::Kind::Pointer, elementOf<T>()};
  Argument argument() const { return {reinterpret_cast<const void *>(value)}; }
  T *value;
};

template <typename T>
inline constexpr bool isHandleOfElements =
    requires(T &range) { range.data(); } && !requires { std::tuple_size<T>::value; };
template <typename T, size_t Rank>
inline constexpr bool isHandleOfElements<View<T, Rank>> = true;

template <typename T>
struct Passing<T &> {
  // It would pass as the address of the handle, and compiled code would take that for the elements.
  static_assert(!isHandleOfElements<std::remove_cv_t<T>>,
                "for a vector, span or view, write std::span or ompjit::View with no '&'");
  static constexpr PassedType type{PassedType::Kind::Pointer, elementOf<T>()};
  Argument argument() const { return {&value}; }
  T &value;
};

template <typename T, size_t Rank>
struct Passing<View<T, Rank>> {
  static constexpr PassedType type{PassedType::Kind::Array, elementOf<T>(), Rank};
  Argument argument() const { return {value.data, value.sizes.data(), value.strides.data()}; }
  View<T, Rank> value;
};

template <typename T>
struct Passing<std::span<T>> : Passing<View<T>> {
  Passing(std::span<T> span) : Passing<View<T>>{span} {}
};

template <typename T>
constexpr PassedType resultType() {
  if constexpr (std::is_same_v<T, Array>)
    return {PassedType::Kind::Array, Element::Unknown, PassedType::anyRank};
  else
    return Passing<T>::type;
}

template <typename T>
T resultFrom(Array &array) {
  if constexpr (std::is_same_v<T, Array>)
    return std::move(array);
  else
    return *static_cast<const T *>(array.data);
}

/// Reads a result of type `T`.
template <typename T>
struct Returning {
  static constexpr std::array types{resultType<T>()};
  static T take(const engine::Callee &callee, const uint64_t *words) {
    if constexpr (std::is_scalar_v<T>) {
      T value;
      std::memcpy(&value, words, sizeof(T));
      return value;
    } else {
      return resultFrom<T>(takeResults(callee, words).front());
    }
  }
};

template <>
struct Returning<void> {
  static constexpr std::array<PassedType, 0> types{};
};

template <typename... T>
struct Returning<std::tuple<T...>> {
  static constexpr std::array types{resultType<T>()...};
  static std::tuple<T...> take(const engine::Callee &callee, const uint64_t *words) {
    std::vector<Array> results = takeResults(callee, words);
    size_t next = 0;
    return std::tuple<T...>{resultFrom<T>(results[next++])...};
  }
};

} // namespace ompjit::detail
