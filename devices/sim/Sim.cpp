#include "devices/sim/Sim.h"

#include "devices/mapping/PresentTable.h"
#include "devices/mapping/Rules.h"
#include "devices/sim/Checker.h"
#include "devices/sim/Faults.h"
#include "devices/sim/StaleCopies.h"
#include "devices/support/KernelResources.h"
#include "devices/support/Settings.h"

namespace ompjit::devices::sim {
namespace {

struct SimKernel final : LoadedKernel {
  SimKernel(const Image &image, std::unique_ptr<LinkedObject> object)
      : LoadedKernel(image), object(std::move(object)) {
    maxThreads = abi::maxTeamThreads;
    // Two of the widest warps exercise everything, and each more thread costs time.
    bestThreads = 128;
  }

  std::unique_ptr<LinkedObject> object;
};

/// What all of an engine's simulated devices share.
struct Checks {
  Checks(Severity races, Severity stale)
      : staleCopies(stale, warnings),
        watchers{races, stale == Severity::Off ? nullptr : &staleCopies, warnings} {}

  Warnings warnings;
  StaleCopies staleCopies;
  const Watchers watchers;
};

/// Its stream is a lock: each operation runs to its end on the thread that asks for it.
class SimDevice final : public Device {
public:
  SimDevice(DeviceInfo info, uint64_t seed, ObjectLoader loader, std::shared_ptr<Checks> checks)
      : staleCopies(checks->watchers.staleCopies), description(std::move(info)), seed(seed),
        loader(std::move(loader)), checks(std::move(checks)), memory(description.memory) {}

  const DeviceInfo &info() const override { return description; }
  DataEnvironment &data() override { return table; }

  Result<void *> allocate(const Allocation &request) override {
    std::lock_guard lock(stream);
    Block *block = memory.allocate(request.bytes, request.skew);
    if (!block)
      return outOfMemory(request, description);
    block->name = concat(request.name, request.component);
    block->isMapped = request.original != nullptr;
    if (staleCopies && request.original)
      staleCopies->addCopy(description.name, *block, block->begin,
                           Range::of(request.original, request.bytes));
    return block->begin;
  }

  void release(void *address) override {
    std::lock_guard lock(stream);
    if (Block *block = memory.findAround(address);
        block && block->begin == address && !block->copies.empty())
      staleCopies->removeCopies(*block);
    memory.release(address);
  }

  Status copyIn(void *device, const void *host, size_t bytes) override {
    if (bytes == 0)
      return {};
    std::lock_guard lock(stream);
    OMPJIT_ASSIGN(target, findBlock(device, bytes));
    target->markWritten(device, bytes);
    std::memcpy(device, host, bytes);
    if (!target->copies.empty())
      staleCopies->noteCopyIn(*target, device, host, bytes);
    return {};
  }

  Status copyOut(void *host, const void *device, size_t bytes) override {
    if (bytes == 0)
      return {};
    std::lock_guard lock(stream);
    OMPJIT_ASSIGN(source, findBlock(device, bytes));
    source->read(device, bytes);
    std::memcpy(host, device, bytes);
    if (staleCopies)
      staleCopies->noteCopyOut(*source, device, host, bytes);
    return {};
  }

  Status copyWithin(void *to, const void *from, size_t bytes) override {
    if (bytes == 0)
      return {};
    std::lock_guard lock(stream);
    OMPJIT_ASSIGN(source, findBlock(from, bytes));
    OMPJIT_ASSIGN(target, findBlock(to, bytes));
    target->markCopied(to, *source, from, bytes,
                       source->isWritten(from, bytes) ? Block::untouched
                                                      : memory.blame(unwrittenSource(*source)));
    std::memmove(to, from, bytes);
    if (!target->copies.empty())
      staleCopies->noteCopyIn(*target, to, nullptr, bytes);
    return {};
  }

  Result<std::unique_ptr<LoadedKernel>> load(const Image &image) override {
    OMPJIT_ASSIGN(object, loader(image, checkerSymbols()));
    return std::make_unique<SimKernel>(image, std::move(object));
  }

  Status launch(const Launch &launch) override {
    OMPJIT_TRY(launch.check(description.maxThreads, description.maxTeams));
    std::lock_guard lock(stream);
    OMPJIT_ASSIGN(lease, resources.prepare(launch));
    Status outcome = runGrid(launch);
    if (outcome)
      return {};

    if (lease) {
      // What the kernel printed before its fault helps to find the cause.
      OMPJIT_ASSIGN(log, resources.takeLog());
      OMPJIT_TRY(resources.reset());
      memory.releaseHeap();
      abandonedLog = std::move(log.records);
    }
    Error &error = outcome.error();
    if (launch.location && error.location.line == 0)
      error.location = *launch.location;
    else if (launch.location && launch.location->line != 0)
      error.notes.push_back("in the target region at " + launch.location->str());
    error.notes.push_back(concat("on ", description.name, ", with OMPJIT_SIM_SEED=", seed));
    return outcome;
  }

  Status wait() override {
    std::lock_guard lock(stream);
    return {};
  }

  Result<Log> takeLog() override {
    std::lock_guard lock(stream);
    OMPJIT_ASSIGN(log, resources.takeLog());
    if (log.ending.kind != abi::Ending::None)
      memory.releaseHeap();
    if (log.records.empty())
      log.records = std::move(abandonedLog);
    abandonedLog.clear();
    return std::move(log);
  }

