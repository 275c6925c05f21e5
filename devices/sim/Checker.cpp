#include "devices/sim/Checker.h"

#include "devices/sim/Faults.h"
#include "devices/sim/Sharing.h"
#include "support/Try.h"

namespace ompjit::devices::sim {
namespace {

using abi::sim::Global;
using abi::sim::LoopPoint;
using abi::sim::Origin;

bool within(const void *address, uint64_t bytes, const void *begin, uint64_t size) {
  uint64_t offset = uintptr_t(address) - uintptr_t(begin);
  return offset <= size && bytes <= size - offset;
}

void failUnwritten(Grid &grid, const Check *check, Origin origin) {
  if (!grid.stopped)
    grid.fail(check, [&] { return explainUnwritten(grid, origin); });
}

Block *resolveSlowly(Grid &grid, const Check *check, Access::Kind access, const void *address,
                     uint64_t bytes) {
  if (Block *block = grid.memory.find(address, bytes))
    return block;
  std::span<const uint64_t> slots = grid.shape.slots;
  if (access == Access::Read && within(address, bytes, slots.data(), slots.size_bytes()))
    return nullptr;
  for (const Global *global = check->tables->globals; global->begin; ++global) {
    if (!within(address, bytes, global->begin, global->size))
      continue;
    if (access == Access::Write && !global->writable)
      grid.fail(check, [&] {
        return makeError(ErrorKind::Fault, describe(access, bytes), " in a constant");
      });
    return nullptr;
  }
  if (grid.shape.reachesHost && isInHostMemory(grid, address))
    return nullptr;
  grid.fail(check, [&] { return explainAccess(grid, access, address, bytes); });
}

/// The block that a legal access goes to, or null where there is no state to keep.
Block *resolve(Grid &grid, const Check *check, Access::Kind access, const void *address,
               uint64_t bytes) {
  Thread &thread = *grid.thread;
  if (bytes == 0 || thread.ownsStack(address, bytes))
    return nullptr;
  Block *&recent = grid.recent[uintptr_t(check) / sizeof(Check) % std::size(grid.recent)];
  Block *block = recent;
  if (!block || !block->contains(address, bytes)) {
    block = thread.team->memory.get();
    if (!block->contains(address, bytes))
      block = recent = resolveSlowly(grid, check, access, address, bytes);
  }
  if (uintptr_t(address) & (check->alignment - 1))
    grid.fail(check, [&] {
      return makeError(ErrorKind::Fault, describe(access, bytes),
                       block && !block->name.empty() ? " in " + describe(*block) : "",
                       " at a misaligned address: a GPU needs a multiple of ", check->alignment);
    });
  return block;
}

Grid &pass(const Check *check) {
  Grid &grid = Grid::running();
  if (check->line)
    grid.thread->lastLine = check;
  return grid;
}

/// The start of each access. Others may run here, but not between the check and the access.
Grid &approach(const Check *check) {
  Grid &grid = pass(check);
  grid.preempt();
  return grid;
}

Origin load(const Check *check, const void *address, uint64_t bytes) {
  Grid &grid = approach(check);
  Block *block = resolve(grid, check, Access::Read, address, bytes);
  if (isShared(grid, block, address, bytes))
    noteRead(grid, *check, block, address, bytes);
  if (!block || block->read(address, bytes))
    return nullptr;
  if (check->is(Check::Consumes))
    failUnwritten(grid, check, address);
  return address;
}

/// The start of each plain write, and each atomic one that does not read. `holdsValue` says
/// whether the memory has the new value already.
template <typename HoldsValue>
Block *write(Grid &grid, const Check *check, const void *address, uint64_t bytes,
             HoldsValue holdsValue) {
  Block *block = resolve(grid, check, Access::Write, address, bytes);
  if (isShared(grid, block, address, bytes))
    noteWrite(grid, *check, block, address, bytes,
              grid.findsRaces && (!block || block->isWritten(address, bytes)) && holdsValue());
  if (block)
    grid.noteWrite();
  return block;
}

void store(const Check *check, const void *address, uint64_t bytes, Origin origin,
           const void *value) {
  Grid &grid = approach(check);
  Block *block =
      write(grid, check, address, bytes, [&] { return std::memcmp(address, value, bytes) == 0; });
  if (block && origin)
    block->markUnwritten(address, bytes, blameUnwritten(grid, check, origin));
  else if (block)
    block->markWritten(address, bytes);
}

void fill(const Check *check, const char *address, uint64_t bytes, uint64_t value) {
  auto holdsValue = [&] {
    return std::count(address, address + bytes, char(value)) == ssize_t(bytes);
  };
  if (Block *block = write(approach(check), check, address, bytes, holdsValue))
    block->markWritten(address, bytes);
}

void update(const Check *check, const void *address, uint64_t bytes) {
  Grid &grid = approach(check);
  Block *block = resolve(grid, check, Access::Write, address, bytes);
  if (isShared(grid, block, address, bytes))
    noteUpdate(grid, *check, block, address, bytes);
  if (!block)
    return;
  if (!block->read(address, bytes) && check->is(Check::Consumes))
    failUnwritten(grid, check, address);
  block->markWritten(address, bytes);
  grid.noteUpdate(address, bytes);
}

void copy(const Check *check, const void *to, const void *from, uint64_t bytes) {
  Grid &grid = approach(check);
  Block *source = resolve(grid, check, Access::Read, from, bytes);
  if (isShared(grid, source, from, bytes))
    noteRead(grid, *check, source, from, bytes);
  bool isWhole = !source || source->isWritten(from, bytes);
  if (!isWhole)
    source->read(from, bytes);
  Block *target = write(grid, check, to, bytes, [&] { return std::memcmp(to, from, bytes) == 0; });
  if (target && isWhole)
    target->markWritten(to, bytes);
  else if (target)
    target->markCopied(to, *source, from, bytes, blameBlock(grid, check, *source, from));
}

void use(const Check *check, Origin origin) {
  if (origin)
    failUnwritten(Grid::running(), check, origin);
}

void expose(const Check *, const void *address) {
  Grid &grid = Grid::running();
  Block *block = grid.thread->team->memory.get();
  if (!block->contains(address, 1))
    block = grid.memory.find(address, 1);
  // The math library's results are no wider than a complex number.
  if (block)
    block->markWritten(address, std::min<uint64_t>(16, block->size - block->offsetOf(address)));
}

void local(const Check *check, const char *address, uint64_t bytes, const char *variable,
           uint64_t size) {
  if (bytes == 0 || within(address, bytes, variable, size))
    return;
  Grid::running().fail(check, [&] {
    return missError(concat("access of ", countBytes(bytes)), address - variable, size,
                     "a private variable");
  });
}

uint64_t stack(const Check *check, uint64_t bytes) {
  Grid &grid = pass(check);
  uint64_t used = grid.thread->stackTop - static_cast<char *>(__builtin_frame_address(0));
  if (used > StackPool::limit || bytes > StackPool::limit - used)
    grid.fail(check, [] {
      return makeError(ErrorKind::Fault, "stack overflow: a GPU's thread has at most ",
                       StackPool::limit >> 10, " KiB for its private variables and calls");
    });
  return bytes;
}

void barrier(const Check *check) { pass(check).thread->barrier = check; }

void fence(const Check *check) {
  Grid &grid = pass(check);
  if (grid.findsRaces)
    grid.races.ordering.passFence(grid.thread->clock(), *check);
}

void loop(const Check *check, LoopPoint point, uint64_t threads) {
  Grid &grid = Grid::running();
  // The barriers of a region that lacks some of its team's threads are not the grid's, and one of
  // a single thread has none.
  if (point == LoopPoint::FloatingIteration && (threads == 1 || threads != grid.shape.threads))
    point = LoopPoint::Iteration;
  Ordering::passLoopPoint(grid.thread->clock(), point, check->line);
}

void privatised(const Check *check, uint64_t flags) { notePrivatised(pass(check), *check, flags); }

void *allocate(const Check *check, char *inArena, uint64_t bytes) {
  if (!inArena)
    return nullptr;
  Grid &grid = pass(check);
  if (Block *block = grid.memory.allocateInHeap(inArena, bytes)) {
    block->name = check->variable ? check->variable : "";
    return block->begin;
  }
  grid.fail(check, [] {
    return makeError(ErrorKind::Internal, "the device's heap gave out room that sim cannot use");
  });
}

void *release(const Check *check, void *address) {
  Grid &grid = pass(check);
  Block *block = grid.memory.findAround(address);
  if (!block || !block->inArena)
    return address;
  if (block->freed || block->begin != address)
    grid.fail(check, [&] {
      return makeError(ErrorKind::Fault, block->freed
                                             ? "memory is freed a second time"
                                             : "the address to free is not that of an allocation");
    });
  void *inArena = block->inArena;
  grid.forget(*block);
  grid.memory.release(address);
  return inArena;
}

} // namespace

std::span<const Symbol> checkerSymbols() {
  using namespace abi::sim;
  static const Symbol symbols[] = {
      hook(loadHook, load),         hook(storeHook, store),     hook(updateHook, update),
      hook(copyHook, copy),         hook(useHook, use),         hook(exposeHook, expose),
      hook(localHook, local),       hook(stackHook, stack),     hook(barrierHook, barrier),
      hook(allocateHook, allocate), hook(releaseHook, release), hook(fillHook, fill),
      hook(fenceHook, fence),       hook(loopHook, loop),       hook(privatisedHook, privatised)};
  return symbols;
}

} // namespace ompjit::devices::sim
