#include "tests/devices/Kernels.h"

#include <atomic>
#include <cstring>

using namespace ompjit::abi;

namespace {

template <typename T>
T *address(const uint64_t *slots, unsigned own) {
  return reinterpret_cast<T *>(slots[headerSlots + own]);
}

/// (values, count, amount): adds the amount to each value, in a grid stride.
void add(const ThreadPlace *place, const uint64_t *slots) {
  for (uint64_t i = place->team * place->threads + place->thread; i < slots[headerSlots + 1];
       i += place->teams * place->threads)
    address<int>(slots, 0)[i] += int(slots[headerSlots + 2]);
}

/// (result, count, ...): sums that many more slots.
void sumSlots(const ThreadPlace *, const uint64_t *slots) {
  for (uint64_t i = 0; i < slots[headerSlots + 1]; ++i)
    *address<uint64_t>(slots, 0) += slots[headerSlots + 2 + i];
}

/// (result): each team leaves its number in its scratch, and the last to arrive sums them.
void sumTeams(const ThreadPlace *place, const uint64_t *slots) {
  auto *scratch = reinterpret_cast<Scratch *>(slots[ScratchSlot]);
  auto *parts = reinterpret_cast<uint64_t *>(scratch + 1);
  parts[place->team] = place->team;
  if (++std::atomic_ref(scratch->arrived) != place->teams)
    return;
  scratch->arrived = 0;
  for (uint32_t team = 0; team < place->teams; ++team)
    *address<uint64_t>(slots, 0) += parts[team];
}

/// (errors, sizes): passes values round each team through its memory, and notes the team's size.
void relay(const ThreadPlace *place, const uint64_t *slots) {
  auto *cells = reinterpret_cast<uint32_t *>(place->teamMemory);
  uint32_t neighbour = (place->thread + 1) % place->threads;
  for (uint32_t round = 0; round < 20; ++round) {
    if (round)
      place->barrier(place);
    cells[place->thread] = place->team + round * place->thread;
    place->barrier(place);
    if (cells[neighbour] != place->team + round * neighbour || uintptr_t(cells) % 64)
      ++std::atomic_ref(*address<int>(slots, 0));
  }
  if (place->thread == 0)
    address<int>(slots, 1)[place->team] = int(place->threads);
}

/// (stop, heap size): logs "hello", takes a little of the heap, and notes how much is left.
void greet(const ThreadPlace *, const uint64_t *slots) {
  auto &state = *reinterpret_cast<DeviceState *>(slots[StateSlot]);
  std::memcpy(state.log + state.logUsed, "hello", 5);
  state.logUsed += 5;
  state.heapUsed += 16;
  state.stopped = slots[headerSlots];
  *address<uint64_t>(slots, 1) = state.heapSize - state.heapUsed;
}

} // namespace

#define KERNELS(X) X(add) X(sumSlots) X(sumTeams) X(relay) X(greet)

#define EXPORT(name)                                                                               \
  extern "C" [[gnu::visibility("default")]] void name##Kernel(                                     \
      void *, void (*runGrid)(void *, HostEntry), void *argument) {                                \
    runGrid(argument, name);                                                                       \
  }
KERNELS(EXPORT)

HostEntry ompjit::test::findKernel(std::string_view wanted) {
#define MATCH(name)                                                                                \
  if (wanted == #name "Kernel")                                                                    \
    return name;
  KERNELS(MATCH)
  return nullptr;
}
