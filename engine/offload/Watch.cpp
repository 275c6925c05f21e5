#include "engine/offload/Watch.h"

#include <algorithm>

namespace ompjit::engine {

bool Watch::covers(std::span<const Constant> constants) const {
  return std::ranges::all_of(constants, [&](const Constant &constant) {
    return std::ranges::count(watched, constant.slot, &Watched::slot) > 0;
  });
}

void Watch::noteVariant(std::span<const Constant> constants) {
  for (Watched &entry : watched)
    if (auto same = std::ranges::find(constants, entry.slot, &Constant::slot);
        same != constants.end()) {
      entry.wasConstant = true;
      entry.constant = same->value;
    }
}

std::vector<Constant> Watch::observe(const uint64_t *slots, uint64_t repeats,
                                     std::span<const Constant> current) {
  size_t settled = 0;
  bool waiting = false;
  for (Watched &entry : watched) {
    if (entry.launches && entry.value != slots[entry.slot]) {
      entry.restless = entry.launches <= repeats;
      entry.launches = 0;
    }
    entry.value = slots[entry.slot];
    ++entry.launches;
    if (entry.banned)
      continue;
    if (entry.launches > repeats)
      ++settled;
    else
      waiting |= !entry.restless || entry.launches > 1;
  }
  if (waiting || settled <= current.size())
    return {};
  return propose(repeats, current);
}

std::vector<Constant> Watch::propose(uint64_t repeats, std::span<const Constant> current) {
  auto hasMoved = [](const Watched &entry) {
    return entry.wasConstant && entry.constant != entry.value;
  };
  // A scalar that moves while the problem keeps its shape counts time steps or the like.
  bool sameShape = std::ranges::none_of(
      watched, [&](const Watched &entry) { return entry.isShape && hasMoved(entry); });
  std::vector<Constant> constants;
  for (Watched &entry : watched) {
    entry.banned |= sameShape && hasMoved(entry);
    entry.wasConstant = !entry.banned && entry.launches > repeats;
    entry.constant = entry.value;
    if (entry.wasConstant)
      constants.push_back({entry.slot, entry.value});
  }
  if (constants.size() <= current.size())
    constants.clear();
  return constants;
}

} // namespace ompjit::engine
