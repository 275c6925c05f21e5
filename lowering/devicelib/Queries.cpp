// OpenMP's runtime routines, as a kernel sees them.
#include "lowering/devicelib/Team.h"

// Fortran without `omp_lib` adds an underscore and passes by reference.
#define QUERY(name, value)                                                                         \
  INLINE int32_t ROUTINE(name)([[maybe_unused]] const Context &context) { return value; }          \
  INLINE int32_t ROUTINE(name##_)(const Context &context) { return ROUTINE(name)(context); }
#define WITH_ARGUMENT(Result, name, body)                                                          \
  INLINE Result ROUTINE(name)([[maybe_unused]] Context & context, [[maybe_unused]] int32_t value)  \
      body INLINE Result ROUTINE(name##_)(Context & context, const int32_t *value) {               \
    return ROUTINE(name)(context, *value);                                                         \
  }

namespace ompjit::device {
namespace {

INLINE inline int32_t deviceNumber(const Context &context) { return int32_t(context.devices); }
INLINE inline int32_t deviceCount(const Context &context) { return int32_t(context.devices >> 32); }

/// Only the outermost region has more than one thread.
INLINE inline int32_t atLevel(const Context &context, int32_t level, int32_t outermost,
                              int32_t other) {
  if (level < 0 || uint32_t(level) > context.level)
    return -1;
  return level == 1 && context.activeLevel ? outermost : other;
}

} // namespace

extern "C" {

// For generated code, whose use of them does not make a kernel depend on who runs what.
INLINE uint32_t ROUTINE(ompjit_thread)(const Context &context) { return context.thread; }
INLINE uint32_t ROUTINE(ompjit_threads)(const Context &context) { return context.threads; }
INLINE uint32_t ROUTINE(ompjit_team)(const Context &context) { return context.team; }
INLINE uint32_t ROUTINE(ompjit_teams)(const Context &context) { return context.teams; }
INLINE uint32_t ROUTINE(ompjit_thread_limit)(const Context &context) { return context.threadLimit; }
INLINE uint32_t ROUTINE(ompjit_default_threads)(const Context &context) {
  return context.defaultThreads;
}

QUERY(omp_get_thread_num, context.thread)
QUERY(omp_get_num_threads, context.threads)
QUERY(omp_get_max_threads, context.defaultThreads)
QUERY(omp_get_thread_limit, context.threadLimit)
QUERY(omp_get_teams_thread_limit, context.threadLimit)
QUERY(omp_get_team_num, context.team)
QUERY(omp_get_num_teams, context.teams)
QUERY(omp_get_max_teams, context.teams)
QUERY(omp_get_level, context.level)
QUERY(omp_get_active_level, context.activeLevel)
QUERY(omp_in_parallel, context.activeLevel)
QUERY(omp_get_max_active_levels, !context.forbidsForks)
QUERY(omp_get_supported_active_levels, 1)
QUERY(omp_get_nested, 0)
QUERY(omp_get_dynamic, 0)
QUERY(omp_get_cancellation, 0)
QUERY(omp_get_max_task_priority, 0)
QUERY(omp_get_device_num, deviceNumber(context))
QUERY(omp_get_num_devices, deviceCount(context))
QUERY(omp_get_initial_device, deviceCount(context))
QUERY(omp_is_initial_device, deviceNumber(context) == deviceCount(context))

WITH_ARGUMENT(int32_t, omp_get_team_size,
              { return atLevel(context, value, context.activeThreads, 1); })
WITH_ARGUMENT(int32_t, omp_get_ancestor_thread_num,
              { return atLevel(context, value, context.teamThread, 0); })
WITH_ARGUMENT(void, omp_set_num_threads, { context.defaultThreads = value > 1 ? value : 1; })
WITH_ARGUMENT(void, omp_set_max_active_levels, { context.forbidsForks = value == 0; })
// OpenMP lets an implementation without dynamic adjustment or nesting ignore these.
WITH_ARGUMENT(void, omp_set_dynamic, {})
WITH_ARGUMENT(void, omp_set_nested, {})

INLINE int32_t GPU_ROUTINE(omp_get_num_procs)(const Context &context) {
  return context.teamThreads;
}

} // extern "C"
} // namespace ompjit::device
