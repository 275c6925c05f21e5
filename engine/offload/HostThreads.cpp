#include "engine/offload/HostThreads.h"

#include <atomic>
#include <cstdlib>

extern "C" {
int omp_get_active_level();
int omp_get_max_active_levels();
int omp_get_max_threads();
int omp_get_num_threads();
int omp_get_team_size(int level);
int omp_get_thread_limit();
void omp_set_num_threads(int count);
}

namespace ompjit::engine {
namespace {

/// For the whole process, as libomp is. It errs towards true, which only forgoes optimisations.
std::atomic<bool> programKnowsCount = false;

template <auto Routine, typename... Arguments>
auto noting(Arguments... arguments) {
  // Read first, since all threads of a team may call this in a loop.
  if (!programKnowsCount.load(std::memory_order_relaxed))
    programKnowsCount.store(true, std::memory_order_relaxed);
  return Routine(arguments...);
}

template <auto Routine>
auto notingByValue(int argument) {
  return noting<Routine>(argument);
}

template <auto Routine>
auto notingByReference(const int *argument) {
  return noting<Routine>(*argument);
}

} // namespace

HostThreads guessHostThreads(unsigned usual) {
  static const bool isInEnvironment = std::getenv("OMP_NUM_THREADS") != nullptr;
  return {.wanted = usual,
          .limit = INT32_MAX,
          .isKnown = isInEnvironment || programKnowsCount.load(std::memory_order_relaxed)};
}

HostThreads askHostThreads(unsigned usual) {
  auto wanted = static_cast<unsigned>(omp_get_max_threads());
  bool mayFork = omp_get_active_level() < omp_get_max_active_levels();
  // An embedder or a library calls libomp directly, which shows only in an unusual count.
  return {.wanted = wanted,
          .limit = mayFork ? static_cast<unsigned>(omp_get_thread_limit()) : 1,
          .isKnown = wanted != usual || guessHostThreads(usual).isKnown};
}

void *findThreadRoutine(std::string_view name) {
  auto address = [](auto function) { return reinterpret_cast<void *>(function); };
  // Fortran without `omp_lib` adds an underscore and passes by reference.
  bool byReference = name.ends_with('_');
  name.remove_suffix(byReference);
  if (name == "omp_get_max_threads")
    return address(+[] { return noting<omp_get_max_threads>(); });
  if (name == "omp_get_num_threads")
    return address(+[] { return noting<omp_get_num_threads>(); });
  if (name == "omp_get_team_size")
    return byReference ? address(&notingByReference<omp_get_team_size>)
                       : address(&notingByValue<omp_get_team_size>);
  if (name == "omp_set_num_threads")
    return byReference ? address(&notingByReference<omp_set_num_threads>)
                       : address(&notingByValue<omp_set_num_threads>);
  return nullptr;
}

} // namespace ompjit::engine
