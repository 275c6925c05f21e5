#include "devices/mapping/Shape.h"

#include <numeric>

namespace ompjit::devices {
namespace {

/// Settles most pairs, such as two rows of a matrix, without a walk along their runs: every run of
/// a shape starts at the same place in a period that divides all strides.
bool areOutOfPhase(const Shape &one, const Shape &other) {
  uint64_t period = 0;
  for (const Shape *shape : {&one, &other})
    for (const Stride &stride : shape->strides)
      period = std::gcd(period, uint64_t(stride.bytes));
  if (!period)
    return false;
  uint64_t lead = (other.span.begin % period + period - one.span.begin % period) % period;
  return one.run <= lead && other.run <= period - lead;
}

} // namespace

Shape Shape::of(const MapEntry &entry) {
  Range span = Range::of(entry.begin, std::max<uint64_t>(entry.size, 1));
  uint64_t reach = entry.run;
  for (const Stride &stride : entry.strides) {
    if (stride.count <= 0 || uint64_t(stride.bytes) < reach)
      return of(span);
    reach += (stride.count - 1) * stride.bytes;
  }
  return entry.strides.empty() || reach != entry.size ? of(span)
                                                      : Shape{span, entry.run, entry.strides};
}

Range Shape::runAfter(uintptr_t address) const {
  if (address >= span.end)
    return {};
  uintptr_t start = span.begin;
  uint64_t reach = span.size();
  for (auto stride = strides.rbegin(); stride != strides.rend(); ++stride) {
    reach -= (stride->count - 1) * stride->bytes;
    if (address >= start + reach)
      start += ((address - start - reach) / stride->bytes + 1) * stride->bytes;
  }
  return {start, start + run};
}

Range Shape::sharedAfter(const Shape &other, uintptr_t address) const {
  if ((span & other.span).empty() || areOutOfPhase(*this, other))
    return {};
  while (true) {
    Range mine = runAfter(address), theirs = other.runAfter(address);
    if (mine.empty() || theirs.empty())
      return {};
    Range both = mine & theirs & Range{address, UINTPTR_MAX};
    if (!both.empty())
      return both;
    address = both.begin;
  }
}

bool Shape::isWithin(std::span<const Shape> others) const {
  if (std::ranges::any_of(others, [&](const Shape &other) {
        return other.strides.empty() ? other.span.contains(span) : other == *this;
      }))
    return true;
  for (uintptr_t address = span.begin; address < span.end;) {
    uintptr_t needed = address = std::max(address, runAfter(address).begin);
    for (const Shape &other : others)
      if (Range found = other.runAfter(needed); found.begin <= needed)
        address = std::max(address, found.end);
    if (address == needed)
      return false;
  }
  return true;
}

} // namespace ompjit::devices
