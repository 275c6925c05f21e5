#include "devices/mapping/SectionIndex.h"

#include "support/Try.h"

#include <cassert>
#include <ranges>

namespace ompjit::devices {
namespace {

Range spanOf(std::span<const MapEntry *const> entries) {
  Range span = Range::of(*entries.front());
  for (const MapEntry *entry : entries)
    span = span | Range::of(*entry);
  return span;
}

} // namespace

auto SectionIndex::near(Range range) {
  return std::ranges::subrange(
             byBegin.lower_bound(range.begin - std::min(range.begin, longestSpan)),
             byBegin.lower_bound(range.end)) |
         std::views::values;
}

std::vector<Block *> SectionIndex::overlapping(const Shape &shape) {
  std::vector<Block *> found;
  for (Block &block : near(shape.span))
    if (block.overlaps(shape))
      found.push_back(&block);
  return found;
}

Block *SectionIndex::find(const Shape &shape) {
  // Most often it is the very section that was mapped.
  if (auto same = byBegin.find(shape.span.begin); same != byBegin.end())
    return &same->second;
  for (Block &block : near(shape.span))
    if (block.overlaps(shape))
      return &block;
  return nullptr;
}

bool SectionIndex::surrounds(Range range) {
  return std::ranges::any_of(near(range), [&](Block &block) { return block.host.contains(range); });
}

Result<std::shared_ptr<SharedMemory>>
SectionIndex::findMemory(std::span<const MapEntry *const> entries) {
  Range span = spanOf(entries);
  for (Block &block : near(span))
    if (!(block.host & span).empty() && block.memory->host.contains(span))
      return block.memory;

  // The sections that interleave with this one start less than one outer stride from it.
  uint64_t margin = 0;
  for (const MapEntry *entry : entries)
    if (!entry->strides.empty())
      margin = std::max<uint64_t>(margin, entry->strides.back().bytes);
  Range wide{span.begin - std::min(span.begin, margin),
             span.end + std::min(UINTPTR_MAX - span.end, margin)};
  auto allocate = [&](Range range) -> Result<std::shared_ptr<SharedMemory>> {
    const char *name = entries.front()->name;
    OMPJIT_ASSIGN(address,
                  device.allocate({range.size(), name,
                                   unsigned(range.begin % Allocation::alignment), range.data()}));
    device.activity.note({Event::Allocate, name, range.size(), range.data(), address});
    return std::make_shared<SharedMemory>(range, static_cast<char *>(address));
  };
  Result<std::shared_ptr<SharedMemory>> memory = allocate(wide);
  return memory || !margin ? memory : allocate(span);
}

Block &SectionIndex::insert(std::span<const MapEntry *const> entries,
                            std::shared_ptr<SharedMemory> memory) {
  Range span = spanOf(entries);
  assert(memory->host.contains(span));
  longestSpan = std::max(longestSpan, span.size());
  Block &block = byBegin[span.begin];
  block.host = span;
  block.device = memory->device + (span.begin - memory->host.begin);
  block.memory = std::move(memory);
  for (const MapEntry *entry : entries) {
    Shape &shape = block.shapes.emplace_back(Shape::of(*entry));
    shape.strides = block.strides.emplace_back(shape.strides.begin(), shape.strides.end());
  }
  return block;
}

void SectionIndex::erase(Block &block) {
  if (const SharedMemory &memory = *block.memory; block.memory.use_count() == 1) {
    device.release(memory.device);
    device.activity.note({Event::Release, block.name.c_str(), memory.host.size(),
                          memory.host.data(), memory.device});
  }
  byBegin.erase(block.host.begin);
  if (empty())
    longestSpan = 0;
}

void SectionIndex::clear() {
  while (!empty())
    erase(byBegin.begin()->second);
}

} // namespace ompjit::devices
