#include "devices/mapping/BlockTable.h"

#include "devices/mapping/Rules.h"

namespace ompjit::devices {

template <typename Visit>
Block *BlockTable::findContiguous(const Shape &shape, const Visit &visit) {
  for (Range rest = shape.span; Block *block = rest.empty() ? nullptr : index.find(rest);
       rest.begin = block->host.end)
    if (block->overlaps(shape) && visit(*block))
      return block;
  return nullptr;
}

Block *BlockTable::blockOf(const MapEntry &entry) {
  if (!entry.begin)
    return nullptr;
  Range range = Range::of(entry.begin, std::max<uint64_t>(entry.size, 1));
  Block *block = index.find(range);
  if (block && !entry.strides.empty() && !block->host.contains(range))
    block = findContiguous(Shape::of(entry), [](Block &) { return true; });
  return block || sections.empty() ? block : sections.find(Shape::of(entry));
}

Block *BlockTable::blockOfPointer(const MapEntry &entry) {
  if (!entry.pointer)
    return nullptr;
  MapEntry pointer{.begin = reinterpret_cast<char *>(entry.pointer), .size = sizeof(void *)};
  Block *block = blockOf(pointer);
  return block && block->covers(pointer) ? block : nullptr;
}

/// Finds each entry's block, and every broken rule before anything changes.
Status BlockTable::startConstruct(std::span<const MapEntry> entries, bool entering) {
  reconcile(entries);
  ++construct;
  blocks.clear();
  missing.clear();
  transfers.clear();
  changes.clear();
  for (const MapEntry &entry : entries) {
    Range range = Range::of(entry);
    if (range.end < range.begin || range.begin == UINTPTR_MAX)
      return outOfMemory({entry.size, entry.name}, device.info());
    Block *block =
        blockOf(entry.presentPart && !entering ? MapEntry{.begin = entry.presentPart} : entry);
    blocks.push_back(block);
    if (!entry.begin || (block && (entry.flags & MapEntry::Implicit || block->covers(entry))))
      continue;
    if (entry.flags & MapEntry::Present)
      return notPresent(entry, device.info());
    if (!entering || !holdsReference(entry))
      continue;
    if (block) {
      Error error = extendsMapping(entry, device.info());
      error.notes.insert(error.notes.begin(), concat("it overlaps ", block->host.size(),
                                                     " bytes of ", inQuotes(block->name)));
      return error;
    }
    missing.push_back(&entry);
  }
  return {};
}

Status BlockTable::place(std::span<MapEntry> entries) {
  OMPJIT_TRY(startConstruct(entries, /*entering=*/true));
  Status status = populate(entries);
  if (!status)
    undoPlace(entries);
  else
    countContainers(entries);
  return status;
}

/// Makes one block of each group of missing entries that overlap.
Status BlockTable::createBlocks(std::span<const MapEntry> entries) {
  std::ranges::sort(missing, [](const MapEntry *a, const MapEntry *b) {
    return std::tuple(uintptr_t(a->begin), b->size, a) <
           std::tuple(uintptr_t(b->begin), a->size, b);
  });
  for (auto next = missing.begin(); next != missing.end();) {
    auto start = next;
    const MapEntry &first = **next;
    Range range = Range::of(first);
    for (++next; next != missing.end() && uintptr_t((*next)->begin) < range.end; ++next)
      range = range | Range::of(**next);

    std::span<const MapEntry *const> group(start, next);
    auto isContiguous = [](const MapEntry *entry) { return entry->strides.empty(); };
    bool hasGaps = !std::ranges::all_of(group, isContiguous) &&
                   !(isContiguous(&first) && Range::of(first) == range);
    if (hasGaps || sections.surrounds(range)) {
      OMPJIT_TRY(createSections(group));
      continue;
    }
    OMPJIT_ASSIGN(memory, createStorage(range, first));
    Block &block = index.insert(range);
    block.device = static_cast<char *>(memory);
    startBlock(block, first);
    device.activity.note({Event::Allocate, first.name, range.size(), range.data(), memory});
  }
  for (size_t i = 0; i < entries.size(); ++i)
    if (!blocks[i])
      blocks[i] = blockOf(entries[i]);
  return {};
}

/// Entries that share a byte become one block. All of the group's blocks share one allocation.
Status BlockTable::createSections(std::span<const MapEntry *const> group) {
  OMPJIT_ASSIGN(memory, sections.findMemory(group));
  std::vector<const MapEntry *> rest(group.begin(), group.end());
  while (!rest.empty()) {
    std::vector<const MapEntry *> joined{rest.front()};
    rest.erase(rest.begin());
    for (size_t next = 0; next < joined.size(); ++next) {
      Shape shape = Shape::of(*joined[next]);
      auto sharing = std::ranges::partition(
          rest, [&](const MapEntry *entry) { return !shape.overlaps(Shape::of(*entry)); });
      joined.insert(joined.end(), sharing.begin(), sharing.end());
      rest.erase(sharing.begin(), sharing.end());
    }
    startBlock(sections.insert(joined, memory), *joined.front());
  }
  return {};
}

void BlockTable::startBlock(Block &block, const MapEntry &first) {
  block.name = first.name;
  block.createdIn = construct;
  block.countFor(first) = {.value = 1, .changedIn = construct};
}

/// Everything in `place` that can fail on the device.
Status BlockTable::populate(std::span<MapEntry> entries) {
  if (!missing.empty())
    OMPJIT_TRY(createBlocks(entries));

  for (size_t i = 0; i < entries.size(); ++i) {
    MapEntry &entry = entries[i];
    Block *block = blocks[i];
    bool isNew = block && block->createdIn == construct;
    // `enter data` of a component, right after that of its record, takes the place of the implied
    // reference. So an `exit data` of the component alone brings it back.
    if (block && block->implied && !isNew && entry.flags & MapEntry::Component) {
      block->dynamic.changedIn = construct;
      isNew = true;
    }
    if (block)
      block->implied = isNew && entry.flags & MapEntry::Implied;
    if (holdsReference(entry) && !(entry.flags & MapEntry::Container)) {
      block->namedIn = construct;
      block->named |= isNew;
    }
    entry.device = block ? block->translate(uintptr_t(entry.begin)) : nullptr;
    entry.foreign = block && (block->foreign || block->borrowed);
    entry.presentPart =
        block && !block->host.contains(Range::of(entry)) ? block->host.data() : nullptr;
    if (entry.pointer)
      attach(entry, isNew);
    if (block && entry.flags & MapEntry::To && (isNew || entry.flags & MapEntry::Always))
      plan(Event::CopyIn, entry, *block);
  }
  if (!transfers.empty())
    OMPJIT_TRY(transfer(Event::CopyIn));

  // Most pointers have travelled with the record around them.
  for (const Change &change : changes) {
    Attachment &attachment = change.block->attachments[change.pointer];
    if (!std::exchange(attachment.pending, false))
      continue;
    char *address = change.block->translate(change.pointer);
    Activity::Scope scope(device.activity, {Event::CopyIn, change.name, sizeof(void *),
                                            reinterpret_cast<void *>(change.pointer), address});
    OMPJIT_TRY(device.copyIn(address, &attachment.value, sizeof(void *)));
  }
  return {};
}

void BlockTable::attach(const MapEntry &entry, bool targetIsNew) {
  Block *block = blockOfPointer(entry);
  if (!block)
    return;
  std::optional<Attachment> before;
  if (auto found = block->attachments.find(uintptr_t(entry.pointer));
      found != block->attachments.end())
    before = found->second;
  // With no target on the device there is nothing to attach, but an old target must not linger.
  if (!entry.device && !before)
    return;
  Attachment now{.value = attachedValue(entry), .pending = true, .detached = !entry.device};
  if (before && before->value == now.value && before->detached == now.detached && !targetIsNew)
    return;
  changes.push_back({block, uintptr_t(entry.pointer), before, entry.name});
  block->attachments[uintptr_t(entry.pointer)] = now;
}

void BlockTable::detach(const MapEntry &entry) {
  Block *block = blockOfPointer(entry);
  if (!block)
    return;
  // The record stays, or a copy back would bring the dead device address to the host.
  if (auto found = block->attachments.find(uintptr_t(entry.pointer));
      found != block->attachments.end()) {
    found->second.detached = true;
    block->forgetDescriptors(Range::of(entry.pointer, sizeof(void *)));
  }
}

void BlockTable::undoPlace(std::span<const MapEntry> entries) {
  for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
    if (!change->before) {
      change->block->attachments.erase(change->pointer);
      continue;
    }
    change->block->attachments[change->pointer] = *change->before;
    // The construct's own error is the one to report.
    (void)device.copyIn(change->block->translate(change->pointer), &change->before->value,
                        sizeof(void *));
  }
  for (const MapEntry &entry : entries)
    if (Block *block = blockOf(entry); block && block->createdIn == construct)
      remove(*block);
}

