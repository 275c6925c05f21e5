// Which of a kernel's integers have stopped changing.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ompjit::engine {

/// A slot and its value.
struct Constant {
  uint32_t slot;
  uint64_t value;

  bool operator==(const Constant &) const = default;
};

inline bool holds(std::span<const Constant> constants, const uint64_t *slots) {
  uint64_t difference = 0;
  for (const Constant &constant : constants)
    difference |= slots[constant.slot] ^ constant.value;
  return !difference;
}

/// Follows the values of some slots from launch to launch. Not thread-safe.
class Watch {
public:
  /// A shape is an extent, stride or loop bound; the other slots are plain scalars.
  void add(uint32_t slot, bool isShape) { watched.push_back({.slot = slot, .isShape = isShape}); }
  size_t size() const { return watched.size(); }
  /// Whether it follows the slots of all these.
  bool covers(std::span<const Constant> constants) const;
  /// Takes note of a variant that it has not proposed itself.
  void noteVariant(std::span<const Constant> constants);

  /// Takes note of a launch. A value has settled once it has recurred `repeats` times. Gives the
  /// constants for a new variant if more have settled than `current` has, and the rest never do.
  std::vector<Constant> observe(const uint64_t *slots, uint64_t repeats,
                                std::span<const Constant> current);

private:
  struct Watched {
    uint32_t slot;
    bool isShape;
    uint64_t value = 0;
    uint64_t launches = 0; ///< In a row, with this value.
    bool restless = false; ///< Its previous value never settled.
    bool banned = false;   ///< It has changed under a variant while all shapes stayed.
    bool wasConstant = false;
    uint64_t constant = 0; ///< In the latest variant, if `wasConstant`.
  };
  std::vector<Constant> propose(uint64_t repeats, std::span<const Constant> current);

  std::vector<Watched> watched;
};

} // namespace ompjit::engine
