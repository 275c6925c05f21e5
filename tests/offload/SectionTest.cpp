#include "engine/offload/Section.h"

#include "devices/mapping/Rules.h"

#include <gtest/gtest.h>
#include <random>
#include <set>

namespace ompjit::engine {
namespace {

Operand constant(int64_t number) { return {Operand::Constant, number}; }
Operand addressOf(const void *object) { return constant(reinterpret_cast<int64_t>(object)); }

std::set<char *> bytesOf(const Section &section) {
  std::set<char *> bytes;
  (void)devices::forEachRun(section.begin, section.strides, [&](char *run) {
    for (uint64_t offset = 0; offset < section.run; ++offset)
      bytes.insert(run + offset);
    return Status();
  });
  return bytes;
}

TEST(Section, HoldsExactlyTheElementsOfAnyDescriptorsSection) {
  std::mt19937 random(1);
  auto between = [&](int64_t low, int64_t high) {
    return low + int64_t(random() % (high - low + 1));
  };
  std::vector<char> memory(1 << 20);
  for (int round = 0; round < 2000; ++round) {
    int64_t rank = between(0, 3), element = between(1, 8), pitch = element;
    char *base = memory.data() + memory.size() / 2;
    std::vector<int64_t> descriptor{reinterpret_cast<int64_t>(base), element, rank << 32};
    Map map{.form = Map::Descriptor};
    std::vector<char *> elements{base};
    for (int64_t dimension = 0; dimension < rank; ++dimension) {
      int64_t extent = between(1, 4), step = between(1, 2);
      int64_t stride = pitch * step * (between(0, 3) ? 1 : -1);
      int64_t lower = between(0, extent - 1), upper = between(lower - (round % 9 == 0), extent - 1);
      descriptor.insert(descriptor.end(), {1, extent, stride});
      map.bounds.push_back({constant(lower), constant(upper)});
      pitch *= step * extent;
      std::vector<char *> more;
      for (int64_t index = lower; index <= upper; ++index)
        for (char *first : elements)
          more.push_back(first + index * stride);
      elements = more;
    }
    map.address = addressOf(descriptor.data());

    std::set<char *> expected;
    for (char *first : elements)
      for (int64_t offset = 0; offset < element; ++offset)
        expected.insert(first + offset);
    Section section;
    findSection(map, nullptr, Extent::Mapped, section);
    ASSERT_EQ(bytesOf(section), expected) << "round " << round;
    ASSERT_EQ(section.size, expected.empty() ? 0 : *expected.rbegin() + 1 - *expected.begin());
    ASSERT_EQ(section.strides.empty(), section.size == expected.size()) << "round " << round;
  }
}

TEST(Section, TakesAStrideInElementsAsTheStep) {
  int array[100];
  Section section;
  findSection({.address = addressOf(array),
               .elementSize = 4,
               .bounds = {{constant(0), constant(99), constant(100), constant(10)}}},
              nullptr, Extent::Mapped, section);
  EXPECT_EQ(section.size, 364U);
  EXPECT_EQ(bytesOf(section).size(), 40U);
}

TEST(Section, FindsATransposedMemrefContiguous) {
  int array[12];
  int64_t memref[] = {0, reinterpret_cast<int64_t>(array), 0, 4, 3, 1, 4};
  Section section;
  findSection({.form = Map::Memref, .address = addressOf(memref), .elementSize = 4, .rank = 2},
              nullptr, Extent::Mapped, section);
  EXPECT_EQ(section.size, sizeof array);
  EXPECT_TRUE(section.strides.empty());
}

TEST(Section, DoesNotWrapAround) {
  double first = 0;
  Section section;
  findSection({.address = addressOf(&first),
               .elementSize = 8,
               .bounds = {{constant(0), constant(int64_t{1} << 61)}}},
              nullptr, Extent::Mapped, section);
  EXPECT_EQ(section.size, UINT64_MAX);
}

} // namespace
} // namespace ompjit::engine
