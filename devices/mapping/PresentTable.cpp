#include "devices/mapping/PresentTable.h"

#include "devices/mapping/Rules.h"

namespace ompjit::devices {

Block *PresentTable::blockOf(const MapEntry &entry) {
  return entry.begin ? index.find(Range::of(entry.begin, std::max<uint64_t>(entry.size, 1)))
                     : nullptr;
}

Block *PresentTable::blockOfPointer(const MapEntry &entry) {
  if (!entry.pointer)
    return nullptr;
  Range pointer = Range::of(entry.pointer, sizeof(void *));
  Block *block = index.find(pointer);
  return block && block->host.contains(pointer) ? block : nullptr;
}

/// Finds each entry's block, and every broken rule before anything changes.
Status PresentTable::startConstruct(std::span<const MapEntry> entries, bool entering) {
  ++construct;
  blocks.clear();
  missing.clear();
  transfers.clear();
  changes.clear();
  for (const MapEntry &entry : entries) {
    Range range = Range::of(entry);
    if (range.end < range.begin || range.begin == UINTPTR_MAX)
      return outOfMemory({entry.size, entry.name}, device.info());
    Block *block = blockOf(entry);
    blocks.push_back(block);
    if (!entry.begin || (block && block->host.contains(range)) ||
        (block && entry.flags & MapEntry::Implicit))
      continue;
    if (entry.flags & MapEntry::Present)
      return notPresent(entry, device.info());
    if (!entering || !holdsReference(entry))
      continue;
    if (block) {
      Error error = extendsMapping(entry, device.info());
      error.notes.insert(error.notes.begin(), concat("it overlaps ", block->host.size(),
                                                     " bytes of ", quoted(block->name)));
      return error;
    }
    missing.push_back(&entry);
  }
  return {};
}

Status PresentTable::enter(std::span<MapEntry> entries) {
  std::lock_guard lock(mutex);
  OMPJIT_TRY(startConstruct(entries, /*entering=*/true));
  if (Status status = populate(entries); !status) {
    undoEnter(entries);
    return status;
  }
  for (size_t i = 0; i < entries.size(); ++i)
    if (holdsReference(entries[i]))
      if (Block::Count &count = blocks[i]->countFor(entries[i]);
          std::exchange(count.changedIn, construct) != construct)
        ++count.value;
  return {};
}

/// Makes one block of each group of missing entries that overlap.
Status PresentTable::createBlocks(std::span<const MapEntry> entries) {
  std::ranges::sort(missing, [](const MapEntry *a, const MapEntry *b) {
    return std::tuple(uintptr_t(a->begin), b->size, a) <
           std::tuple(uintptr_t(b->begin), a->size, b);
  });
  for (auto next = missing.begin(); next != missing.end();) {
    const char *name = (*next)->name;
    Range range = Range::of(**next);
    for (++next; next != missing.end() && uintptr_t((*next)->begin) < range.end; ++next)
      range.end = std::max(range.end, Range::of(**next).end);

    // The skew keeps the members of a partly mapped record as aligned as they are on the host.
    OMPJIT_ASSIGN(memory, device.allocate(
                              {range.size(), name, unsigned(range.begin % Allocation::alignment)}));
    Block &block = index.insert(range);
    block.device = static_cast<char *>(memory);
    block.name = name;
    block.createdIn = construct;
    device.activity.note({Event::Allocate, name, range.size(), range.data(), memory});
  }
  for (size_t i = 0; i < entries.size(); ++i)
    blocks[i] = blockOf(entries[i]);
  return {};
}

/// Everything in `enter` that can fail on the device.
Status PresentTable::populate(std::span<MapEntry> entries) {
  if (!missing.empty())
    OMPJIT_TRY(createBlocks(entries));

  for (size_t i = 0; i < entries.size(); ++i) {
    MapEntry &entry = entries[i];
    Block *block = blocks[i];
    bool isNew = block && block->createdIn == construct;
    entry.device = block ? block->translate(uintptr_t(entry.begin)) : nullptr;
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

void PresentTable::attach(const MapEntry &entry, bool targetIsNew) {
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

void PresentTable::detach(const MapEntry &entry) {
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

void PresentTable::undoEnter(std::span<const MapEntry> entries) {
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

void PresentTable::plan(Event::Kind direction, const MapEntry &entry, Block &block) {
  Range range = Range::of(entry) & block.host;
  if (range.empty() || (direction == Event::CopyIn && entry.flags & MapEntry::Descriptor &&
                        block.holdsDescriptor(range)))
    return;
  transfers.push_back({&block, range, &entry});
}

/// Makes the planned copies. Those that touch or overlap within a block become one.
Status PresentTable::transfer(Event::Kind direction) {
  std::ranges::sort(transfers, {}, [](const Transfer &planned) {
    return std::tuple(planned.range.begin, ~planned.range.end, planned.entry);
  });
  for (auto next = transfers.begin(); next != transfers.end();) {
    auto first = next++;
    auto [block, range, entry] = *first;
    uint64_t bytes = entry->run;
    for (const Stride &stride : entry->strides)
      bytes *= stride.count;
    if (entry->strides.empty()) {
      for (; next != transfers.end() && next->block == block && next->range.begin <= range.end &&
             next->entry->strides.empty();
           ++next)
        range.end = std::max(range.end, next->range.end);
      bytes = range.size();
    }

    Activity::Scope scope(device.activity, {direction, entry->name, bytes, range.data(),
                                            block->translate(range.begin)});
    if (Status status = entry->strides.empty() ? block->copy(device, direction, range)
                                               : block->copyRuns(device, direction, *entry);
        !status) {
      status.error().notes.push_back(concat("found while copying ", quoted(entry->name),
                                            direction == Event::CopyIn ? " to " : " from ",
                                            device.info().name));
      return status;
    }
    for (const Transfer &done : std::span(first, next))
      if (direction == Event::CopyIn && done.entry->flags & MapEntry::Descriptor) {
        block->forgetDescriptors(done.range);
        block->descriptors[done.range.begin].assign(done.range.data(), done.range.size());
      }
  }
  transfers.clear();
  return {};
}

Status PresentTable::exit(std::span<const MapEntry> entries) {
  std::lock_guard lock(mutex);
  OMPJIT_TRY(startConstruct(entries, /*entering=*/false));

  for (size_t i = 0; i < entries.size(); ++i) {
    if (!blocks[i] || !holdsReference(entries[i]))
      continue;
    Block::Count &count = blocks[i]->countFor(entries[i]);
    if (std::exchange(count.changedIn, construct) != construct) {
      count.before = count.value;
      count.value -= count.value > 0;
    }
    if (entries[i].flags & MapEntry::Delete)
      count.value = 0;
  }

  bool removes = false;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!blocks[i])
      continue;
    bool last = blocks[i]->unreferenced();
    removes |= last;
    if (entries[i].flags & MapEntry::From && (last || entries[i].flags & MapEntry::Always))
      plan(Event::CopyOut, entries[i], *blocks[i]);
  }
  if (!transfers.empty())
    if (Status status = transfer(Event::CopyOut); !status) {
      for (size_t i = 0; i < entries.size(); ++i)
        if (blocks[i] && holdsReference(entries[i]))
          blocks[i]->countFor(entries[i]).value = blocks[i]->countFor(entries[i]).before;
      return status;
    }
  if (!removes)
    return {};

  for (size_t i = 0; i < entries.size(); ++i)
    if (blocks[i] && blocks[i]->unreferenced())
      detach(entries[i]);
  for (Block *block : blocks)
    if (block && block->unreferenced() && !block->host.empty())
      remove(*block);
  return {};
}

void PresentTable::remove(Block &block) {
  device.activity.note(
      {Event::Release, block.name.c_str(), block.host.size(), block.host.data(), block.device});
  device.release(block.device);
  index.erase(block);
}

Status PresentTable::update(std::span<const MapEntry> entries) {
  std::lock_guard lock(mutex);
  OMPJIT_TRY(startConstruct(entries, /*entering=*/false));
  for (auto [flag, direction] :
       {std::pair(MapEntry::To, Event::CopyIn), std::pair(MapEntry::From, Event::CopyOut)}) {
    for (const MapEntry &entry : entries) {
      if (!hasStorage(entry) || !(entry.flags & flag))
        continue;
      // Whatever parts of it are present.
      Range rest = Range::of(entry);
      while (Block *block = rest.empty() ? nullptr : index.find(rest)) {
        plan(direction, entry, *block);
        rest.begin = block->host.end;
      }
    }
    OMPJIT_TRY(transfer(direction));
  }
  return {};
}

void *PresentTable::find(const void *host) {
  std::lock_guard lock(mutex);
  Block *block = uintptr_t(host) == UINTPTR_MAX ? nullptr : index.find(Range::of(host, 1));
  return block ? block->translate(uintptr_t(host)) : nullptr;
}

Status PresentTable::associate(const void *host, void *address, size_t bytes, const char *name) {
  std::lock_guard lock(mutex);
  Range range = Range::of(host, bytes);
  if (!host || !address || range.empty())
    return makeError(ErrorKind::Mapping, "an association needs two addresses and a size");
  if (Block *block = index.find(range)) {
    if (block->associated && block->host.begin == range.begin && block->device == address)
      return {};
    return makeError(ErrorKind::Mapping, quoted(*name ? name : block->name), " is already on ",
                     device.info().name, ", so it cannot be associated with other memory");
  }
  Block &block = index.insert(range);
  block.device = static_cast<char *>(address);
  block.name = name;
  block.associated = true;
  return {};
}

Status PresentTable::disassociate(const void *host) {
  std::lock_guard lock(mutex);
  Block *block = index.find(Range::of(host, 1));
  if (!block || !block->associated || block->host.data() != host)
    return notAssociated(device.info());
  if (block->held.value)
    return makeError(ErrorKind::Mapping, quoted(block->name), " is held on ", device.info().name,
                     " by 'ompx_hold', so it cannot be disassociated");
  index.erase(*block);
  return {};
}

} // namespace ompjit::devices
