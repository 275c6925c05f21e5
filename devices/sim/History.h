// The last accesses of a launch to each piece of memory.
#pragma once

#include "devices/sim/Ordering.h"

#include <algorithm>
#include <array>
#include <bit>

namespace ompjit::devices::sim {

/// Takes room only for the pages that the launch touches. A page's cells are as wide as its
/// narrowest access, and each slot is made for a page when one of its cells first needs it. So an
/// array of doubles that is streamed through costs its own size again.
class History {
public:
  /// A plain write, and two of the accesses since that threads may make together.
  enum Slot : unsigned { Written, First, Second, slots };
  /// Less than the margins of two blocks, which therefore never share a page.
  static constexpr uint64_t pageBytes = 1024;

  class Page {
  public:
    Access get(uint64_t cell, Slot slot) const {
      return planes[slot] ? planes[slot][cell] : Access();
    }
    void set(uint64_t cell, Slot slot, Access access) {
      if (!planes[slot] && access)
        planes[slot] = std::make_unique<Access[]>(pageBytes >> shift);
      if (planes[slot])
        planes[slot][cell] = access;
    }

  private:
    friend class History;
    void narrowTo(unsigned newShift);

    unsigned shift = 3; ///< A cell has 2^shift bytes.
    std::unique_ptr<Access[]> planes[slots];
  };

  /// Calls `visit(page, cell, address)` for each cell of a range.
  template <typename Visit>
  void forEachCell(const void *address, uint64_t bytes, Visit visit) {
    for (uintptr_t at = uintptr_t(address), end = at + bytes; at < end;) {
      Page &page = pageAt(at / pageBytes);
      if (unsigned shift = std::countr_zero(at | end); shift < page.shift)
        page.narrowTo(shift);
      uintptr_t last = std::min(end, (at / pageBytes + 1) * pageBytes);
      for (; at < last; at += uint64_t(1) << page.shift)
        visit(page, at % pageBytes >> page.shift, reinterpret_cast<const char *>(at));
    }
  }

  /// Forgets the pages of a block that is to hold something else.
  void forget(const void *address, uint64_t bytes);

private:
  struct Recent {
    uintptr_t number = 0;
    Page *page = nullptr;
  };

  Recent &recentFor(uintptr_t number) { return recent[number % recent.size()]; }
  Page &pageAt(uintptr_t number) {
    Recent &entry = recentFor(number);
    if (entry.number != number)
      entry = {number, &pages[number]};
    return *entry.page;
  }

  std::unordered_map<uintptr_t, Page> pages;
  std::array<Recent, 509> recent; ///< A prime, as arrays are often a power of two apart.
};

} // namespace ompjit::devices::sim
