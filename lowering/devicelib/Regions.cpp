// Entering a kernel, a teams region and a parallel region.
#include "lowering/devicelib/Team.h"

namespace ompjit::device {
extern "C" {

INLINE void ROUTINE(ompjit_enter)(Context &context, uint32_t team, uint32_t teams, uint32_t thread,
                                  uint32_t threads, uint32_t defaultThreads,
                                  abi::DeviceState *state, abi::Scratch *scratch, uint64_t devices,
                                  TeamState *shared, const abi::ThreadPlace *place,
                                  void *const *addresses) {
  context = {.threads = 1,
             .team = team,
             .teams = teams,
             .teamThread = thread,
             .teamThreads = threads,
             .activeThreads = 1,
             .defaultThreads = defaultThreads,
             .threadLimit = threads,
             .devices = devices,
             .state = state,
             .scratch = scratch,
             .shared = shared,
             .place = place,
             .addresses = addresses};
}

/// Applies clauses that the host could not evaluate; 0 stands for none. False for a spare team.
INLINE bool ROUTINE(ompjit_open_teams)(Context &context, uint32_t teams, uint32_t threadLimit) {
  if (threadLimit)
    context.threadLimit = min(context.threadLimit, threadLimit);
  if (!teams)
    return true;
  context.teams = min(context.teams, teams);
  return context.team < teams;
}

INLINE uint32_t ROUTINE(ompjit_region_size)(const Context &context, uint32_t requested) {
  if (context.forbidsForks)
    return 1;
  return min(requested ? requested : context.defaultThreads, context.threadLimit);
}

/// Turns a copy of the enclosing context into the region's. False for a spare thread.
INLINE bool ROUTINE(ompjit_open_region)(Context &context, bool isWide, uint32_t threads,
                                        uint32_t teams, uint32_t threadLimit,
                                        uint32_t defaultThreads) {
  ++context.level;
  if (!isWide) {
    context.thread = 0;
    context.threads = 1;
    context.wholeTeam = false;
    return true;
  }
  context.thread = context.teamThread;
  context.threads = context.activeThreads = threads;
  context.activeLevel = threads > 1;
  context.teams = teams;
  context.threadLimit = threadLimit;
  context.defaultThreads = defaultThreads;
  context.wholeTeam = threads == context.teamThreads;
  if (context.wholeTeam)
    return true;
  if (context.thread == 0)
    context.shared->arrivals = 0;
  __ompjit_team_barrier(context.place);
  return context.thread < threads;
}

INLINE void *ROUTINE(ompjit_address)(const Context &context, uint32_t index) {
  return context.addresses[index];
}

void GPU_ROUTINE(ompjit_unknown_callee)(const Context &context) {
  fault(context, "an indirect call reached a function that is not 'declare target'");
}

} // extern "C"
} // namespace ompjit::device
