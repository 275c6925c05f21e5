#include "devices/mapping/Block.h"

#include "devices/mapping/Rules.h"

#include <cstring>
#include <ranges>

namespace ompjit::devices {

/// The attachments that have a byte in `range`.
static auto attachmentsIn(Block &block, Range range) {
  return std::ranges::subrange(block.attachments.upper_bound(range.begin - sizeof(void *)),
                               block.attachments.lower_bound(range.end));
}

bool Block::overlaps(const Shape &shape) const {
  if (!isSection())
    return shape.overlaps(Shape::of(host));
  return std::ranges::any_of(shapes, [&](const Shape &own) { return own.overlaps(shape); });
}

bool Block::holdsDescriptor(Range descriptor) const {
  auto found = descriptors.find(descriptor.begin);
  return found != descriptors.end() &&
         found->second == std::string_view(descriptor.data(), descriptor.size());
}

void Block::forgetDescriptors(Range range) {
  auto first = descriptors.lower_bound(range.begin);
  if (first != descriptors.begin())
    if (auto before = std::prev(first); before->first + before->second.size() > range.begin)
      first = before;
  descriptors.erase(first, descriptors.lower_bound(range.end));
}

/// One copy of the host's bytes with the device's pointers written over them.
static Status copyInPatched(Device &owner, Block &block, Range range) {
  std::string bytes(range.data(), range.size());
  for (auto &[address, attachment] : attachmentsIn(block, range)) {
    if (attachment.detached)
      continue;
    Range part = Range{address, address + sizeof(void *)} & range;
    std::memcpy(&bytes[part.begin - range.begin],
                reinterpret_cast<char *>(&attachment.value) + (part.begin - address), part.size());
    attachment.pending &= part.size() != sizeof(void *);
  }
  return owner.copyIn(block.translate(range.begin), bytes.data(), bytes.size());
}

/// One copy, which never writes the host's pointers: another thread may be reading them.
static Status copyOutAround(Device &owner, Block &block, Range range) {
  std::string bytes(range.size(), 0);
  OMPJIT_TRY(owner.copyOut(bytes.data(), block.translate(range.begin), bytes.size()));
  auto deliver = [&](Range part) {
    if (!part.empty())
      std::memcpy(part.data(), &bytes[part.begin - range.begin], part.size());
  };
  uintptr_t next = range.begin;
  for (auto &attached : attachmentsIn(block, range)) {
    deliver({next, attached.first});
    next = attached.first + sizeof(void *);
  }
  deliver({next, range.end});
  return {};
}

Status Block::copy(Device &owner, Event::Kind direction, Range range) {
  forgetDescriptors(range);
  bool in = direction == Event::CopyIn;
  if (attachmentsIn(*this, range).empty())
    return in ? owner.copyIn(translate(range.begin), range.data(), range.size())
              : owner.copyOut(range.data(), translate(range.begin), range.size());

  constexpr uintptr_t window = 4 << 20; // Bounds the memory that staging takes.
  for (uintptr_t at = range.begin; at < range.end; at += window) {
    Range part = Range{at, at + window} & range;
    OMPJIT_TRY(in ? copyInPatched(owner, *this, part) : copyOutAround(owner, *this, part));
  }
  return {};
}

Status Block::copyRuns(Device &owner, Event::Kind direction, const MapEntry &section) {
  const Stride &inner = section.strides.front();
  return forEachRun(section.begin, section.strides.subspan(1), [&](char *first) -> Status {
    if (inner.count <= 0)
      return {};
    Range span = Range::of(first, (inner.count - 1) * inner.bytes + section.run);
    if (host.contains(span) && attachmentsIn(*this, span).empty()) {
      forgetDescriptors(span);
      bool in = direction == Event::CopyIn;
      char *device = translate(span.begin);
      auto pitch = size_t(inner.bytes);
      return owner.copyRows({in ? Rows::In : Rows::Out, in ? device : first, in ? first : device,
                             section.run, size_t(inner.count), pitch, pitch});
    }
    return forEachRun(first, section.strides.first(1), [&](char *run) -> Status {
      Range part = Range::of(run, section.run) & host;
      return part.empty() ? Status() : copy(owner, direction, part);
    });
  });
}

Status Block::copyOverlap(Device &owner, Event::Kind direction, const MapEntry &entry) {
  Shape wanted = Shape::of(entry);
  for (const Shape &own : shapes) {
    if (!own.strides.empty() && own.isWithin({&wanted, 1})) {
      OMPJIT_TRY(copyRuns(owner, direction,
                          {.begin = own.span.data(), .strides = own.strides, .run = own.run}));
      continue;
    }
    for (Range part = own.sharedAfter(wanted, 0); !part.empty();
         part = own.sharedAfter(wanted, part.end))
      OMPJIT_TRY(copy(owner, direction, part));
  }
  return {};
}

} // namespace ompjit::devices
