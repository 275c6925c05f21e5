// The calls that a kernel compiled for `sim` makes to its checker.
#pragma once

#include <cstdint>

namespace ompjit::abi::sim {

/// One of the image's own variables or constants.
struct Global {
  const char *begin;
  uint64_t size;
  uint64_t writable;
};

/// One checked instruction. The image holds these as constants.
struct Check {
  const char *file;
  const Global *globals; ///< All of the image's, up to one that begins at null.
  uint32_t line, column;
  uint32_t alignment; ///< That a GPU's instruction would need.
  uint32_t consumes;  ///< It computes with the value that it reads, rather than passing it on.
};

/// Goes along with a value: the address that it was read from if nothing had written there, or
/// null. Storing such a value is no fault; computing with it is.
using Origin = const void *;

// Every hook takes the `const Check *` first. Each access follows its hook.

/// `Origin (address, bytes)`
constexpr char loadHook[] = "__ompjit_sim_load";
/// `void (address, bytes, Origin)`
constexpr char storeHook[] = "__ompjit_sim_store";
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
/// `address (address in the arena, bytes)`, after the heap has found room. The kernel gets a block
/// of `sim`'s instead, with bounds and a lifetime that can be checked.
constexpr char allocateHook[] = "__ompjit_sim_allocate";
/// `address in the arena (address)`, before the heap takes a block back.
constexpr char releaseHook[] = "__ompjit_sim_release";

/// The most that a function's frame holds without asking `stackHook`.
constexpr uint64_t uncheckedFrame = 16 << 10;

} // namespace ompjit::abi::sim
