// The base of the device library: freestanding C++, compiled once to bitcode, and linked on demand
// into kernels for every target.
#pragma once

#include "abi/KernelAbi.h"

#include <stddef.h>

/// Defines what a kernel's call of the external function `name` runs, on every target.
/// The routine takes the caller's `Context &` before the arguments that the caller wrote.
#define ROUTINE(name) __ompjit_any_##name

/// The same, where the host's own function is out of reach: on GPUs and `sim`. A variadic function
/// gets the extra arguments as one array, each in the low bytes of a `uint64_t`.
#define GPU_ROUTINE(name) __ompjit_gpu_##name

namespace ompjit::device {

/// What a team's threads share, beside the program's own variables.
struct TeamState {
  uint64_t nextIteration; ///< Of a dynamic schedule.
  uint32_t arrivals;      ///< At the barriers of a region that has fewer threads than its team.
  uint32_t isLastTeam;    ///< Of a reduction, to arrive.
  /// A partial result for each warp. Folds in a row take the two halves in turn.
  alignas(16) char exchange[2][32][16];
};

/// Where the running code stands. Every device function takes one, and each parallel region makes
/// another. Once calls are inlined, its fields are just values.
struct Context {
  uint32_t thread, threads; ///< In the innermost parallel region.
  uint32_t team, teams;
  uint32_t teamThread, teamThreads; ///< In the grid, whatever the region.
  uint32_t level, activeLevel;
  uint32_t activeThreads;  ///< In the one enclosing region that has several threads, or 1.
  uint32_t defaultThreads; ///< nthreads-var
  uint32_t threadLimit;
  uint32_t forbidsForks; ///< max-active-levels-var is 0.
  uint32_t wholeTeam;    ///< The region has all of the team's threads.
  uint64_t devices;      ///< `abi::DevicesSlot`
  abi::DeviceState *state;
  abi::Scratch *scratch;
  TeamState *shared;
  const abi::ThreadPlace *place; ///< Null on a GPU.
  void *const *addresses;        ///< Of the globals and functions that have slots.
};

/// Memory from the device's heap, aligned to 16. A full heap is a fault.
void *allocate(const Context &context, size_t bytes);
/// The same, but a full heap gives null.
void *tryAllocate(const Context &context, size_t bytes);
void release(const Context &context, void *block);

/// Ends the kernel. What it has logged says why.
[[noreturn]] void stop(const Context &context);

/// Logs `message` as the kernel's error and stops. For GPUs and `sim`.
[[noreturn]] void fault(const Context &context, const char *message);

} // namespace ompjit::device

// Each target defines these.
extern "C" {
bool __ompjit_is_gpu();
uint32_t __ompjit_warp_width();
/// For all threads of the team, and ordering their memory accesses.
void __ompjit_team_barrier(const ompjit::abi::ThreadPlace *);
uint32_t __ompjit_shuffle_down(const ompjit::abi::ThreadPlace *, uint32_t value, uint32_t distance);
void __ompjit_pause(const ompjit::abi::ThreadPlace *);
[[noreturn]] void __ompjit_exit_thread(const ompjit::abi::ThreadPlace *);
/// Whether a warp's lanes cannot wait for one another.
bool __ompjit_lockstep();
/// Says that this thread may be waiting for a lane of its own warp. False if `__ompjit_pause`
/// cannot let that lane run.
bool __ompjit_awaits_lane();
/// Whether any thread of this kernel can reach `stop`.
bool __ompjit_may_stop();
/// `__ompjit_exit_thread` for a thread that did not itself cause the stop.
[[noreturn]] void __ompjit_follow_stop(const ompjit::abi::ThreadPlace *);

// The compiler notes in the image whether a call of these is reachable, and erases it.
void __ompjit_uses_heap();
void __ompjit_uses_log();
}
