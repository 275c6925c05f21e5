// libomptarget, called as a compiled program calls it: as the oracle, and as a neighbour.
#include "devices/omptarget/Runtime.h"
#include "tests/devices/Fixture.h"

#include <filesystem>
#include <link.h>
#include <random>

namespace ompjit::test {
namespace {

using namespace omptarget;
using Ints = std::vector<int>;

/// One device of libomptarget's, with nothing of ompjit in between.
struct Native {
  void call(DataFunction *function, const std::vector<MapEntry> &entries) const {
    constexpr int64_t mapPresent = 0x1000;
    std::vector<void *> begins;
    std::vector<int64_t> sizes, types;
    for (const MapEntry &entry : entries) {
      int64_t type = 0;
      for (auto [flag, bit] : {std::pair<uint32_t, int64_t>(To, mapTo),
                               {From, mapFrom},
                               {Always, mapAlways},
                               {Delete, mapDelete},
                               {Present, mapPresent},
                               {Hold, mapHold}})
        type |= entry.flags & flag ? bit : 0;
      begins.push_back(entry.begin);
      sizes.push_back(int64_t(entry.size));
      types.push_back(type);
    }
    function(nullptr, number, int32_t(entries.size()), begins.data(), begins.data(), sizes.data(),
             types.data(), nullptr, nullptr);
  }
  void enter(const std::vector<MapEntry> &entries) const { call(runtime.dataBegin, entries); }
  void exit(const std::vector<MapEntry> &entries) const { call(runtime.dataEnd, entries); }
  void update(const std::vector<MapEntry> &entries) const { call(runtime.dataUpdate, entries); }

  int *find(const int *host) const {
    return static_cast<int *>(runtime.mappedPointer(host, number));
  }
  int peek(const int &host) const {
    int value = 0;
    runtime.copy(&value, find(&host), sizeof value, 0, 0, runtime.host, number);
    return value;
  }
  void poke(const int &host, int value) const {
    runtime.copy(find(&host), &value, sizeof value, 0, 0, number, runtime.host);
  }

  int number;
  Runtime &runtime = **Runtime::get();
};

// The sequences leave out the cases in which libomptarget 22 departs from OpenMP 5.2.
// MappingTest.cpp holds ompjit to the specification in each:
//  - Two items of one construct in one block: it counts both, where the block counts once.
//  - `always, to` of a record with an attached pointer: it copies nothing.
//  - An exit or update that reaches past a block: it skips it, or copies out of bounds.
// NOLINTNEXTLINE(bugprone-random-generator-seed): each sequence seeds it.
class Oracle : public PluginTest {
protected:
  static constexpr int arrays = 3, length = 8, cells = arrays * length;
  enum class Overlap { Absent, Inside, Partial };

  int below(int bound) { return int(random() % bound); }
  uint32_t sometimes(uint32_t flag, int oneIn) { return below(oneIn) ? 0 : flag; }

  Overlap overlap(int first, int count) {
    int found = 0, inLine = 0;
    for (int i = 0; i < count; ++i) {
      int *address = native.find(&theirs[first + i]);
      found += address != nullptr;
      inLine += address && blockOf[first + i] == blockOf[first];
    }
    return !found ? Overlap::Absent : inLine == count ? Overlap::Inside : Overlap::Partial;
  }

  void runConstruct() {
    enum { Enter, Exit, Update } kind = decltype(kind)(below(5) / 2);
    std::vector<MapEntry> own, other;
    bool illegal = false;
    for (int array = 0; array < arrays; ++array) {
      int start = below(length), count = 1 + below(length - start), first = array * length + start;
      Overlap where = overlap(first, count);
      if (below(2) || (where == Overlap::Partial && (kind != Enter || below(8))))
        continue;
      uint32_t flags = sometimes(Present, 16);
      if (kind == Update)
        flags |= below(2) ? To : From;
      else
        flags |= sometimes(kind == Enter ? To : From, 2) | sometimes(Always, 5) |
                 sometimes(Hold, 5) | sometimes(kind == Exit ? Delete : 0U, 6);
      illegal |= where == Overlap::Partial || (flags & Present && where == Overlap::Absent);
      own.push_back(entryOf(&ours[first], count, flags));
      other.push_back(entryOf(&theirs[first], count, flags));
    }

    Status status = kind == Enter ? enter(own) : kind == Exit ? exit(own) : update(own);
    ASSERT_EQ(bool(status), !illegal);
    if (illegal)
      return; // libomptarget would abort.
    std::vector<MapEntry> created;
    std::ranges::copy_if(other, std::back_inserter(created), [&](const MapEntry &entry) {
      return kind == Enter && !native.find(reinterpret_cast<int *>(entry.begin));
    });
    kind == Enter ? native.enter(other) : kind == Exit ? native.exit(other) : native.update(other);

    for (const MapEntry &entry : created) {
      int first = int(reinterpret_cast<int *>(entry.begin) - theirs.data());
      ++blocks;
      for (int cell = first; cell < first + int(entry.size / sizeof(int)); ++cell) {
        blockOf[cell] = blocks;
        if (!(entry.flags & To))
          writeOnDevices(cell);
      }
    }
  }

