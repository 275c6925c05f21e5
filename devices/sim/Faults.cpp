#include "devices/sim/Faults.h"

#include "support/Try.h"

#include <charconv>

namespace ompjit::devices::sim {
namespace {

constexpr uintptr_t nullPages = 65536;

std::string hex(const void *address) {
  char digits[16];
  return "0x" + std::string(digits, std::to_chars(digits, digits + 16, uintptr_t(address), 16).ptr);
}

/// The live block that a value was read from.
const Block *findOrigin(Grid &grid, abi::sim::Origin origin) {
  const Block *team = grid.thread->team->memory.get();
  return team->contains(origin, 1) ? team : grid.memory.find(origin, 1);
}

} // namespace

std::string countBytes(uint64_t bytes) { return concat(bytes, bytes == 1 ? " byte" : " bytes"); }

std::string describe(Access::Kind access, uint64_t bytes) {
  return concat(access == Access::Read ? "read of " : "write of ", countBytes(bytes));
}

std::string describe(const Block &block) {
  if (block.inArena)
    return "memory that a kernel allocated";
  return block.name.empty() ? "a block of device memory" : concat("'", block.name, "'");
}

Error missError(const std::string &what, int64_t offset, uint64_t size, const std::string &range) {
  Error error = makeError(ErrorKind::Fault, what,
                          offset < 0 ? " before the start of " : " past the end of ", range);
  error.notes.push_back(concat("the access is at offset ", offset, " of ", countBytes(size)));
  return error;
}

bool isInHostMemory(Grid &grid, const void *address) {
  return uintptr_t(address) >= nullPages && !grid.memory.findAround(address) &&
         !grid.stacks.contains(address) && std::ranges::none_of(grid.teams, [&](const Team &team) {
           return team.memory->surrounds(address);
         });
}

Error explainAccess(Grid &grid, Access::Kind access, const void *address, uint64_t bytes) {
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
    return miss(*block, (block->inArena || block->name.empty() ? "" : "the mapped section of ") +
                            describe(*block));
  }
  if (grid.stacks.contains(address))
    return fault(" on another thread's stack, which a GPU cannot reach");
  if (uintptr_t(address) < nullPages)
    return fault(" through a null pointer, or a pointer to data that is not mapped");
  return fault(" at ", hex(address), ", in host memory that is not mapped to the device");
}

const abi::sim::TeamVariable *findTeamVariable(const Check &check, uint64_t offset) {
  for (const auto *variable = check.tables->teamVariables; variable->name; ++variable)
    if (offset - variable->offset < variable->size)
      return variable;
  return nullptr;
}

UnwrittenSource unwrittenSource(const Block &block) {
  return {.variable = describe(block), .isMapped = !block.inArena && !block.name.empty()};
}

Block::State blameBlock(Grid &grid, const Check *check, const Block &block, const void *address) {
  UnwrittenSource source = unwrittenSource(block);
  if (&block == grid.thread->team->memory.get()) {
    const auto *variable = findTeamVariable(*check, block.offsetOf(address));
    source.variable = variable ? concat("'", variable->name, "'") : "team memory";
  }
  source.copiedAt = locate(check->line ? check : grid.thread->lastLine);
  return grid.memory.blame(source);
}

Block::State blameUnwritten(Grid &grid, const Check *check, abi::sim::Origin origin) {
  const Block *block = findOrigin(grid, origin);
  if (!block)
    return Block::untouched;
  Block::State state = block->stateAt(origin);
  return grid.memory.sourceOf(state) ? state : blameBlock(grid, check, *block, origin);
}

Error explainUnwritten(Grid &grid, abi::sim::Origin origin) {
  const Block *block = findOrigin(grid, origin);
  bool inTeam = block == grid.thread->team->memory.get();
  Error error = makeError(ErrorKind::Fault, "read of ", inTeam ? "team" : "device",
                          " memory that nothing wrote");
  if (!block)
    return error;
  std::string place = inTeam
                          ? "in team memory"
                          : concat("at offset ", block->offsetOf(origin), " of ", describe(*block));
  bool isMapped = unwrittenSource(*block).isMapped;
  if (const UnwrittenSource *source = grid.memory.sourceOf(block->stateAt(origin))) {
    error.cause = concat("read of device memory that nothing wrote, in ", source->variable);
    error.notes.push_back(concat("the value was copied from there", atPlace(source->copiedAt),
                                 ", and is now ", place));
    isMapped = source->isMapped;
  } else if (!inTeam) {
    error.cause += ", " + place;
  } else if (const Check *check = grid.thread->lastLine) {
    if (const auto *variable = findTeamVariable(*check, block->offsetOf(origin)))
      error.cause += concat(", in '", variable->name, "'");
  }
  if (isMapped)
    error.notes.emplace_back("a map of type 'from' or 'alloc' copies nothing to the device");
  return error;
}

} // namespace ompjit::devices::sim
