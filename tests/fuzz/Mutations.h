#pragma once

#include <random>
#include <string>

namespace ompjit::fuzz {

/// The same numbers with any standard library.
class Random {
public:
  explicit Random(uint64_t seed) : engine(seed) {}

  size_t below(size_t bound) { return engine() % bound; }
  template <typename Range>
  auto pick(const Range &range) {
    return std::begin(range)[below(std::size(range))];
  }

private:
  std::mt19937_64 engine;
};

/// Replaces, removes or repeats a token or a line. Few of these still parse.
std::string mutateText(std::string text, Random &random);

/// Changes, moves, copies or wraps some ops, and tries again until the module verifies. Gives the
/// generic form, or nothing if `text` is not one valid module.
std::string mutateOps(const std::string &text, Random &random);

} // namespace ompjit::fuzz
