// Numbers for the lines of a file that stay the same when other lines are added or removed. Code
// that holds these in place of line numbers stays in the cache when an edit only moves it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace ompjit {

/// No file has so many lines, and twice this still fits an `int`.
constexpr unsigned firstLineAlias = 1U << 30;

/// One for each line, all different. An alias is a hash of its line or, if the file has that line
/// more than once, of the lines from the last one that it has only once.
inline std::vector<unsigned> aliasLines(std::string_view text) {
  std::vector<uint64_t> hashes;
  std::unordered_map<uint64_t, unsigned> counts;
  while (!text.empty()) {
    size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    ++counts[hashes.emplace_back(std::hash<std::string_view>()(text.substr(0, length)))];
    text.remove_prefix(length);
  }

  constexpr uint64_t goldenRatio = 0x9e3779b97f4a7c15;
  auto mix = [](uint64_t bits) { return (bits ^ (bits >> 32)) * goldenRatio + 1; };
  std::vector<unsigned> aliases;
  std::unordered_set<unsigned> taken;
  uint64_t chain = 0;
  for (uint64_t hash : hashes) {
    chain = counts[hash] == 1 ? hash : mix(chain) ^ hash;
    while (!taken.insert(chain % firstLineAlias).second)
      chain = mix(chain);
    aliases.push_back(firstLineAlias + chain % firstLineAlias);
  }
  return aliases;
}

} // namespace ompjit
