#include "engine/offload/Variants.h"

#include "support/Try.h"

#include <algorithm>

namespace ompjit::engine {
namespace {

constexpr unsigned mostClasses = 8, mostPinnedClasses = 64, mostExactVariants = 8;

bool holds(std::span<const Constant> constants, const uint64_t *slots) {
  uint64_t difference = 0;
  for (const Constant &constant : constants)
    difference |= slots[constant.slot] ^ constant.value;
  return !difference;
}

void appendItem(std::string &list, const std::string &item) {
  list += (list.ends_with(": ") ? "" : ", ") + item;
}

} // namespace

struct Variants::Class {
  bool matches(const uint64_t *slots, const Grid &grid, bool disjoint) const {
    if (variant.maxThreads != grid.maxThreads || variant.inOrder != grid.inOrder ||
        variant.knownThreads != grid.knownThreads || variant.oneTeam != grid.oneTeam ||
        variant.defaultThreads != grid.defaultThreads)
      return false;
    return isCatchAll || (variant.narrow == grid.narrow && variant.anyLeague == grid.anyLeague &&
                          variant.ownMemory == grid.ownMemory && variant.shape == grid.shape &&
                          variant.disjoint == disjoint && holds(usual, slots) &&
                          std::ranges::none_of(unusual, [&](const Constant &constant) {
                            return slots[constant.slot] == constant.value;
                          }));
  }

  Variant variant;
  std::vector<Constant> usual, unusual; ///< What slots must equal, and what they must not.
  bool isCatchAll = false;
  Class *older = nullptr;

