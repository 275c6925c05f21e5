#include "devices/omptarget/SharedTable.h"

#include "devices/mapping/Rules.h"

#include <cstring>

namespace ompjit::devices::omptarget {

static int64_t countType(const MapEntry &entry) {
  return entry.flags & MapEntry::Hold ? mapHold : int64_t(0);
}

/// Calls `visit` with each run of `entry` that lies in `range`.
template <typename Visit>
static void forEachPart(const MapEntry &entry, Range range, const Visit &visit) {
  if (entry.strides.empty())
    return range.empty() ? void() : visit(range);
  (void)forEachRun(entry.begin, entry.strides, [&](char *run) -> Status {
    if (Range part = Range::of(run, entry.run) & range; !part.empty())
      visit(part);
    return {};
  });
}

SharedTable::Items::Items(Range range, int64_t type, std::string_view name)
    : name(concat(";", name, ";unknown;0;0;;")) {
  add(range, type);
}

void SharedTable::Items::add(Range range, int64_t type) {
  types.push_back(types.empty() ? type : type | mapMemberOfFirst);
  // From an aligned base, libomptarget pads a record so that its members keep their alignment.
  bases.push_back(Allocation::unskewed(range.data()));
  begins.push_back(range.data());
  sizes.push_back(range.size());
}

void SharedTable::call(DataFunction *function, Items items) {
  std::vector<const char *> names(items.types.size(), items.name.c_str());
  auto use = runtime.use();
  // libomptarget keeps the name's address for as long as the mapping.
  if (function == runtime.dataBegin)
    names[0] = runtime.keep(items.name);
  function(nullptr, number, names.size(), items.bases.data(), items.begins.data(),
           items.sizes.data(), items.types.data(), names.data(), nullptr);
}

char *SharedTable::mapped(uintptr_t host) {
  auto use = runtime.use();
  return static_cast<char *>(runtime.mappedPointer(reinterpret_cast<void *>(host), number));
}

void *SharedTable::find(const void *host) {
  if (char *address = host ? mapped(uintptr_t(host)) : nullptr)
    return address;
  std::lock_guard lock(mutex);
  Block *block = sections.find(Shape::of(Range::of(host, 1)));
  return block ? block->translate(uintptr_t(host)) : nullptr;
}

SharedTable::~SharedTable() {
  sections.clear();
  while (Block *block = index.lowest()) {
    if (!block->borrowed && mapped(block->host.begin) == block->device) {
      if (block->associated)
        (void)share(block->host, nullptr);
      else
        destroyStorage(*block);
    }
    index.erase(*block);
  }
}

Result<void *> SharedTable::createStorage(Range range, const MapEntry &first) {
  // Running out of memory in a map would abort.
  OMPJIT_ASSIGN(trial, device.allocate({range.size(), first.name,
                                        unsigned(range.begin % Allocation::alignment)}));
  device.release(trial);

  // So would a range around another program's mapping, unless it is called implicit.
  Items items(range, countType(first) | mapImplicit, first.name);
  items.add(range, mapImplicit);
  call(runtime.dataBegin, items);
  if (char *address = mapped(range.begin))
    return address;
  call(runtime.dataEnd, {range, countType(first) | mapImplicit, first.name});
  if (runtime.mapsInPlace(number))
    return makeError(ErrorKind::Mapping, "libomptarget has changed to unified shared memory since ",
                     device.info().name, " was opened; load what requires it before the engine");
  return extendsMapping(first, device.info());
}

void SharedTable::destroyStorage(Block &block) {
  for (int64_t type : {int64_t(mapDelete), mapDelete | mapHold})
    call(runtime.dataEnd, {block.host, type, block.name});
}

Status SharedTable::share(Range range, void *address) {
  bool taken = address && !mappedPart(range).empty();
  auto use = runtime.use();
  if (taken || (address ? runtime.associate(range.data(), address, range.size(), 0, number)
                        : runtime.disassociate(range.data(), number)) != 0)
    return makeError(ErrorKind::Mapping, "this memory is in use on ", device.info().name,
                     ", so its association cannot change");
  return {};
}

/// The longest start, or else end, of `range` that lies in one mapping. libomptarget tells only
/// where a single byte is.
Range SharedTable::mappedPart(Range range) {
  bool fromStart = mapped(range.begin);
  uintptr_t known = fromStart ? range.begin : range.end - 1;
  char *address = mapped(known);
  if (!address)
    return {};
  auto reaches = [&](uint64_t distance) {
    return fromStart ? mapped(known + distance) == address + distance
                     : mapped(known - distance) == address - distance;
  };
  uint64_t good = 0, bad = range.size() - 1;
  if (reaches(bad))
    return range;
  while (bad - good > 1) {
    uint64_t middle = good + (bad - good) / 2;
    (reaches(middle) ? good : bad) = middle;
  }
  return fromStart ? Range{known, known + good + 1} : Range{known - good, range.end};
}

void SharedTable::reconcileRange(Range range, const char *name) {
  if (range.empty())
    return;
  Block *block = index.find(range);
  for (; block && mapped(block->host.begin) != block->device; block = index.find(range))
    index.erase(*block);
  if (block && (!block->borrowed || block->host.contains(range)))
    return;

  Range part = mappedPart(range);
  if (part.empty())
    return;
  decltype(Block::attachments) attachments;
  for (block = index.find(part); block; block = index.find(part)) {
    if (!block->borrowed)
      return;
    part = {std::min(part.begin, block->host.begin), std::max(part.end, block->host.end)};
    attachments.merge(block->attachments);
    index.erase(*block);
  }
  block = &index.insert(part);
  block->device = mapped(part.begin);
  block->name = name;
  block->borrowed = true;
  block->attachments = std::move(attachments);
  borrowed.push_back(part);
}

void SharedTable::reconcile(std::span<const MapEntry> entries) {
  // A borrowed block is a view for one construct, unless it has pointers to remember.
  for (Range range : std::exchange(borrowed, {}))
    if (Block *block = index.find(range); block && block->borrowed && block->attachments.empty())
      index.erase(*block);
  for (const MapEntry &entry : entries) {
    if (entry.begin)
      reconcileRange(Range::of(entry.begin, std::max<uint64_t>(entry.size, 1)), entry.name);
    if (entry.pointer)
      reconcileRange(Range::of(entry.pointer, sizeof(void *)), entry.name);
  }
}

Status SharedTable::copy(Event::Kind direction, const Transfer &planned) {
  if (!planned.block->borrowed || !planned.block->attachments.empty())
    return BlockTable::copy(direction, planned);
  // Only libomptarget knows which pointers the other program has attached.
  forEachPart(*planned.entry, planned.range, [&](Range part) {
    call(runtime.dataUpdate,
         {part, direction == Event::CopyIn ? mapTo : mapFrom, planned.entry->name});
  });
  return {};
}

Status SharedTable::enter(std::span<MapEntry> entries) {
  std::lock_guard lock(mutex);
  OMPJIT_TRY(place(entries));
  for (size_t i = 0; i < entries.size(); ++i)
    if (Block *block = blocks[i]; block && !block->isSection()) {
      if (holdsReference(entries[i]) && firstChange(block->countFor(entries[i])))
        call(runtime.dataBegin, {block->host, countType(entries[i]), entries[i].name});
      blocks[i] = nullptr;
    }
  addReferences(entries);
  return {};
}

Status SharedTable::exit(std::span<const MapEntry> entries) {
  std::lock_guard lock(mutex);
  OMPJIT_TRY(startExit(entries));
  std::map<Block *, std::vector<const MapEntry *>> entriesByBlock;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!blocks[i] || blocks[i]->isSection())
      continue;
    Block *block = std::exchange(blocks[i], nullptr);
    if (!hasStorage(entries[i]))
      continue;
    entriesByBlock[block].push_back(&entries[i]);
    if (entries[i].flags & MapEntry::From && entries[i].flags & MapEntry::Always)
      plan(Event::CopyOut, entries[i], *block);
  }
  OMPJIT_TRY(transfer(Event::CopyOut));
  OMPJIT_TRY(dropReferences(entries));
  for (auto &[block, its] : entriesByBlock)
    release(*block, its);
  return {};
}

