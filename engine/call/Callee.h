// A compiled function, ready to be called with C++ values.
#pragma once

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
  enum class Route : uint8_t { I32, I64, F64, PlainVector, General };

  /// One number or address among the results.
  struct Piece {
    bool isReal;
    uint8_t bytes;
    uint16_t offset; ///< In the struct of all results, if that comes back through memory.
  };

  const std::shared_ptr<ModuleState> module;
  const Export &signature;
  Runtime &runtime;
  void *const address;
  size_t argumentWords = 0;   ///< No call needs more.
  size_t descriptorWords = 0; ///< For all its Fortran descriptors.
  std::vector<Route> routes;
  std::vector<Piece> resultPieces;
  bool returnsFlag = false; ///< Its first result is an `i1`.
  bool resultsInMemory = false;
};

} // namespace ompjit::engine