  std::atomic<CompiledVariant *> newest = nullptr; ///< The oldest has no constants of its own.
  std::atomic<size_t> candidates = 0;              ///< For constants; 0 once none are sought.
  std::mutex watching;
  Watch watch;
  Watch eager; ///< Proposes variants long before they pay for a compilation, to look in the cache.
  unsigned lookups = 0;
};

Variants::Variants(const Kernel &kernel, const Site &site, DeviceSlot &device,
                   const RuntimeOptions &options, std::vector<Specialisation> choices)
    : kernel(kernel), site(site), device(device), options(options), choices(std::move(choices)) {}

Variants::~Variants() = default;

Variants::Class *Variants::findClass(const uint64_t *slots, const Grid &grid, bool disjoint) const {
  Class *catchAll = nullptr;
  for (Class *group = newest.load(std::memory_order_acquire); group; group = group->older)
    if (group->matches(slots, grid, disjoint)) {
      if (!group->isCatchAll)
        return group;
      catchAll = group;
    }
  return catchAll;
}

Result<CompiledVariant *> Variants::find(const uint64_t *slots, const Grid &grid, bool disjoint) {
  Class *group = findClass(slots, grid, disjoint);
  if (!group) {
    OMPJIT_ASSIGN(added, addClass(slots, grid, disjoint));
    group = added;
  }
  CompiledVariant *best = nullptr;
  for (CompiledVariant *variant = group->newest.load(std::memory_order_acquire); variant;
       variant = variant->older)
    if ((!best || variant->constants.size() > best->constants.size()) &&
        holds(variant->constants, slots))
      best = variant;
  if (best->constants.size() < group->candidates.load(std::memory_order_relaxed))
    return refine(*group, best, slots, grid);
  return best;
}

Result<Variants::Class *> Variants::addClass(const uint64_t *slots, const Grid &grid,
                                             bool disjoint) {
  std::lock_guard lock(mutex);
  if (Class *group = findClass(slots, grid, disjoint))
    return group;

  auto group = std::make_unique<Class>();
  Variant &variant = group->variant;
  variant = {.maxThreads = grid.maxThreads,
             .inOrder = grid.inOrder,
             .knownThreads = grid.knownThreads,
             .oneTeam = grid.oneTeam,
             .defaultThreads = grid.defaultThreads,
             .tuning = options.tuning.forced};
  bool hasPins = std::ranges::count(choices, Specialisation::Pinned) > 0;
  group->isCatchAll = classCount >= (hasPins ? mostPinnedClasses : mostClasses);
  std::string reason = classCount == 0 ? "first launch: " : "other arguments: ";
  if (group->isCatchAll) {
    reason = concat("more than ", classCount, " kinds of arguments: assumes nothing");
  } else {
    variant.narrow = grid.narrow;
    variant.anyLeague = grid.anyLeague;
    variant.shape = grid.shape;
    variant.disjoint = disjoint;
    variant.ownMemory = grid.ownMemory;
    variant.slots.resize(kernel.slots.size());
    appendItem(reason, disjoint ? "no overlap" : "arrays may overlap");
    if (grid.ownMemory)
      appendItem(reason, "the device's own memory");
    if (!grid.narrow)
      appendItem(reason, grid.boundsDiffer ? "the device's loop bounds" : "64-bit range");
    if (grid.anyLeague)
      appendItem(reason, grid.shape.manyWaves ? "a long loop" : "a thread for each iteration");
    if (grid.shape.manyWaves && !grid.shape.alignedSlots)
      appendItem(reason, "any alignment");
    if (grid.shape.roundLoops)
      appendItem(reason, "room for tiles");
    if (grid.inOrder)
      appendItem(reason, "in order");
    else if (grid.knownThreads)
      appendItem(reason, "a known number of threads");
    for (uint32_t index = 0; index < kernel.slots.size(); ++index) {
      const Slot &slot = kernel.slots[index];
      bool isPinned = choices[index] == Specialisation::Pinned;
      if (slot.role == SlotRole::Address ||
          (choices[index] == Specialisation::Exempt && slot.role != SlotRole::Type))
        continue;
      if (isPinned || slot.role == SlotRole::Type ||
          (slot.role == SlotRole::Class && slots[index] == slot.usual)) {
        group->usual.push_back({index, slots[index]});
        variant.slots[index] = slots[index];
        if (isPinned && slot.role != SlotRole::Type)
          appendItem(reason, slot.name + " pinned");
        continue;
      }
      if (slot.role == SlotRole::Class) {
        group->unusual.push_back({index, slot.usual});
        appendItem(reason, "any " + slot.name);
      }
      if (slot.role != SlotRole::Data && options.specialise)
        group->watch.add(index, site.parameters[index].isShape);
    }
  }

  OMPJIT_ASSIGN(compiled, build(variant, std::move(reason)));
  group->newest = compiled;
  group->candidates = group->watch.size();
  group->eager = group->watch;
  group->older = newest;
  ++classCount;
  newest.store(classes.emplace_back(std::move(group)).get(), std::memory_order_release);
  return classes.back().get();
}

/// How often the same values must recur before a variant for them is likely to pay.
uint64_t Variants::repeatsThatPay(const CompiledVariant &variant, const Grid &grid) const {
  constexpr uint64_t hot = 16, veryHot = 100'000;
  // A GPU's kernels cannot be timed without waiting for them, so the size of the loop must do.
  if (device.info->target.kind != TargetKind::Cpu) {
    constexpr uint64_t manyTeams = 1
                                   << 10; // In the other modes, an iteration may be a team's work.
    uint64_t large = kernel.mode == KernelMode::Spmd ? device.info->grid.longLoop : manyTeams;
    return grid.iterations >= large ? hot : veryHot;
  }
  constexpr double shortest = 0.4e-6;
  double seconds = variant.threading.seconds(grid.iterations);
  if (seconds < shortest)
    return veryHot;
  return std::clamp(static_cast<uint64_t>(variant.compileSeconds / seconds), uint64_t{1}, hot);
}

CompiledVariant *Variants::refine(Class &group, CompiledVariant *current, const uint64_t *slots,
                                  const Grid &grid) {
  std::unique_lock watching(group.watching, std::try_to_lock);
  if (!watching)
    return current;
  std::vector<Constant> constants =
      group.watch.observe(slots, repeatsThatPay(*current, grid), current->constants);
  bool onlyIfCached = constants.empty();
  if (onlyIfCached && options.findCached && group.lookups < mostExactVariants)
    constants = group.eager.observe(slots, 2, current->constants);
  if (constants.empty())
    return current;

  Variant variant = group.variant;
  std::string reason = "values that stayed the same: ";
  for (auto [slot, value] : constants) {
    variant.slots[slot] = value;
    appendItem(reason, concat(kernel.slots[slot].name, " = ", static_cast<int64_t>(value)));
  }
  std::optional<Image> image;
  if (onlyIfCached) {
    ++group.lookups;
    image = options.findCached(kernel, device.info->target, variant);
    if (!image)
      return current;
  }

  std::lock_guard lock(mutex);
  // The variant at hand is right for these values too, so a failure here loses only speed.
  Result<CompiledVariant *> exact = exactCount < mostExactVariants
                                        ? build(variant, std::move(reason), std::move(image))
                                        : Error();
  if (!exact) {
    group.candidates = 0;
    return current;
  }
  ++exactCount;
  (*exact)->constants = std::move(constants);
  (*exact)->older = group.newest;
  group.newest.store(*exact, std::memory_order_release);
  return *exact;
}

Result<CompiledVariant *> Variants::build(const Variant &variant, std::string reason,
                                          std::optional<Image> cached) {
  auto start = std::chrono::steady_clock::now();
  OMPJIT_ASSIGN(image, cached ? std::move(*cached)
                              : options.compile(kernel, device.info->target, variant));
  OMPJIT_ASSIGN(loaded, device.device->load(image));
  CompiledVariant &compiled = *variants.emplace_back(std::make_unique<CompiledVariant>());
  compiled.kernel = std::move(loaded);
  compiled.callsHost = image.callsHost;
  compiled.tuning = image.tuning;
  compiled.reason = std::move(reason);
  compiled.compileSeconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return &compiled;
}

void Variants::setChoices(std::vector<Specialisation> newChoices) {
  std::lock_guard lock(mutex);
  choices = std::move(newChoices);
  newest = nullptr;
  classCount = exactCount = 0;
}

uint64_t Variants::launches() const {
  std::lock_guard lock(mutex);
  uint64_t total = 0;
  for (const auto &variant : variants)
    total += variant->launches;
  return total;
}

KernelReport Variants::describe() const {
  constexpr const char *modes[] = {"serial", "parallel", "teams", "generic", "spmd"};
  KernelReport report{kernel.name, device.info->name, modes[static_cast<int>(kernel.mode)],
                      kernel.location};
  std::lock_guard lock(mutex);
  for (const auto &variant : variants)
    report.variants.push_back({.reason = variant->reason,
                               .launches = variant->launches,
                               .seconds = static_cast<double>(variant->nanoseconds) * 1e-9,
                               .compileSeconds = variant->compileSeconds,
                               .teams = variant->teams,
                               .threads = variant->threads,
                               .registers = variant->kernel->registers,
                               .teamMemory = variant->kernel->teamMemory,
                               .lanes = variant->kernel->lanes,
                               .tuning = engine::describe(variant->tuning)});
  return report;
}

} // namespace ompjit::engine