  StaleCopies *const staleCopies;

private:
  class Table final : public PresentTable {
  public:
    explicit Table(SimDevice &owner) : PresentTable(owner), owner(owner) {}

  private:
    Status share(Range original, void *address) override {
      // An association that ends is still in the index.
      owner.noteAssociation(original, address ? address : index.find(original)->device, address);
      return {};
    }

    SimDevice &owner;
  };

  void noteAssociation(Range original, void *address, bool begins) {
    std::lock_guard lock(stream);
    Block *block = staleCopies ? memory.find(address, original.size()) : nullptr;
    if (block && begins)
      staleCopies->addCopy(description.name, *block, static_cast<char *>(address), original);
    else if (block)
      staleCopies->removeCopies(*block, original.begin);
  }

  Result<Block *> findBlock(const void *address, size_t bytes) {
    if (Block *block = memory.find(address, bytes))
      return block;
    return makeError(ErrorKind::Fault, "a copy of ", bytes,
                     " bytes reaches outside the memory that ", description.name, " has allocated");
  }

  Status runGrid(const Launch &launch) {
    auto &kernel = static_cast<SimKernel &>(*launch.kernel);
    Activity::Scope scope(activity, launch.event());
    if (kernel.scratchPerTeam) {
      // What an earlier launch left in the scratch means nothing to this one.
      auto *slices = reinterpret_cast<abi::Scratch *>(launch.slots[abi::ScratchSlot]) + 1;
      memory.findAround(slices)->markUnwritten(slices, kernel.scratchPerTeam * launch.teams);
    }
    if (staleCopies)
      staleCopies->startLaunch(description.name);
    Grid::Shape shape{.entry = reinterpret_cast<abi::HostEntry>(kernel.object->entry),
                      .slots = launch.slots,
                      .teams = launch.teams,
                      .threads = launch.threads,
                      .warpWidth = description.target.warpWidth,
                      .teamMemory = kernel.teamMemory,
                      .seed = (seed << 32 | seed >> 32) + launches++,
                      .reachesHost = launch.reachesHost,
                      .launch = launches};
    return Grid(shape, memory, stacks, checks->watchers).run();
  }

  const DeviceInfo description;
  const uint64_t seed;
  const ObjectLoader loader;
  const std::shared_ptr<Checks> checks;

  std::recursive_mutex stream; ///< `resources` calls back while it is held.
  Memory memory;
  StackPool stacks;
  uint64_t launches = 0;
  std::string abandonedLog;

  Table table{*this};
  KernelResources resources{*this};
};

/// Every thread is a fiber, so grids stay small. Small programs still get every form of a loop, and
/// teams of more than one warp.
GridPolicy smallGrids(unsigned warpWidth) {
  return {.launchBound = 256,
          .loopTeam = 2 * warpWidth,
          .genericTeam = 2 * warpWidth,
          .threadsPerUnit = abi::maxTeamThreads,
          .teamsPerUnit = 1,
          .mostNoLoopTeams = 32,
          .alwaysTiledFrom = 4,
          .longLoop = 1 << 10};
}

} // namespace

Result<std::vector<std::unique_ptr<Device>>> openDevices(const ObjectLoader &loader) {
  OMPJIT_ASSIGN(count, readSetting("OMPJIT_SIM_DEVICES", 1, 1, 64));
  OMPJIT_ASSIGN(seed, readSetting("OMPJIT_SIM_SEED", 1, 0, UINT64_MAX));
  OMPJIT_ASSIGN(capacity,
                readSetting("OMPJIT_SIM_MEMORY", uint64_t(4) << 30, 1, uint64_t(1) << 40));
  OMPJIT_ASSIGN(warpWidth, readSetting("OMPJIT_SIM_WARP", 32, 32, 64));
  if (warpWidth % 32 != 0)
    return makeError(ErrorKind::Input, "OMPJIT_SIM_WARP is '", warpWidth,
                     "', but must be 32 or 64");

  OMPJIT_ASSIGN(races, readSeverity("OMPJIT_SIM_RACES", Severity::Error));
  OMPJIT_ASSIGN(stale, readSeverity("OMPJIT_SIM_STALE", Severity::Warning));

  auto checks = std::make_shared<Checks>(races, stale);
  std::vector<std::unique_ptr<Device>> devices;
  for (uint64_t number = 0; number < count; ++number) {
    DeviceInfo info{.name = concat("sim:", number),
                    .model = concat("Simulated GPU, warps of ", warpWidth),
                    .target = {.kind = TargetKind::Sim, .warpWidth = unsigned(warpWidth)},
                    .ownsMemory = true,
                    .reachesHostMemory = true,
                    .computeUnits = 4,
                    .maxThreads = abi::maxTeamThreads,
                    .maxTeams = INT32_MAX,
                    .memory = capacity,
                    .grid = smallGrids(warpWidth)};
    devices.push_back(std::make_unique<SimDevice>(std::move(info), seed, loader, checks));
  }
  return devices;
}

StaleCopies *staleCopiesOf(Device &device) {
  return device.info().target.kind == TargetKind::Sim ? static_cast<SimDevice &>(device).staleCopies
                                                      : nullptr;
}

} // namespace ompjit::devices::sim
