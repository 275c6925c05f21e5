#include "devices/sim/Checker.h"

#include "devices/sim/Grid.h"
#include "support/Try.h"

#include <algorithm>
#include <charconv>

namespace ompjit::devices::sim {
namespace {

using abi::sim::Global;
using abi::sim::Origin;

enum class Access { Read, Write };

std::string hex(const void *address) {
  char digits[16];
  return "0x" + std::string(digits, std::to_chars(digits, digits + 16, uintptr_t(address), 16).ptr);
}

std::string countBytes(uint64_t bytes) { return concat(bytes, bytes == 1 ? " byte" : " bytes"); }

std::string describe(Access access, uint64_t bytes) {
  return concat(access == Access::Read ? "read of " : "write of ", countBytes(bytes));
}

std::string describe(const Block &block) {
  if (block.inArena)
    return "memory that a kernel allocated";
  return block.name.empty() ? "a block of device memory" : concat("'", block.name, "'");
}

/// "`what` past the end of `range`", for an access that misses a range of `size` bytes.
Error missError(const std::string &what, int64_t offset, uint64_t size, const std::string &range) {
  Error error = makeError(ErrorKind::Fault, what,
                          offset < 0 ? " before the start of " : " past the end of ", range);
  error.notes.push_back(concat("the access is at offset ", offset, " of ", countBytes(size)));
  return error;
}

bool within(const void *address, uint64_t bytes, const void *begin, uint64_t size) {
  uint64_t offset = uintptr_t(address) - uintptr_t(begin);
  return offset <= size && bytes <= size - offset;
}

constexpr uintptr_t nullPages = 65536;

bool isInHostMemory(Grid &grid, const void *address) {
  return uintptr_t(address) >= nullPages && !grid.memory.findAround(address) &&
         !grid.stacks.contains(address) && std::ranges::none_of(grid.teams, [&](const Team &team) {
           return team.memory->surrounds(address);
         });
}

/// Says what is at an address that the running thread may not access.
Error explain(Grid &grid, Access access, const void *address, uint64_t bytes) {
  std::string what = describe(access, bytes);
  auto fault = [&](const auto &...parts) { return makeError(ErrorKind::Fault, what, parts...); };
  auto miss = [&](const Block &block, const std::string &range) {
    return missError(what, int64_t(block.offsetOf(address)), block.size, range);
  };

  for (const Team &team : grid.teams)
    if (team.memory->surrounds(address))
      return &team == grid.thread->team ? miss(*team.memory, "the team's memory")
                                        : fault(" in the memory of another team");
  if (const Block *block = grid.memory.findAround(address)) {
    if (block->freed)
      return fault(" in ", describe(*block),
                   block->inArena ? " and has freed" : ", which is no longer on the device");
    return miss(*block, (block->name.empty() ? "" : "the mapped section of ") + describe(*block));
  }
  if (grid.stacks.contains(address))
    return fault(" on another thread's stack, which a GPU cannot reach");
  if (uintptr_t(address) < nullPages)
    return fault(" through a null pointer, or a pointer to data that is not mapped");
  return fault(" at ", hex(address), ", in host memory that is not mapped to the device");
}

void failUnwritten(Grid &grid, const Check *check, Origin origin) {
  if (grid.stopped)
    return;
  grid.fail(check, [&] {
    const Block *block = grid.memory.findAround(origin);
    if (grid.thread->team->memory->surrounds(origin))
      return makeError(ErrorKind::Fault, "read of team memory that nothing wrote");
    Error error = makeError(ErrorKind::Fault, "read of device memory that nothing wrote");
    if (!block)
      return error;
    error.cause += concat(", at offset ", block->offsetOf(origin), " of ", describe(*block));
    if (!block->name.empty())
      error.notes.emplace_back("a map of type 'from' or 'alloc' copies nothing to the device");
    return error;
  });
}

Block *resolveSlowly(Grid &grid, const Check *check, Access access, const void *address,
                     uint64_t bytes) {
  if (Block *block = grid.memory.find(address, bytes))
    return block;
  std::span<const uint64_t> slots = grid.shape.slots;
  if (access == Access::Read && within(address, bytes, slots.data(), slots.size_bytes()))
    return nullptr;
  for (const Global *global = check->globals; global->begin; ++global) {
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
  grid.fail(check, [&] { return explain(grid, access, address, bytes); });
}

/// The block that a legal access goes to, or null where there is no state to keep.
Block *resolve(Grid &grid, const Check *check, Access access, const void *address, uint64_t bytes) {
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
  if (!block || block->read(address, bytes))
    return nullptr;
  if (check->consumes)
    failUnwritten(grid, check, address);
  return address;
}

void store(const Check *check, const void *address, uint64_t bytes, Origin origin) {
  Grid &grid = approach(check);
  Block *block = resolve(grid, check, Access::Write, address, bytes);
  if (!block)
    return;
  grid.noteWrite();
  if (origin)
    block->markUnwritten(address, bytes);
  else
    block->markWritten(address, bytes);
}

void update(const Check *check, const void *address, uint64_t bytes) {
  Grid &grid = approach(check);
  Block *block = resolve(grid, check, Access::Write, address, bytes);
  if (!block)
    return;
  if (!block->read(address, bytes) && check->consumes)
    failUnwritten(grid, check, address);
  block->markWritten(address, bytes);
  grid.noteUpdate(address, bytes);
}

void copy(const Check *check, const void *to, const void *from, uint64_t bytes) {
  Grid &grid = approach(check);
  Block *source = resolve(grid, check, Access::Read, from, bytes);
  Block *target = resolve(grid, check, Access::Write, to, bytes);
  if (source)
    source->read(from, bytes);
  if (!target)
    return;
  grid.noteWrite();
  if (source)
    target->markCopied(to, *source, from, bytes);
  else
    target->markWritten(to, bytes);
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

void *allocate(const Check *check, char *inArena, uint64_t bytes) {
  if (!inArena)
    return nullptr;
  Grid &grid = pass(check);
  if (Block *block = grid.memory.allocateInHeap(inArena, bytes))
    return block->begin;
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

template <typename Function>
Symbol hook(const char *name, Function *function) {
  return {name, reinterpret_cast<void *>(function)};
}

} // namespace

std::span<const Symbol> checkerSymbols() {
  using namespace abi::sim;
  static const Symbol symbols[] = {
      hook(loadHook, load),         hook(storeHook, store),    hook(updateHook, update),
      hook(copyHook, copy),         hook(useHook, use),        hook(exposeHook, expose),
      hook(localHook, local),       hook(stackHook, stack),    hook(barrierHook, barrier),
      hook(allocateHook, allocate), hook(releaseHook, release)};
  return symbols;
}

} // namespace ompjit::devices::sim