/// Only libomptarget knows whether a reference is the last, so it makes these copies too.
void SharedTable::release(Block &block, std::span<const MapEntry *const> entries) {
  auto comesBack = [](const MapEntry *entry) {
    return (entry->flags & (MapEntry::From | MapEntry::Always)) == MapEntry::From;
  };
  std::map<int64_t, int64_t> typeByCount;
  for (const MapEntry *entry : entries)
    if (holdsReference(*entry))
      typeByCount[countType(*entry)] |=
          countType(*entry) | (block.isDeletedBy(*entry) ? mapDelete : int64_t(0));

  std::vector<std::array<char, sizeof(void *)>> pointers(block.attachments.size());
  auto saved = pointers.begin();
  bool copies = std::ranges::any_of(entries, comesBack);
  if (copies)
    for (auto &attached : block.attachments)
      std::memcpy(saved++->data(), reinterpret_cast<void *>(attached.first), sizeof(void *));

  Event::Clock::time_point start = Event::Clock::now();
  for (auto [count, type] : typeByCount) {
    Items items(block.host, type, block.name);
    for (const MapEntry *entry : entries)
      if (comesBack(entry))
        forEachPart(*entry, Range::of(*entry) & block.host,
                    [&](Range part) { items.add(part, type | mapFrom); });
    call(runtime.dataEnd, std::move(items));
  }
  if (mapped(block.host.begin))
    return;

  saved = pointers.begin();
  if (copies)
    for (auto &attached : block.attachments)
      std::memcpy(reinterpret_cast<void *>(attached.first), saved++->data(), sizeof(void *));
  for (const MapEntry *entry : entries) {
    if (comesBack(entry))
      device.activity.note({.kind = Event::CopyOut,
                            .name = entry->name,
                            .bytes = bytesMoved(*entry),
                            .host = entry->begin,
                            .device = block.translate(uintptr_t(entry->begin)),
                            .start = std::exchange(start, {})});
    detach(*entry);
  }
  forget(block);
}

} // namespace ompjit::devices::omptarget
