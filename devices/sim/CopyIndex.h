#pragma once

#include "devices/sim/Copy.h"

namespace ompjit::devices::sim {

/// Finds copies by the addresses of their originals, which may overlap.
class CopyIndex {
public:
  void insert(Copy &copy) {
    for (auto last = cutAt(copy.host.end), next = cutAt(copy.host.begin); next != last; ++next)
      next->second.push_back(&copy);
  }

  void erase(Copy &copy) {
    auto last = cutAt(copy.host.end), first = cutAt(copy.host.begin);
    for (auto next = first; next != last; ++next)
      std::erase(next->second, &copy);
    for (auto cut : {first, last})
      if (cut != pieces.begin() && std::prev(cut)->second == cut->second)
        pieces.erase(cut);
  }

  /// Calls `visit(copy, part)` for pieces of `range` that cover all that has a copy.
  template <typename Visit>
  void forEach(Range range, Visit visit) const {
    for (auto next = std::prev(pieces.upper_bound(range.begin));
         next != pieces.end() && next->first < range.end; ++next)
      for (Copy *copy : next->second)
        visit(*copy, range & extentOf(next));
  }

  /// The longest range around `address` all of whose bytes have the same copies.
  Range pieceAround(uintptr_t address) const {
    return extentOf(std::prev(pieces.upper_bound(address)));
  }

private:
  using Pieces = std::map<uintptr_t, std::vector<Copy *>>;

  Range extentOf(Pieces::const_iterator piece) const {
    auto next = std::next(piece);
    return {piece->first, next == pieces.end() ? UINTPTR_MAX : next->first};
  }
  Pieces::iterator cutAt(uintptr_t address) {
    return pieces.try_emplace(address, std::prev(pieces.upper_bound(address))->second).first;
  }

  Pieces pieces{{0, {}}}; ///< Each reaches to the next.
};

} // namespace ompjit::devices::sim
