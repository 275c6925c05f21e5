#include "devices/mapping/BlockIndex.h"

namespace ompjit::devices {

Block *BlockIndex::search(Range range, Recent &recent) {
  auto next = byEnd.upper_bound(range.begin);
  if (next != byEnd.end() && next->second->host.begin < range.end)
    return recent.block = next->second;
  recent.gap = range;
  recent.insertions = insertions;
  return nullptr;
}

Block &BlockIndex::insert(Range range) {
  if (unused.empty())
    unused.push_back(&storage.emplace_back());
  Block &block = *unused.back();
  unused.pop_back();
  block.host = range;
  byEnd.emplace(range.end, &block);
  ++insertions;
  return block;
}

void BlockIndex::erase(Block &block) {
  byEnd.erase(block.host.end);
  block = {};
  unused.push_back(&block);
}

} // namespace ompjit::devices
