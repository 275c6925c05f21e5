#include "tests/mock/amdgpu/Wave.h"

#include "tests/mock/amdgpu/Workgroup.h"

namespace ompjit::mock::amdgpu {
namespace {

Row garbageRow() {
  Row row;
  row.fill(uint32_t(garbageWord));
  return row;
}

Mask firstLanes(uint64_t count) { return count < waveLanes ? (Mask(1) << count) - 1 : ~Mask(0); }

} // namespace

Wave::Wave(Workgroup &workgroup, unsigned number)
    : workgroup(workgroup), launch(workgroup.launch), program(workgroup.dispatch.program),
      firstThread(number * waveLanes), launched(firstLanes(launch.team.count() - firstThread)),
      vectorCount(workgroup.dispatch.vectorCount),
      accumulatorCount(workgroup.dispatch.accumulatorCount),
      scratchAddress(workgroup.dispatch.scratchAddress(number)) {}

void Wave::start() {
  scalars.fill(uint32_t(garbageWord));
  setPair(scc, 0);
  setPair(exec, launched);
  registers.assign(vectorCount + accumulatorCount, garbageRow());
  scratch.clear();
  polls = {};
  trapStatus = 0;
  hasStoresInFlight = false;
  state = Team::State::Runnable;
  workgroup.dispatch.initialise(*this);
}

bool Wave::run(int budget) {
  const Instruction *current = nullptr;
  uint64_t executed = 0;
  hasSpun = false;
  try {
    for (remaining = budget; remaining > 0; --remaining, ++executed) {
      current = next++;
      if (current->vectors > vectorCount || current->accumulators > accumulatorCount)
        fail(illegalInstruction, "a register beyond the ", vectorCount, " vector registers and ",
             accumulatorCount, " accumulators of the kernel's descriptor");
      current->run(*this, *current);
    }
  } catch (Error &error) {
    error.text += describe(*current);
    throw;
  }
  launch.counts.instructions += executed;
  return !hasSpun;
}

std::string Wave::describe(const Instruction &instruction) const {
  return concat("\n  at ", program.describe(instruction.access.site), "\n  in wave ",
                firstThread / waveLanes, " of ", launch.describe(workgroup.number), ", with EXEC ",
                hex(active()));
}

void Wave::growScratch(uint64_t offset, unsigned bytes) {
  uint32_t limit = workgroup.dispatch.scratchBytes;
  if (offset + bytes > limit)
    fail(illegalAddress, "stack overflow: an access of ", bytes, " bytes at ", hex(offset),
         " of scratch, with ", limit, " for each thread");
  scratch.resize(alignUp(offset + bytes, 4) / 4, garbageRow());
}

void Wave::acquire(Scope scope) {
  if (launch.races)
    launch.races->acquire(workgroup.number, firstThread, launched, scope);
}

void Wave::release(Scope scope) {
  if (launch.races)
    launch.races->release(workgroup.number, firstThread, launched, scope);
}

void merge(Row &to, const Row &from, Mask mask) {
  if (mask == ~Mask(0)) {
    to = from;
    return;
  }
  if (std::has_single_bit(mask)) {
    to[std::countr_zero(mask)] = from[std::countr_zero(mask)];
    return;
  }
  for (unsigned first = 0; mask; first += 32, mask >>= 32)
    forFirstLanes(32, [&, bits = uint32_t(mask)](unsigned lane) {
      uint32_t chosen = -(bits >> lane & 1);
      to[first + size_t(lane)] ^= (to[first + size_t(lane)] ^ from[first + size_t(lane)]) & chosen;
    });
}

} // namespace ompjit::mock::amdgpu
