// How `cpu` lays a grid over libomp's threads.
#include "tests/devices/Fixture.h"

extern "C" {
void omp_set_max_active_levels(int);
int omp_get_max_active_levels();
}

namespace ompjit::test {
namespace {

using Cpu = PluginTest;
using Ints = std::vector<int>;

TEST_P(Cpu, MapsMoveNothing) {
  int value = 0;
  MapEntry entry = entryOf(&value, 1, To | From | Present);
  ASSERT_OK(device().data().enter({&entry, 1}));
  EXPECT_EQ(entry.device, entry.begin);
  EXPECT_EQ(device().activity.count(Event::CopyIn), 0U);
}

TEST_P(Cpu, FollowsOpenMpsThreadSettings) {
  Setting threads("OMP_NUM_THREADS", "7,2");
  open();
  EXPECT_EQ(device().info().computeUnits, 7U);
  Setting limit("OMP_THREAD_LIMIT", "3");
  open();
  EXPECT_EQ(device().info().computeUnits, 3U);
}

TEST_P(Cpu, SeveralTeamsOfSeveralThreadsRunAtOnce) {
  {
    Setting threads("OMP_NUM_THREADS", "7");
    open();
  }
  auto kernel = load("relay", 2, {.teamMemory = 12});
  int errors = 0;
  Ints sizes(9);
  ASSERT_OK(launch({kernel.get(), 9, 3}, {uint64_t(&errors), uint64_t(sizes.data())}));
  EXPECT_EQ(errors, 0);
  EXPECT_EQ(sizes, Ints(9, 3));
}

TEST_P(Cpu, TeamsShrinkToTheThreadsThatThereAre) {
  auto kernel = load("relay", 2, {.teamMemory = 64});
  int errors = 0;
  Ints onCaller(3), nested(3);
  ASSERT_OK(launch({.kernel = kernel.get(), .teams = 3, .threads = 4, .onCaller = true},
                   {uint64_t(&errors), uint64_t(onCaller.data())}));

  // As inside a parallel region of the host's, libomp now gives one thread.
  int levels = omp_get_max_active_levels();
  omp_set_max_active_levels(0);
  EXPECT_OK(launch({kernel.get(), 3, 4}, {uint64_t(&errors), uint64_t(nested.data())}));
  omp_set_max_active_levels(levels);

  EXPECT_EQ(errors, 0);
  EXPECT_EQ(onCaller, Ints(3, 1));
  EXPECT_EQ(nested, Ints(3, 1));
}

ON_PLUGINS(Cpu, "cpu");

} // namespace
} // namespace ompjit::test