void BlockTable::remove(Block &block) {
  if (block.isSection())
    return sections.erase(block);
  destroyStorage(block);
  forget(block);
}

void BlockTable::forget(Block &block) {
  device.activity.note(
      {Event::Release, block.name.c_str(), block.host.size(), block.host.data(), block.device});
  index.erase(block);
}

Status BlockTable::copy(Event::Kind direction, const Transfer &planned) {
  if (planned.partial)
    return planned.block->copyOverlap(device, direction, *planned.entry);
  return planned.entry->strides.empty()
             ? planned.block->copy(device, direction, planned.range)
             : planned.block->copyRuns(device, direction, *planned.entry);
}

void BlockTable::plan(Event::Kind direction, const MapEntry &entry, Block &block) {
  Range range = Range::of(entry) & block.host;
  if (range.empty() || (direction == Event::CopyIn && entry.flags & MapEntry::IsDescriptor &&
                        block.holdsDescriptor(range)))
    return;
  transfers.push_back({&block, range, &entry, block.isSection() && !block.covers(entry)});
}

/// Makes the planned copies. Those that touch or overlap within a block become one.
Status BlockTable::transfer(Event::Kind direction) {
  std::ranges::sort(transfers, {}, [](const Transfer &planned) {
    return std::tuple(planned.range.begin, ~planned.range.end, planned.entry);
  });
  for (auto next = transfers.begin(); next != transfers.end();) {
    auto first = next++;
    auto [block, range, entry, partial] = *first;
    uint64_t bytes = bytesMoved(*entry);
    if (first->isContiguous()) {
      for (; next != transfers.end() && next->block == block && next->range.begin <= range.end &&
             next->isContiguous();
           ++next)
        range.end = std::max(range.end, next->range.end);
      bytes = range.size();
    }

    Activity::Scope scope(device.activity, {direction, entry->name, bytes, range.data(),
                                            block->translate(range.begin)});
    if (Status status = copy(direction, {block, range, entry, partial}); !status) {
      status.error().notes.push_back(concat("found while copying ", inQuotes(entry->name),
                                            direction == Event::CopyIn ? " to " : " from ",
                                            device.info().name));
      return status;
    }
    for (const Transfer &done : std::span(first, next))
      if (direction == Event::CopyIn && done.entry->flags & MapEntry::IsDescriptor) {
        block->forgetDescriptors(done.range);
        block->descriptors[done.range.begin].assign(done.range.data(), done.range.size());
      }
  }
  transfers.clear();
  return {};
}

