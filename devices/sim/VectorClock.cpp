#include "devices/sim/VectorClock.h"

#include <algorithm>
#include <array>

namespace ompjit::devices::sim {
namespace {

constexpr unsigned digitBits = 4, fanOut = 1 << digitBits;

using Node = std::shared_ptr<const void>;
using Leaf = std::array<uint32_t, fanOut>;
using Branch = std::array<Node, fanOut>;

template <typename Kind>
const Kind &as(const Node &node) {
  static const Kind blank{};
  return node ? *static_cast<const Kind *>(node.get()) : blank;
}

unsigned digit(uint32_t key, unsigned level) { return (key >> level * digitBits) % fanOut; }

unsigned heightFor(uint32_t key) {
  unsigned height = 0;
  while (key >>= digitBits)
    ++height;
  return height;
}

Node raised(const Node &node, unsigned level, uint32_t key, uint32_t time) {
  if (level == 0) {
    auto leaf = std::make_shared<Leaf>(as<Leaf>(node));
    (*leaf)[digit(key, 0)] = time;
    return leaf;
  }
  auto branch = std::make_shared<Branch>(as<Branch>(node));
  Node &child = (*branch)[digit(key, level)];
  child = raised(child, level - 1, key, time);
  return branch;
}

/// Gives one of the two nodes where it can, so that later joins find them to be the same.
template <typename Kind, typename Combine>
Node combined(const Node &left, const Node &right, Combine combine) {
  Kind both;
  std::ranges::transform(as<Kind>(left), as<Kind>(right), both.begin(), combine);
  if (both == as<Kind>(right))
    return right;
  return both == as<Kind>(left) ? left : std::make_shared<Kind>(std::move(both));
}

Node joined(const Node &left, const Node &right, unsigned level) {
  if (!left || !right || left == right)
    return left ? left : right;
  if (level == 0)
    return combined<Leaf>(left, right, std::ranges::max);
  return combined<Branch>(left, right, [&](const Node &first, const Node &second) {
    return joined(first, second, level - 1);
  });
}

} // namespace

uint32_t VectorClock::operator[](uint32_t key) const {
  if (!root || heightFor(key) > height)
    return 0;
  const Node *node = &root;
  for (unsigned level = height; level > 0; --level)
    node = &as<Branch>(*node)[digit(key, level)];
  return as<Leaf>(*node)[digit(key, 0)];
}

void VectorClock::growTo(unsigned levels) {
  for (; height < levels; ++height)
    if (root)
      root = std::make_shared<Branch>(Branch{root});
}

void VectorClock::raise(uint32_t key, uint32_t time) {
  if ((*this)[key] >= time)
    return;
  growTo(heightFor(key));
  root = raised(root, height, key, time);
}

void VectorClock::join(const VectorClock &other) {
  if (other.empty() || other.root == root)
    return;
  VectorClock level = other;
  level.growTo(height);
  growTo(level.height);
  root = joined(root, level.root, height);
}

} // namespace ompjit::devices::sim
