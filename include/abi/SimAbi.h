// The calls that a kernel compiled for `sim`, and the host code around it, make to their checkers.
#pragma once

#include <cstdint>

namespace ompjit::abi::sim {

/// One of the image's own variables or constants.
struct Global {
  const char *begin;
  uint64_t size;
  uint64_t writable;
};

struct TeamVariable {
  const char *name;
  uint64_t offset, size; ///< In the team's memory.
};

/// The name of the device library's own variable there.
constexpr char teamStateName[] = "team_state";

/// What an image tells of itself. Each list ends with an entry that starts with null.
struct Tables {
  const Global *globals;
  const TeamVariable *teamVariables;
};

/// An instruction's place in the source.
struct Place {
  const char *file;
  const char *variable; ///< What the source calls the memory that it accesses, or null.
  uint32_t line, column;
};

/// One checked instruction of a kernel. The image holds these as constants.
struct Check : Place {
  enum Flag : uint32_t {
    Consumes = 1 << 0, ///< It computes with the value that it reads, rather than passing it on.
    Updates = 1 << 1,  ///< It is the load or the store of something like `x = x + 1`.
    Atomic = 1 << 2,
    Acquires = 1 << 3,
    Releases = 1 << 4,
    /// It is the heap's own. What order that gives to threads is none that a program can rely on.
    Allocator = 1 << 5,
  };

  const Tables *tables;
  uint32_t alignment; ///< That a GPU's instruction would need.
  uint32_t flags;
  uint64_t index; ///< Among the image's checks.

  bool is(Flag flag) const { return flags & flag; }
};

/// Goes along with a value: the address that it was read from if nothing had written there, or
/// null. Storing such a value is no fault; computing with it is.
using Origin = const void *;

/// Where a thread has come to in a loop that is shared out. A *floating* iteration is one that any
/// thread or team might have been given, so it is ordered with nothing else that its own does.
enum class LoopPoint : uint64_t {
  Iteration,
  FloatingIteration,
  End,
  FloatingTeamIteration, ///< Of a `distribute` loop. Only the team's leader comes here.
  TeamEnd,
};

/// What is known of a shared scalar that each thread or team has been given a copy of.
enum PrivatisedFlag : uint64_t {
  SharedByTeams = 1 << 0,
  Accumulated = 1 << 1, ///< An iteration reads it before it assigns it.
};

// A kernel's hooks take the `const Check *` first. Each access follows its hook.

/// `Origin (address, bytes)`
constexpr char loadHook[] = "__ompjit_sim_load";
/// `void (address, bytes, Origin, the address of the new value)`
constexpr char storeHook[] = "__ompjit_sim_store";
/// `void (address, bytes, the new value of each)`
constexpr char fillHook[] = "__ompjit_sim_fill";
/// `void (address, bytes)`, for an atomic that reads and writes.
constexpr char updateHook[] = "__ompjit_sim_update";
/// `void (to, from, bytes)`
constexpr char copyHook[] = "__ompjit_sim_copy";
/// `void (Origin)`, where a value is computed with.
constexpr char useHook[] = "__ompjit_sim_use";
/// `void (address)`, for a pointer that unchecked code may write a result through.
constexpr char exposeHook[] = "__ompjit_sim_expose";
/// `void (address, bytes, variable, variable's bytes)`, for an access to a variable on the stack.
constexpr char localHook[] = "__ompjit_sim_local";
/// `uint64_t (bytes)`, before a call or an allocation on the stack. Gives `bytes` back.
constexpr char stackHook[] = "__ompjit_sim_stack";
/// `void ()`, before a barrier.
constexpr char barrierHook[] = "__ompjit_sim_barrier";
/// `void ()`, before a fence.
constexpr char fenceHook[] = "__ompjit_sim_fence";
/// `void (LoopPoint, the threads of the region)`
constexpr char loopHook[] = "__ompjit_sim_loop";
/// `void (PrivatisedFlags)`, before an assignment to such a copy.
constexpr char privatisedHook[] = "__ompjit_sim_privatised";
/// `address (address in the arena, bytes)`, after the heap has found room. The kernel gets a block
/// of `sim`'s instead, with bounds and a lifetime that can be checked.
constexpr char allocateHook[] = "__ompjit_sim_allocate";
/// `address in the arena (address)`, before the heap takes a block back.
constexpr char releaseHook[] = "__ompjit_sim_release";

/// The most that a function's frame holds without asking `stackHook`.
constexpr uint64_t uncheckedFrame = 16 << 10;

/// What host code does with memory. Reads are told beforehand, and the others afterwards.
enum class HostAccess : uint64_t {
  Read,
  Send, ///< Unchecked code reads from there on: the first byte for sure, and maybe all of these.
  Write,
  Create, ///< It is a new variable, whatever was there before.
  Expose, ///< Unchecked code has its address, and may write any amount from there on.
};

constexpr bool reads(HostAccess access) {
  return access == HostAccess::Read || access == HostAccess::Send;
}

// The host's hooks take the program and a `const Place *` first.

/// `void (HostAccess, address, bytes)`
constexpr char hostAccessHook[] = "__ompjit_sim_host_access";
/// `void (HostAccess, address)`, for an argument of Fortran's runtime. If it is a descriptor, the
/// access is to the elements.
constexpr char hostArgumentHook[] = "__ompjit_sim_host_argument";

} // namespace ompjit::abi::sim