  void writeOnDevices(int cell) {
    int value = below(1 << 30);
    poke(ours[cell], value);
    native.poke(theirs[cell], value);
  }

  void compare() {
    ASSERT_EQ(ours, theirs);
    for (int cell = 0; cell < cells; ++cell) {
      ASSERT_EQ(present(&ours[cell]), native.find(&theirs[cell]) != nullptr) << cell;
      if (present(&ours[cell]))
        ASSERT_EQ(peek(ours[cell]), native.peek(theirs[cell])) << cell;
    }
  }

  Native native{1};
  std::mt19937 random;
  Ints ours = Ints(cells), theirs = Ints(cells), blockOf = Ints(cells);
  int blocks = 0;
};

TEST_P(Oracle, RandomSequencesAgreeOnContentsAndPresence) {
  // With --gtest_shuffle and --gtest_repeat, each repeat has other sequences.
  int firstSeed =
      GTEST_FLAG_GET(shuffle) ? 20 * testing::UnitTest::GetInstance()->random_seed() : 0;
  for (int seed = firstSeed; seed < firstSeed + 20; ++seed) {
    random.seed(seed);
    for (int step = 0; step < 100; ++step) {
      SCOPED_TRACE(concat("seed ", seed, ", step ", step));
      int onHost = below(cells), onDevice = below(cells);
      ours[onHost] = theirs[onHost] = below(1 << 30);
      if (present(&ours[onDevice]))
        writeOnDevices(onDevice);
      ASSERT_NO_FATAL_FAILURE(runConstruct());
      ASSERT_NO_FATAL_FAILURE(compare());
    }
    open();
    for (int &cell : theirs)
      for (uint32_t flags : {Delete | Hold, Delete | 0U})
        native.exit({entryOf(&cell, 1, flags)});
  }
  EXPECT_GT(blocks, 200);
}

ON_PLUGINS(Oracle, "sim", "cuda", "omptarget");

class Neighbour : public PluginTest {
protected:
  MapEntry whole(uint32_t flags) { return entryOf(a.data(), a.size(), flags); }

  Native native{0};
  Ints a{0, 1, 2, 3, 4, 5, 6, 7};
};

TEST_P(Neighbour, AKernelUsesWhatTheProgramHasMapped) {
  auto kernel = load("add", 3);
  native.enter({whole(To)});
  a[2] = 50;
  MapEntry part = entryOf(&a[2], 2, To | From | Present);
  ASSERT_OK(device().data().enter({&part, 1}));
  ASSERT_OK(launch({kernel.get()}, {uint64_t(part.device), 2, 10}));
  ASSERT_OK(exit({part}));
  EXPECT_EQ(a[2], 50);
  ASSERT_OK(update({entryOf(&a[2], 1, From)}));
  EXPECT_EQ(a[2], 12);
  open();
  native.exit({whole(From)});
  EXPECT_EQ(a, (Ints{0, 1, 12, 13, 4, 5, 6, 7}));
}

TEST_P(Neighbour, EitherSideMayEndTheOthersMapping) {
  native.enter({whole(To)});
  native.poke(a[0], 10);
  ASSERT_OK(exit({whole(From)}));
  EXPECT_EQ(a[0], 10);

  ASSERT_OK(enter({whole(To)}));
  poke(a[0], 20);
  native.exit({whole(From)});
  EXPECT_EQ(a[0], 20);
  EXPECT_ERROR(enter({whole(Present)}), Mapping, "present");
}

TEST_P(Neighbour, ExtendingTheProgramsMappingIsAnErrorAndNoAbort) {
  native.enter({entryOf(&a[2], 4, To)});
  for (MapEntry entry : {entryOf(&a[0], 4, To), entryOf(&a[4], 4, To), whole(To)})
    EXPECT_ERROR(enter({entry}), Mapping, "extends");
  native.exit({entryOf(&a[2], 4, 0)});
  EXPECT_FALSE(present(&a[2]));
}

TEST_P(Neighbour, LeavesNoTemporaryFiles) {
  if (driver)
    GTEST_SKIP() << "only the x86-64 plugin writes images to files";
  auto kernel = load("add", 3);
  for (unsigned number = 0; number < set.devices.size(); ++number)
    upload(Ints{1}, number);
  int images = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *object, size_t, void *count) {
        if (std::string_view(object->dlpi_name).starts_with("/tmp/tmpfile_")) {
          ++*static_cast<int *>(count);
          EXPECT_FALSE(std::filesystem::exists(object->dlpi_name));
        }
        return 0;
      },
      &images);
  EXPECT_GE(images, int(set.devices.size()));
}

TEST_P(Neighbour, AnImageWithoutItsKernelIsAnErrorAndNoAbort) {
  Image image = imageOf("add", 3);
  image.entry = "other";
  EXPECT_ERROR(device().load(image), Device, "kernel other");
}

ON_PLUGINS(Neighbour, "omptarget");

} // namespace
} // namespace ompjit::test
