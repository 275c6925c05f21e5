// Stacks for simulated threads.
#pragma once

#include <cstdint>
#include <vector>

namespace ompjit::devices::sim {

/// Keeps the stacks that it hands out for later launches. Each has a guard page below it.
class StackPool {
public:
  /// What a thread may use: the most that an NVIDIA GPU gives one.
  static constexpr uint64_t limit = 512 << 10;
  /// With room past the limit for unchecked frames, the checker and the host's math library.
  static constexpr uint64_t size = 2 * limit;

  StackPool() = default;
  StackPool(const StackPool &) = delete;
  ~StackPool();

  /// The top of a stack, or null if the host has no room.
  char *take();
  void give(char *top) { idle.push_back(top); }

  /// Whether `address` is on any of the stacks.
  bool contains(const void *address) const;

private:
  std::vector<char *> mappings, idle;
};

} // namespace ompjit::devices::sim