Status BlockTable::update(std::span<const MapEntry> entries) {
  std::lock_guard lock(mutex);
  OMPJIT_TRY(startConstruct(entries, /*entering=*/false));
  for (auto [flag, direction] :
       {std::pair(MapEntry::To, Event::CopyIn), std::pair(MapEntry::From, Event::CopyOut)}) {
    for (const MapEntry &entry : entries) {
      if (!hasStorage(entry) || !(entry.flags & flag))
        continue;
      // Whatever parts of it are present.
      Shape shape = Shape::of(entry);
      findContiguous(shape, [&](Block &block) {
        plan(direction, entry, block);
        return false;
      });
      for (Block *block : sections.overlapping(shape))
        plan(direction, entry, *block);
    }
    OMPJIT_TRY(transfer(direction));
  }
  return {};
}

void *BlockTable::find(const void *host) {
  std::lock_guard lock(mutex);
  Block *block =
      uintptr_t(host) == UINTPTR_MAX ? nullptr : blockOf({.begin = Range::of(host, 0).data()});
  return block ? block->translate(uintptr_t(host)) : nullptr;
}

bool BlockTable::holdsPartOf(const MapEntry &entry) {
  std::lock_guard lock(mutex);
  reconcile({&entry, 1});
  return blockOf(entry);
}

Status BlockTable::associate(const void *host, void *address, size_t bytes, const char *name) {
  std::lock_guard lock(mutex);
  Range range = Range::of(host, bytes);
  if (!host || !address || range.empty())
    return makeError(ErrorKind::Mapping, "an association needs two addresses and a size");
  if (Block *block = blockOf({.begin = range.data(), .size = bytes})) {
    if (block->associated && block->host.begin == range.begin && block->device == address)
      return {};
    return makeError(ErrorKind::Mapping, inQuotes(*name ? name : block->name), " is already on ",
                     device.info().name, ", so it cannot be associated with other memory");
  }
  OMPJIT_TRY(share(range, address));
  Block &block = index.insert(range);
  block.device = static_cast<char *>(address);
  block.name = name;
  block.associated = true;
  block.foreign = !device.hasAllocated(address);
  return {};
}

Status BlockTable::disassociate(const void *host) {
  std::lock_guard lock(mutex);
  Block *block = index.find(Range::of(host, 1));
  if (!block || !block->associated || block->host.data() != host)
    return notAssociated(device.info());
  if (block->held.value)
    return makeError(ErrorKind::Mapping, inQuotes(block->name), " is held on ", device.info().name,
                     " by 'ompx_hold', so it cannot be disassociated");
  OMPJIT_TRY(share(block->host, nullptr));
  index.erase(*block);
  return {};
}

} // namespace ompjit::devices
