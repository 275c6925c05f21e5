#include "devices/sim/SimMemory.h"

#include <algorithm>
#include <utility>

namespace ompjit::devices::sim {
namespace {

/// Makes a NaN of any floating-point type, and an address that is nowhere.
constexpr char poison = '\xff';
constexpr uint64_t alignment = 256;
constexpr uint64_t quarantineBytes = 16 << 20, quarantineBlocks = 256;

} // namespace

std::unique_ptr<Block> Block::create(uint64_t size, unsigned skew) {
  auto block = std::make_unique<Block>();
  block->size = size;
  block->margin = std::clamp<uint64_t>(2 * size, 1024, 16 << 20);
  block->storage.reset(static_cast<char *>(std::malloc(size + 2 * block->margin + alignment)));
  block->states.reset(static_cast<State *>(std::calloc(size + 1, sizeof(State))));
  if (!block->storage || !block->states)
    return nullptr;
  block->begin = block->storage.get() + block->margin;
  block->begin += (skew - uintptr_t(block->begin)) % alignment;
  return block;
}

bool Block::poisonGaps(uint64_t offset, uint64_t bytes) {
  const State *flags = states.get();
  bool any = false;
  for (uint64_t i = offset; i < offset + bytes; ++i) {
    if (flags[i] == written)
      any = true;
    else
      begin[i] = poison;
  }
  return any;
}

void Block::spellOut() {
  if (std::exchange(whollyWritten, false))
    std::ranges::fill(statesOf(begin, size), written);
}

void Block::markUnwritten(const void *address, uint64_t bytes, State source) {
  spellOut();
  std::ranges::fill(statesOf(address, bytes), source);
}

void Block::markCopied(const void *address, Block &source, const void *from, uint64_t bytes,
                       State blame) {
  if (source.isWritten(from, bytes))
    return markWritten(address, bytes);
  spellOut();
  std::span<State> copied = statesOf(address, bytes);
  std::memmove(copied.data(), source.statesOf(from, bytes).data(), copied.size_bytes());
  std::ranges::replace(copied, untouched, blame);
}

Block::State Memory::blame(const UnwrittenSource &source) {
  auto found = std::ranges::find_if(sources, [&](const UnwrittenSource &known) {
    return known.copiedAt.line == source.copiedAt.line && known.variable == source.variable &&
           known.copiedAt.file == source.copiedAt.file;
  });
  if (found != sources.end())
    return found - sources.begin() + 1;
  if (sources.size() + 1 == Block::written)
    return Block::untouched;
  sources.push_back(source);
  return sources.size();
}

Block *Memory::allocate(uint64_t bytes, unsigned skew) {
  std::unique_ptr<Block> block = bytes <= available() ? Block::create(bytes, skew) : nullptr;
  if (!block)
    return nullptr;
  used += bytes;
  return adopt(std::move(block));
}

Block *Memory::allocateInHeap(char *inArena, uint64_t bytes) {
  auto after = heap.lower_bound(inArena);
  if ((after != heap.end() && after->first <= inArena + bytes) ||
      (after != heap.begin() && std::prev(after)->first + std::prev(after)->second->size > inArena))
    return nullptr;
  std::unique_ptr<Block> block = Block::create(bytes);
  if (!block)
    return nullptr;
  block->inArena = inArena;
  return heap[inArena] = adopt(std::move(block));
}

void Memory::releaseHeap() {
  while (!heap.empty())
    release(heap.begin()->second->begin);
}

Block *Memory::adopt(std::unique_ptr<Block> block) {
  const void *key = block->storage.get();
  return (blocks[key] = std::move(block)).get();
}

void Memory::release(const void *begin) {
  Block *block = findAround(begin);
  if (!block || block->begin != begin || block->freed)
    return;
  block->freed = true;
  block->states.reset();
  if (block->inArena)
    heap.erase(block->inArena);
  else
    used -= block->size;
  quarantined += block->size;
  quarantine.push_back(block);
  while (quarantine.size() > 1 &&
         (quarantined > quarantineBytes || quarantine.size() > quarantineBlocks)) {
    quarantined -= quarantine.front()->size;
    blocks.erase(quarantine.front()->storage.get());
    quarantine.pop_front();
  }
}

Block *Memory::findAround(const void *address) const {
  auto after = blocks.upper_bound(address);
  if (after == blocks.begin())
    return nullptr;
  Block *block = std::prev(after)->second.get();
  return block->surrounds(address) ? block : nullptr;
}

Block *Memory::find(const void *address, uint64_t bytes) const {
  Block *block = findAround(address);
  return block && !block->freed && block->contains(address, bytes) ? block : nullptr;
}

} // namespace ompjit::devices::sim
