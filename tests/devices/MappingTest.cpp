// What DataEnvironment.h promises, on every plugin that has memory of its own.
#include "tests/devices/Fixture.h"

#include <numeric>

namespace ompjit::test {
namespace {

using Ints = std::vector<int>;

struct Record {
  int *data;
  int bound;
};

class Mapping : public PluginTest {
protected:
  uint64_t count(Event::Kind kind) { return device().activity.count(kind); }
  MapEntry whole(uint32_t flags) { return entryOf(a.data(), a.size(), flags); }
  MapEntry pointee(Record &record, size_t size, uint32_t flags) {
    MapEntry entry = entryOf(record.data, size, flags, "r%data");
    entry.pointer = reinterpret_cast<void **>(&record.data);
    return entry;
  }

  Ints a{0, 1, 2, 3, 4, 5, 6, 7}, b{10, 11};
};

TEST_P(Mapping, CopiesOnlyAtTheFirstAndLastReference) {
  ASSERT_OK(enter({whole(To)}));
  a[0] = 50;
  ASSERT_OK(enter({whole(To)}));
  EXPECT_EQ(peek(a[0]), 0);
  ASSERT_OK(exit({whole(From)}));
  EXPECT_EQ(a[0], 50);
  ASSERT_OK(exit({whole(From)}));
  EXPECT_EQ(a[0], 0);
  EXPECT_FALSE(present(a.data()));
  for (Event::Kind kind : {Event::Allocate, Event::Release, Event::CopyIn, Event::CopyOut})
    EXPECT_EQ(count(kind), 1U);
}

TEST_P(Mapping, AlwaysCopiesWhatIsPresent) {
  ASSERT_OK(enter({whole(To)}));
  a[1] = a[2] = 50;
  ASSERT_OK(enter({entryOf(&a[1], 1, To | Always)}));
  ASSERT_OK(exit({whole(From | Always)}));
  EXPECT_EQ(a, (Ints{0, 50, 2, 3, 4, 5, 6, 7}));
  EXPECT_TRUE(present(a.data()));
}

TEST_P(Mapping, CountsABlockOnceAConstruct) {
  ASSERT_OK(enter({entryOf(&a[2], 2, To), whole(0), entryOf(&a[6], 2, To), whole(0)}));
  EXPECT_EQ(count(Event::Allocate), 1U);
  ASSERT_OK(enter({entryOf(&a[0], 1, 0), entryOf(&a[4], 1, 0)}));
  poke(a[2], 20);
  poke(a[7], 70);
  ASSERT_OK(exit({whole(From), whole(From)}));
  EXPECT_EQ(a[2], 2);
  ASSERT_OK(exit({entryOf(&a[2], 1, From), entryOf(&a[7], 1, From)}));
  EXPECT_EQ(a, (Ints{0, 1, 20, 3, 4, 5, 6, 70}));
  EXPECT_FALSE(present(a.data()));
}

TEST_P(Mapping, OverlappingSectionsShareABlockAndACopy) {
  ASSERT_OK(enter({entryOf(&a[3], 4, To), entryOf(&a[1], 3, To)}));
  EXPECT_EQ(download(static_cast<int *>(device().data().find(&a[1])), 6), (Ints{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(count(Event::CopyIn), 1U);
  EXPECT_FALSE(present(&a[0]));
  EXPECT_FALSE(present(&a[7]));
}

TEST_P(Mapping, MembersKeepTheirAlignment) {
  struct alignas(16) {
    int skipped, first;
    double second;
  } record{};
  ASSERT_OK(enter({entryOf(reinterpret_cast<char *>(&record.first), 12, To)}));
  EXPECT_EQ(uintptr_t(device().data().find(&record.second)) % alignof(double), 0U);
}

TEST_P(Mapping, DeleteCannotTakeWhatIsHeld) {
  for (uint32_t flags : {To | Hold, To | 0U, To | 0U})
    ASSERT_OK(enter({whole(flags)}));
  ASSERT_OK(exit({whole(Delete)}));
  ASSERT_OK(exit({whole(0)}));
  ASSERT_TRUE(present(a.data()));
  poke(a[0], 9);
  ASSERT_OK(exit({whole(From | Hold)}));
  EXPECT_EQ(a[0], 9);
  EXPECT_FALSE(present(a.data()));
}

TEST_P(Mapping, EmptyAndNullEntriesOnlyLookUp) {
  ASSERT_OK(enter({whole(To)}));
  std::vector entries{entryOf(&a[3], 0, To), entryOf(b.data(), 0, To),
                      entryOf<int>(nullptr, 4, To | Present), entryOf(b.data(), 2, To | IfPresent)};
  ASSERT_OK(device().data().enter(entries));
  EXPECT_EQ(entries[0].device, device().data().find(&a[3]));
  for (size_t i : {1, 2, 3})
    EXPECT_EQ(entries[i].device, nullptr);
  ASSERT_OK(exit(entries));
  EXPECT_TRUE(present(a.data()));
}

TEST_P(Mapping, AnImplicitMapTakesThePartThatIsPresent) {
  ASSERT_OK(enter({entryOf(&a[2], 2, To)}));
  MapEntry implicit = whole(To | From | Implicit);
  ASSERT_OK(device().data().enter({&implicit, 1}));
  EXPECT_EQ(uintptr_t(implicit.device) + 8, uintptr_t(device().data().find(&a[2])));
  poke(a[3], 30);
  ASSERT_OK(exit({entryOf(&a[2], 2, 0)}));
  ASSERT_OK(exit({implicit}));
  EXPECT_EQ(a, (Ints{0, 1, 2, 30, 4, 5, 6, 7}));
}

TEST_P(Mapping, ABrokenRuleChangesNothing) {
  ASSERT_OK(enter({entryOf(&a[2], 2, To, "inner")}));
  MapEntry fresh = entryOf(b.data(), 2, To), again = entryOf(&a[2], 2, To);
  EXPECT_ERROR(enter({fresh, again, whole(To)}), Mapping, "'a'", "extends", "'inner'",
               device().info().name);
  MapEntry absent = entryOf(&a[6], 1, From | Present, "flux");
  EXPECT_ERROR(enter({fresh, again, absent}), Mapping, "'flux' is mapped with 'present'");
  EXPECT_ERROR(exit({again, absent}), Mapping, "'flux'", device().info().name);
  EXPECT_ERROR(update({absent}), Mapping, "'flux'");
  EXPECT_FALSE(present(b.data()));
  EXPECT_TRUE(present(&a[2]));
  ASSERT_OK(exit({again}));
  EXPECT_FALSE(present(&a[2]));
}

TEST_P(Mapping, RunningOutOfMemoryChangesNothing) {
  // Never touched, and above everything else, so that it comes last.
  char *nowhere = reinterpret_cast<char *>(uintptr_t(1) << 60);
  for (size_t size : {size_t(1) << 50, SIZE_MAX})
    EXPECT_ERROR(enter({whole(To), entryOf(nowhere, size, 0, "huge")}), OutOfMemory, "'huge'");
  EXPECT_FALSE(present(a.data()));
  EXPECT_EQ(count(Event::Allocate), count(Event::Release));
}

TEST_P(Mapping, UpdatesMoveOnlyThePresentPartsOfASection) {
  ASSERT_OK(enter({entryOf(&a[1], 2, To), entryOf(&a[5], 2, To)}));
  std::ranges::fill(a, -1);
  ASSERT_OK(update({whole(From), entryOf(b.data(), 2, From)}));
  EXPECT_EQ(a, (Ints{-1, 1, 2, -1, -1, 5, 6, -1}));
}

TEST_P(Mapping, StridedSectionsLeaveTheirGapsAlone) {
  Ints grid(100), expected(100);
  ASSERT_OK(enter({entryOf(grid.data(), 100, To)}));
  std::iota(grid.begin(), grid.end(), 0);
  // Columns 1, 3, 5, 7 and 9 of rows 2, 5 and 8.
  const Stride strides[] = {{5, 8}, {3, 120}};
  MapEntry section = entryOf(&grid[21], 69, To);
  section.strides = strides;
  section.run = 4;
  for (int row : {20, 50, 80})
    for (int column = 1; column < 10; column += 2)
      expected[row + column] = row + column;
  ASSERT_OK(update({section}));
  EXPECT_EQ(download(static_cast<int *>(device().data().find(grid.data())), 100), expected);

  std::ranges::fill(grid, -1);
  std::ranges::replace(expected, 0, -1);
  section.flags = From;
  ASSERT_OK(exit({section}));
  EXPECT_EQ(grid, expected);
}

TEST_P(Mapping, CopiesNeverDisturbAnAttachedPointer) {
  Record record{a.data(), 1};
  MapEntry outer = entryOf(&record, 1, To | From, "r"), inner = pointee(record, 8, To | From);
  ASSERT_OK(enter({inner, outer}));
  EXPECT_EQ(count(Event::CopyIn), 2U);
  void *attached = device().data().find(a.data());
  record.bound = 2;
  ASSERT_OK(enter({entryOf(&record, 1, To | Always | IfPresent)}));
  EXPECT_EQ(peek(record).data, attached);
  EXPECT_EQ(peek(record).bound, 2);

  poke(record.bound, 3);
  ASSERT_OK(update({entryOf(&record, 1, From)}));
  EXPECT_EQ(record.data, a.data());
  poke(record.bound, 4);
  ASSERT_OK(exit({inner, outer}));
  EXPECT_EQ(record.data, a.data());
  EXPECT_EQ(record.bound, 4);
}

TEST_P(Mapping, APointerKeepsItsDistanceFromASection) {
  Record record{a.data(), 0};
  MapEntry section = pointee(record, 2, To);
  section.begin += 12;
  ASSERT_OK(enter({entryOf(&record, 1, To)}));
  ASSERT_OK(enter({section}));
  EXPECT_EQ(uintptr_t(peek(record).data) + 12, uintptr_t(device().data().find(&a[3])));
}

TEST_P(Mapping, APointerFollowsReallocation) {
  Record record{a.data(), 0};
  ASSERT_OK(enter({entryOf(&record, 1, To), pointee(record, 8, To)}));
  ASSERT_OK(exit({pointee(record, 8, Delete)}));
  record.data = nullptr;
  ASSERT_OK(update({entryOf(&record, 1, From)}));
  EXPECT_EQ(record.data, nullptr);
  ASSERT_OK(update({entryOf(&record, 1, To)}));
  EXPECT_EQ(peek(record).data, nullptr);
  record.data = b.data();
  ASSERT_OK(enter({pointee(record, 2, To)}));
  EXPECT_EQ(peek(record).data, device().data().find(b.data()));
}

TEST_P(Mapping, AnArrayOfRecordsTravelsInOneCopyWithItsPointers) {
  std::vector<Record> records(8);
  std::vector entries{entryOf(records.data(), 8, To | From)};
  ASSERT_OK(enter({whole(To)}));
  for (int i = 0; i < 8; ++i)
    entries.push_back(pointee(records[i] = {&a[i], i}, 1, To));
  ASSERT_OK(enter(entries));
  EXPECT_EQ(count(Event::CopyIn), 2U);
  EXPECT_EQ(peek(records[5]).data, device().data().find(&a[5]));
  ASSERT_OK(exit(entries));
  EXPECT_EQ(records[5].data, &a[5]);
}

TEST_P(Mapping, AnUnchangedDescriptorIsNotCopiedAgain) {
  Record record{a.data(), 1};
  std::vector entries{entryOf(&record, 1, To | Always | IsDescriptor), pointee(record, 8, To)};
  ASSERT_OK(enter(entries));
  ASSERT_OK(enter(entries));
  EXPECT_EQ(count(Event::CopyIn), 2U);
  record.bound = 2;
  ASSERT_OK(enter(entries));
  EXPECT_EQ(peek(record).bound, 2);

  record.bound = 3;
  ASSERT_OK(update({entryOf(&record.bound, 1, To)}));
  record.bound = 2;
  ASSERT_OK(enter(entries));
  EXPECT_EQ(peek(record).bound, 2);
}

TEST_P(Mapping, AssociatedMemoryIgnoresTheCounts) {
  DataEnvironment &data = device().data();
  int *memory = upload(Ints(8, 9));
  ASSERT_OK(data.associate(a.data(), memory, 32, "a"));
  EXPECT_OK(data.associate(a.data(), memory, 32, "a"));
  EXPECT_ERROR(data.associate(&a[1], memory, 4, ""), Mapping, "'a' is already");
  ASSERT_OK(enter({whole(To)}));
  ASSERT_OK(exit({whole(From | Delete)}));
  EXPECT_EQ(a[0], 0);
  EXPECT_EQ(peek(a[0]), 9);
  EXPECT_ERROR(data.disassociate(&a[1]), Mapping, "not associated");
  ASSERT_OK(data.disassociate(a.data()));
  EXPECT_FALSE(present(a.data()));
}

TEST_P(Mapping, ReportsTheBytesOfEachVariable) {
  std::map<std::string, uint64_t> in, out;
  device().activity.listener = [&](const Event &event) {
    if (event.kind == Event::CopyIn || event.kind == Event::CopyOut)
      (event.kind == Event::CopyIn ? in : out)[event.name] += event.bytes;
  };
  std::vector entries{whole(To), entryOf(b.data(), 2, To | From, "b")};
  ASSERT_OK(enter(entries));
  ASSERT_OK(exit(entries));
  EXPECT_EQ(in, (decltype(in){{"a", 32}, {"b", 8}}));
  EXPECT_EQ(out, (decltype(out){{"b", 8}}));
}

TEST_P(Mapping, FindsEachOfManyMappingsAsTheyComeAndGo) {
  Ints cells(6000);
  for (size_t i = 0; i < cells.size(); i += 2)
    ASSERT_OK(enter({entryOf(&cells[i], 1, 0)}));
  for (size_t i = 0; i < cells.size(); ++i)
    ASSERT_EQ(present(&cells[i]), i % 2 == 0) << i;
  for (size_t i = 0; i < cells.size(); i += 2) {
    ASSERT_OK(exit({entryOf(&cells[i], 1, 0)}));
    ASSERT_OK(enter({entryOf(&cells[i + 1], 1, 0)}));
    ASSERT_TRUE(!present(&cells[i]) && present(&cells[i + 1])) << i;
  }
}

ON_PLUGINS(Mapping, "sim", "cuda", "hip", "omptarget");

} // namespace
} // namespace ompjit::test
