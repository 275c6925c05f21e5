#include "devices/cpu/Grid.h"

#include "devices/support/Settings.h"
#include "devices/support/SignalStack.h"

#include <algorithm>
#include <cpuid.h>
#include <cstring>
#include <immintrin.h>
#include <sched.h>
#include <unistd.h>

// libomp's interface for compilers, which has no installed header.
extern "C" {
struct KmpLocation {
  int32_t reserved1, flags, reserved2, reserved3;
  const char *source;
};
int32_t __kmpc_global_thread_num(const KmpLocation *);
void __kmpc_push_num_threads(const KmpLocation *, int32_t globalThread, int32_t count);
void __kmpc_fork_call(const KmpLocation *, int32_t arguments, void *task, ...);
int32_t __kmpc_bound_num_threads(const KmpLocation *);
int omp_get_max_threads();
}

namespace ompjit::devices::cpu {
namespace {

constexpr KmpLocation nowhere{.flags = 2, .source = ";ompjit;kernel;0;0;;"};
constexpr uint64_t cacheLine = 64;

struct alignas(cacheLine) Barrier {
  std::atomic<uint32_t> arrived = 0;
  std::atomic<uint32_t> round = 0;
};

/// One launch. Workers form groups, and each group runs a block of teams, one after another, or
/// else those that it is dealt.
struct alignas(cacheLine) Job {
  abi::HostEntry entry;
  const uint64_t *slots;
  uint32_t teams, threads;
  uint32_t groups;
  uint32_t spins;               ///< Before a waiting thread yields its processor.
  char *groupMemory;            ///< For each group a `Barrier`, then its team memory.
  uint64_t groupSize;           ///< In bytes.
  std::atomic<uint32_t> *dealt; ///< If set, it counts the teams that threads have come back for.
};

struct Place : abi::ThreadPlace {
  Barrier *meeting;
  uint32_t spins;
  mutable uint32_t pauses = 0;
};

void pauseThread(const abi::ThreadPlace *base) {
  const auto &place = *static_cast<const Place *>(base);
  if (++place.pauses > place.spins) {
    place.pauses -= std::min(place.pauses, 64U);
    sched_yield();
  } else {
    _mm_pause();
  }
}

void barrier(const abi::ThreadPlace *base) {
  const auto &place = *static_cast<const Place *>(base);
  if (place.threads == 1)
    return;
  Barrier &meeting = *place.meeting;
  uint32_t round = meeting.round.load(std::memory_order_relaxed);
  if (meeting.arrived.fetch_add(1, std::memory_order_acq_rel) + 1 == place.threads) {
    meeting.arrived.store(0, std::memory_order_relaxed);
    meeting.round.store(round + 1, std::memory_order_release);
    return;
  }
  place.pauses = 0;
  while (meeting.round.load(std::memory_order_acquire) == round)
    pauseThread(base);
}

void work(const Job &job, uint32_t worker, uint32_t workers) {
  uint32_t threads = std::min(job.threads, workers);
  uint32_t groups = std::min(job.groups, workers / threads), group = worker / threads;
  if (group >= groups)
    return;
  char *memory = job.groupMemory ? job.groupMemory + group * job.groupSize : nullptr;
  Place place{{.teams = job.teams,
               .thread = worker % threads,
               .threads = threads,
               .teamMemory = memory ? memory + sizeof(Barrier) : nullptr,
               .barrier = barrier,
               .pause = pauseThread},
              reinterpret_cast<Barrier *>(memory),
              job.spins};

  if (job.dealt) {
    for (place.team = group; place.team < job.teams;
         place.team = groups + job.dealt->fetch_add(1, std::memory_order_relaxed))
      job.entry(&place, job.slots);
    return;
  }
  uint32_t first = group, end = group + 1;
  if (groups != job.teams) {
    first = uint64_t(job.teams) * group / groups;
    end = uint64_t(job.teams) * (group + 1) / groups;
  }
  for (place.team = first; place.team < end; ++place.team) {
    if (place.team != first)
      barrier(&place); // The last team must be done with the team memory.
    job.entry(&place, job.slots);
  }
}

void forked(int32_t * /*globalThread*/, int32_t *worker, void *job) {
  ensureSignalStack();
  work(*static_cast<const Job *>(job), *worker, __kmpc_bound_num_threads(&nowhere));
}

void run(const Job &job) {
  uint32_t workers = job.groups * job.threads;
  if (workers == 1)
    return work(job, 0, 1);
  __kmpc_push_num_threads(&nowhere, __kmpc_global_thread_num(&nowhere), workers);
  __kmpc_fork_call(&nowhere, 1, reinterpret_cast<void *>(forked), &job);
}

/// Memory that a launching thread keeps from one launch to the next.
struct Arena {
  struct Free {
    void operator()(char *memory) const { std::free(memory); }
  };
  std::unique_ptr<char, Free> memory;
  uint64_t size = 0;
};

uint64_t wholeLines(uint64_t bytes) { return (bytes + cacheLine - 1) & -cacheLine; }

Status runWithMemory(Job &job, const Launch &launch) {
  constexpr uint64_t mostKept = 256 << 20, mostPerTeam = uint64_t(1) << 46;
  const LoadedKernel &kernel = *launch.kernel;
  auto tooMuch = [&] {
    return makeError(ErrorKind::OutOfMemory, "the host has no room for the memory of ", job.teams,
                     " teams");
  };
  if (kernel.teamMemory > mostPerTeam || kernel.scratchPerTeam > mostPerTeam / job.teams)
    return tooMuch();
  job.groupSize = sizeof(Barrier) + wholeLines(kernel.teamMemory);
  uint64_t scratchOffset = job.groupSize * job.groups;
  uint64_t size =
      scratchOffset + sizeof(abi::Scratch) + wholeLines(kernel.scratchPerTeam * job.teams);

  // Taken for the launch, since a kernel may call host code that launches another.
  thread_local Arena kept;
  Arena arena = std::exchange(kept, {});
  if (arena.size < size) {
    arena = {};
    arena.memory.reset(static_cast<char *>(std::aligned_alloc(cacheLine, size)));
    if (!arena.memory)
      return tooMuch();
    arena.size = size;
  }

  job.groupMemory = arena.memory.get();
  if (job.threads > 1)
    for (uint32_t group = 0; group < job.groups; ++group)
      new (job.groupMemory + group * job.groupSize) Barrier;
  if (kernel.scratchPerTeam)
    launch.slots[abi::ScratchSlot] = uint64_t(new (job.groupMemory + scratchOffset) abi::Scratch{});
  run(job);
  if (arena.size <= mostKept)
    kept = std::move(arena);
  return {};
}

unsigned countProcessors() {
  cpu_set_t sets[8]; // Room for 8192 processors.
  return sched_getaffinity(0, sizeof sets, sets) == 0 ? CPU_COUNT_S(sizeof sets, sets) : 1;
}

/// The first of a variable's list of numbers, or 0.
uint64_t firstNumber(const char *name) {
  const char *value = std::getenv(name);
  std::string_view text = value ? value : "";
  return parseNumber(text.substr(0, text.find(','))).value_or(0);
}

unsigned countWorkers() {
  uint64_t count = firstNumber("OMP_NUM_THREADS");
  // With these, libomp may already have bound this thread to one processor.
  for (const char *name :
       {"OMP_NUM_THREADS", "OMP_PLACES", "OMP_PROC_BIND", "KMP_AFFINITY", "KMP_HW_SUBSET"})
    if (!count && std::getenv(name))
      count = omp_get_max_threads();
  if (!count)
    count = countProcessors();
  if (uint64_t limit = firstNumber("OMP_THREAD_LIMIT"))
    count = std::min(count, limit);
  return std::min<uint64_t>(count, 1 << 14);
}

std::string processorName() {
  uint32_t text[13] = {};
  for (uint32_t part = 0; part < 3; ++part)
    __get_cpuid(0x80000002 + part, &text[4 * part], &text[4 * part + 1], &text[4 * part + 2],
                &text[4 * part + 3]);
  std::string name(reinterpret_cast<char *>(text));
  name.erase(name.find_last_not_of(' ') + 1);
  return name.erase(0, name.find_first_not_of(' '));
}

} // namespace

DeviceInfo describeHost() {
  return {.name = "cpu",
          .model = processorName(),
          .reachesHostMemory = true,
          .computeUnits = countWorkers(),
          .maxThreads = maxTeamThreads,
          .maxTeams = INT32_MAX,
          .memory = uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
          .grid = {.hostThreads = true, .longLoop = 1 << 16}};
}

Status runGrid(abi::HostEntry entry, const Launch &launch, unsigned workers) {
  const LoadedKernel &kernel = *launch.kernel;
  OMPJIT_TRY(launch.check(maxTeamThreads, INT32_MAX));
  Job job{entry, launch.slots.data(), launch.teams, /*threads=*/1, /*groups=*/1};
  if (!launch.onCaller) {
    // libomp would give no more either, but it would print a warning.
    static const uint64_t limit = firstNumber("OMP_THREAD_LIMIT");
    job.threads = limit ? std::min<uint64_t>(launch.threads, limit) : launch.threads;
    job.groups = std::clamp(workers / job.threads, 1U, job.teams);
    // Spinning only delays threads that have no processor of their own.
    static const unsigned processors = countProcessors();
    job.spins = job.threads * job.groups <= processors ? 2000 : 0;
  }
  alignas(cacheLine) std::atomic<uint32_t> dealt = 0;
  if (launch.dealsTeams && job.threads == 1)
    job.dealt = &dealt;
  static abi::DeviceState state = {}; // Only its locks are used.
  if (kernel.usesState)
    launch.slots[abi::StateSlot] = uint64_t(&state);
  if (job.threads > 1 || kernel.teamMemory || kernel.scratchPerTeam)
    return runWithMemory(job, launch);
  run(job);
  return {};
}

} // namespace ompjit::devices::cpu
