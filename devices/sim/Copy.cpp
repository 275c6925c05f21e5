#include "devices/sim/Copy.h"

#include <algorithm>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

namespace ompjit::devices::sim {

static char hostByte(uintptr_t address) { return *reinterpret_cast<const char *>(address); }

bool isReadable(Range range) {
  static const uintptr_t pageBytes = sysconf(_SC_PAGESIZE);
  Range pages{range.begin / pageBytes * pageBytes, range.end};
  return msync(pages.data(), pages.size(), MS_ASYNC) == 0;
}

Copy::Copy(Range host, std::string name, std::string device, Block *block, char *address)
    : host(host), name(std::move(name)), device(std::move(device)), block(block), address(address),
      marks(static_cast<Mark *>(std::calloc(host.size(), sizeof(Mark)))) {}

bool Copy::agreesAt(uintptr_t original) const {
  if (!block)
    return false;
  const char *byte = address + (original - host.begin);
  return block->isWritten(byte, 1) && *byte == hostByte(original);
}

Copy::Mark Copy::markFor(const Writer &writer, bool isAhead) {
  constexpr size_t mostWriters = firstAhead - firstStale;
  (isAhead ? mayBeAhead : mayBeStale) = true;
  std::vector<Writer> &known = writers[isAhead];
  size_t index = std::ranges::find_if(known,
                                      [&](const Writer &other) {
                                        return other.location.line == writer.location.line &&
                                               other.location.file == writer.location.file &&
                                               other.device == writer.device &&
                                               other.wasUnmapped == writer.wasUnmapped;
                                      }) -
                 known.begin();
  if (index == mostWriters)
    --index;
  else if (index == known.size())
    known.push_back(index + 1 < mostWriters ? writer : Writer{.device = writer.device});
  return (isAhead ? firstAhead : firstStale) + index;
}

const Writer &Copy::writerOf(Mark mark) const {
  return isAhead(mark) ? writers[1][mark - firstAhead] : writers[0][mark - firstStale];
}

void Copy::noteHostWrite(Range part, Mark mark) {
  uintptr_t original = part.begin;
  for (Mark &byte : marksOf(part)) {
    if (byte != apart)
      byte = agreesAt(original) ? same : mark;
    ++original;
  }
}

bool Copy::isAheadAt(uintptr_t original) const {
  return isAhead(marks[original - host.begin]) && original < exposedFrom && !agreesAt(original);
}

std::pair<Copy::Mark, uintptr_t> Copy::findAhead(Range part) const {
  for (uintptr_t original = part.begin; original < part.end; ++original)
    if (Mark mark = marks[original - host.begin]; !reported[mark] && isAheadAt(original)) {
      if (isUnmapped() &&
          std::memcmp(&hostValues[part.begin - host.begin], part.data(), part.size()) != 0)
        break;
      return {mark, original};
    }
  return {};
}

void Copy::passAheadTo(Copy &other, Range part) const {
  Mark translated[256] = {};
  for (uintptr_t original = part.begin; original < part.end; ++original) {
    uint64_t offset = original - host.begin;
    if (!isAheadAt(original) || (isUnmapped() && hostValues[offset] != hostByte(original)))
      continue;
    Mark &mark = translated[marks[offset]];
    if (!mark)
      mark = other.markFor(writerOf(marks[offset]), /*isAhead=*/false);
    other.marks[original - other.host.begin] = mark;
  }
}

void Copy::settleExposure() {
  Range part{std::exchange(exposedFrom, UINTPTR_MAX), host.end};
  bool canCompare = isReadable(part);
  Mark written = unknown;
  for (uintptr_t original = part.begin; original < part.end; ++original) {
    Mark &mark = marks[original - host.begin];
    if (isAhead(mark)) {
      mark = unknown;
    } else if (mark == same && canCompare && !agreesAt(original)) {
      written = written ? written : markFor({exposedAt}, /*isAhead=*/false);
      mark = written;
    }
  }
}

bool Copy::outliveBlock() {
  std::span<Mark> all = marksOf(host);
  if (!mayBeAhead || std::ranges::none_of(all, isAhead))
    return false;
  // The memory of a section that is not contiguous has margins, which may be anything on the host.
  Range written{host.begin + (std::ranges::find_if(all, isAhead) - all.begin()),
                host.end - (std::find_if(all.rbegin(), all.rend(), isAhead) - all.rbegin())};
  if (!isReadable(written))
    return false;
  bool losesWrites = false;
  for (uintptr_t original = written.begin; original < written.end; ++original) {
    if (isAheadAt(original))
      losesWrites = true;
    else
      marks[original - host.begin] = unknown;
  }
  if (!losesWrites)
    return false;
  Range kept = isReadable(host) ? host : written;
  hostValues.resize(host.size());
  std::memcpy(&hostValues[kept.begin - host.begin], kept.data(), kept.size());
  for (Writer &writer : writers[1])
    writer.wasUnmapped = true;
  block = nullptr;
  return true;
}

} // namespace ompjit::devices::sim
