// A compiled function, ready to be called with C++ values.
#pragma once

#include "abi/HostAbi.h"
#include "ompjit/detail/Passing.h"

namespace ompjit::engine {

class Runtime;

struct Callee {
  Callee(std::shared_ptr<ModuleState> module, const Export &signature);

  /// Whether values of these types could ever be its arguments, and its results.
  Status checkParameters(std::span<const detail::PassedType> types) const;
  Status checkResults(std::span<const detail::PassedType> types) const;

  /// `types` have been checked. Sizes and strides are checked here.
  Status invoke(const detail::PassedType *types, const detail::Argument *arguments,
                uint64_t *resultWords) const;
  std::vector<Array> takeResults(const uint64_t *resultWords) const;

  /// An error about the parameter `index`, which "is TYPE, " + `problem`.
  Error mismatch(size_t index, std::string_view problem) const;

  /// How a parameter is passed. The commonest kinds skip the general code.
  enum class Route : uint8_t { Word, HalfWord, PlainVector, General };

  const std::shared_ptr<ModuleState> module;
  const Export &signature;
  Runtime &runtime;
  void *const address;
  const abi::CallThunk thunk; ///< Null if no arguments could be passed to it.
  size_t argumentWords = 0;
  size_t descriptorWords = 0; ///< For all its Fortran descriptors.
  std::vector<Route> routes;
  size_t resultWordCount = 0;
};

} // namespace ompjit::engine
