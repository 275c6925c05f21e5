#pragma once

#include <cstdint>
#include <memory>

namespace ompjit::devices::sim {

/// A time for each key, at first 0.
///
/// A grid has thousands of threads, and each that takes a lock learns of all that had it before. So
/// clocks are trees that share what they have in common: a copy costs nothing, and a join only as
/// much as the two differ.
class VectorClock {
public:
  bool empty() const { return !root; }
  uint32_t operator[](uint32_t key) const;

  /// Makes the time of `key` at least `time`.
  void raise(uint32_t key, uint32_t time);
  /// Does so for every key of `other`.
  void join(const VectorClock &other);

private:
  void growTo(unsigned levels);

  std::shared_ptr<const void> root;
  unsigned height = 0; ///< The levels of branches above the leaves.
};

} // namespace ompjit::devices::sim
