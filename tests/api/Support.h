#pragma once

#include "ompjit/ompjit.h"

#include <gtest/gtest.h>

namespace ompjit::test {

/// The value, or an exception that fails the test.
template <typename T>
T must(Result<T> result) {
  if (!result)
    throw std::runtime_error(result.error().str());
  if constexpr (!std::is_void_v<T>)
    return std::move(*result);
}

template <typename T>
testing::AssertionResult failsWith(const Result<T> &result, ErrorKind kind, std::string_view text) {
  if (result)
    return testing::AssertionFailure() << "it succeeded";
  std::string message = result.error().str();
  if (result.error().kind != kind || message.find(text) == std::string::npos)
    return testing::AssertionFailure() << "kind " << int(result.error().kind) << ", " << message;
  return testing::AssertionSuccess();
}

inline Engine engineOn(const char *device) { return must(Engine::create({.device = device})); }

inline Module load(std::string source) {
  return must(engineOn("cpu").loadString(std::move(source)));
}

inline Module example(const Engine &engine, const std::string &file) {
  return must(engine.loadFile(EXAMPLES "/" + file));
}

using Doubles = std::vector<double>;
using In = std::span<const double>;
using Out = std::span<double>;

} // namespace ompjit::test
