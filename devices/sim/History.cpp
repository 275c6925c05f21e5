#include "devices/sim/History.h"

namespace ompjit::devices::sim {

void History::Page::narrowTo(unsigned newShift) {
  uint64_t cells = pageBytes >> newShift;
  for (std::unique_ptr<Access[]> &plane : planes) {
    if (!plane)
      continue;
    auto narrow = std::make_unique<Access[]>(cells);
    for (uint64_t cell = 0; cell < cells; ++cell)
      narrow[cell] = plane[cell >> (shift - newShift)];
    plane = std::move(narrow);
  }
  shift = newShift;
}

void History::forget(const void *address, uint64_t bytes) {
  uintptr_t end = uintptr_t(address) + bytes;
  for (uintptr_t number = uintptr_t(address) / pageBytes; number * pageBytes < end; ++number)
    if (pages.erase(number))
      recentFor(number) = {};
}

} // namespace ompjit::devices::sim
