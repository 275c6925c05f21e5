#include "engine/offload/Mapping.h"

#include "devices/mapping/Rules.h"

#include <set>

namespace ompjit::engine {
namespace {

using devices::MapEntry;

constexpr uint32_t motion = Map::To | Map::From;

/// The map type of a mapper's item, given that of the clause that calls on the mapper.
uint32_t decay(uint32_t inner, uint32_t outer, bool isUpdate) {
  uint32_t kept = outer & (Map::Delete | Map::Hold | Map::Implicit | Map::Original);
  if (inner & Map::IsDescriptor)
    return isUpdate && !(outer & Map::To) ? kept : inner | kept;
  return (inner & outer & motion) | ((inner | outer) & (Map::Always | Map::Present)) | kept;
}

/// Whether the kernel may reach some of `map` through another of the site's maps.
bool isAliased(const Map &map, const Section &section, const Site &site, const uint64_t *values) {
  Section other;
  return std::ranges::any_of(site.maps, [&](const Map &candidate) {
    if (&candidate == &map || candidate.use == Map::Unused || candidate.use == Map::Private)
      return false;
    findSection(candidate, values, Extent::Mapped, other);
    // An array that is mapped with no length still leads into what is there.
    devices::Range reach = devices::Range::of(other.begin, std::max<uint64_t>(other.size, 1));
    return !(devices::Range::of(section.begin, section.size) & reach).empty();
  });
}

} // namespace

Mapping::Mapping(const Site &site, const uint64_t *values, std::span<const Site> sites)
    : sites(sites), kind(site.kind) {
  spread(site, values, nullptr);
  if (!pending.empty())
    applyMappers();
  // Only `enter data` leaves an implied reference that a later clause can take over.
  if (kind != Site::Enter && allFlags & (Map::Implied | Map::Component))
    for (MapEntry &entry : list)
      entry.flags &= ~(Map::Implied | Map::Component);
  // Only now do the strides stay where they are.
  if (const devices::Stride *next = strides.data(); !strides.empty())
    for (MapEntry &entry : list) {
      entry.strides = {next, entry.strides.size()};
      next += entry.strides.size();
    }
}

void Mapping::spread(const Site &site, const uint64_t *values, const Pending *outer) {
  Section section;
  llvm::SmallVector<size_t, 32> firstEntries;
  for (const Map &map : site.maps) {
    firstEntries.push_back(list.size());
    findSection(map, values, Extent::Mapped, section);
    if (map.partialMembers)
      narrowToMembers(section, firstEntries.end()[-1 - int64_t{map.partialMembers}]);
    bool aliased = map.flagsIfAliased && isAliased(map, section, site, values);
    bool hasEntry = aliased || (map.use != Map::Private && map.use != Map::Unused);
    if (outer && map.attach &&
        namedComponents.contains(reinterpret_cast<void **>(map.address.address(values))))
      hasEntry = false;
    if (!outer)
      places.push_back({section.base, section.begin, section.size,
                        hasEntry ? static_cast<int>(list.size()) : -1});
    if (!hasEntry)
      continue;

    MapEntry &entry = list.emplace_back();
    entry.begin = section.begin;
    bool isImplied = outer && map.name.starts_with(Map::anyPath);
    entry.name = isImplied || (outer && map.name.empty()) ? outer->name : map.name.c_str();
    if (isImplied)
      entry.component = map.name.c_str() + (outer->isComponent ? 0 : Map::anyPath.size());
    if (map.attach)
      entry.pointer = reinterpret_cast<void **>(map.address.address(values));
    if (map.use == Map::Lookup) {
      entry.flags = (outer ? outer->flags : map.flags) & Map::Original;
      continue;
    }
    entry.size = section.size;
    entry.flags = map.use == Map::Global ? Map::IfPresent | Map::Implicit
                  : outer                ? decay(map.flags, outer->flags, kind == Site::Update)
                  : aliased              ? map.flagsIfAliased
                                         : map.flags;
    if (outer && site.copiesWhole)
      entry.flags |= Map::Implied;
    if (entry.flags & Map::SetOnDevice && !*reinterpret_cast<void **>(section.begin))
      entry.flags &= ~(Map::To | Map::Always);
    allFlags |= entry.flags;
    if (map.use == Map::Accumulator)
      entry.flags |= Map::IfPresent;
    if (!section.strides.empty()) {
      strides.append(section.strides);
      entry.strides = std::span(strides).last(section.strides.size());
      entry.run = section.run;
    }
    if (map.mapper && section.size && section.size != UINT64_MAX) {
      pending.push_back({*map.mapper,
                         reinterpret_cast<SiteFunction>(map.mapperFunction.get(values)),
                         entry.flags, entry.name, section, isImplied});
      if (!sites[*map.mapper].copiesWhole)
        entry.flags &= ~motion;
    }
  }
}

/// A partly mapped record takes the span of those members that lie in it, and not behind pointers.
void Mapping::narrowToMembers(Section &section, size_t firstEntry) const {
  uintptr_t start = uintptr_t(section.begin), low = UINTPTR_MAX, high = 0;
  for (const MapEntry &member : std::span(list).subspan(firstEntry))
    if (member.size && uintptr_t(member.begin) - start < section.size) {
      low = std::min(low, uintptr_t(member.begin));
      high = std::max(high, uintptr_t(member.begin) + member.size);
    }
  section.strides.clear();
  section.size = high ? high - low : 0;
  if (high)
    section.begin = reinterpret_cast<char *>(low);
}

void Mapping::applyMappers() {
  for (const MapEntry &entry : list)
    if (entry.pointer && entry.flags & Map::Component)
      namedComponents.insert(entry.pointer);
  // Pointers may lead in circles.
  std::set<std::tuple<char *, uint64_t, uint32_t, uint32_t>> seen;
  std::vector<uint64_t> values;
  while (!pending.empty()) {
    Pending array = std::move(pending.back());
    pending.pop_back();
    const Section &section = array.section;
    const Site &mapper = sites[array.mapper];
    if (mapper.maps.empty() ||
        !seen.emplace(section.begin, section.size, array.mapper, array.flags).second)
      continue;
    values.resize(mapper.valueCount);
    (void)devices::forEachRun(section.begin, section.strides, [&](char *run) {
      for (uint64_t offset = 0; offset < section.run; offset += section.elementSize) {
        array.function(values.data(), run + offset);
        spread(mapper, values.data(), &array);
      }
      return Status();
    });
  }
}

Status Mapping::enterKernel(devices::Device &device) {
  OMPJIT_TRY(allFlags & Map::Original ? enterOriginals(device) : device.data().enter(entries()));
  if (allFlags & Map::Allocatable && device.info().target.kind == TargetKind::Sim)
    allocations.emplace(device, entries());
  return {};
}

Status Mapping::exitKernel(devices::Device &device) {
  if (allocations)
    OMPJIT_TRY(allocations->verify());
  exitOriginals();
  return device.data().exit(entries());
}

/// The originals get a table of their own, and leave entries in `list` that only look them up.
Status Mapping::enterOriginals(devices::Device &device) {
  for (MapEntry &entry : list)
    if (entry.flags & Map::Original) {
      originals.push_back(entry);
      entry = {.begin = entry.begin, .flags = Map::Original, .name = entry.name};
    }
  OMPJIT_TRY(device.data().enter(entries()));

  auto table = std::make_unique<devices::PresentTable>(device);
  // What they merely point to, such as the table of a type, is the device's own.
  for (const MapEntry &entry : originals)
    if (void *address = entry.flags == Map::Original && !entry.size && entry.pointer
                            ? device.data().find(entry.begin)
                            : nullptr)
      (void)table->associate(entry.begin, address, 1, entry.name);
  if (Status status = table->enter(originals); !status) {
    abandon(device);
    return status;
  }
  originalsTable = std::move(table);
  auto next = originals.begin();
  for (MapEntry &entry : list)
    if (entry.flags & Map::Original)
      entry.device = next++->device;
  return {};
}

void Mapping::exitOriginals() {
  // Nothing is copied back, so nothing can fail.
  if (auto table = std::exchange(originalsTable, nullptr))
    (void)table->exit(originals);
}

void Mapping::abandon(devices::Device &device) {
  exitOriginals();
  for (MapEntry &entry : list)
    entry.flags &= ~(Map::From | Map::Present);
  // The error that led here is the one to report.
  (void)device.data().exit(entries());
}

} // namespace ompjit::engine
