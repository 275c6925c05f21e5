// Sections with gaps, against a model that keeps each byte by itself.
#include "devices/mapping/Shape.h"
#include "tests/devices/Fixture.h"

#include <random>
#include <set>

namespace ompjit::test {
namespace {

struct RandomSection {
  explicit RandomSection(std::mt19937 &random) {
    auto upTo = [&](int64_t most) { return int64_t(random() % most) + 1; };
    entry.begin = reinterpret_cast<char *>(1000 + upTo(12));
    entry.size = entry.run = upTo(3);
    for (int64_t rank = upTo(3); --rank;) {
      strides.push_back({1 + upTo(3), int64_t(entry.size) + upTo(4) - 1});
      entry.size += (strides.back().count - 1) * strides.back().bytes;
    }
    entry.strides = strides;
    for (uint64_t offset = 0; offset < entry.size; ++offset) {
      uint64_t rest = offset;
      for (auto stride = strides.rbegin(); stride != strides.rend(); ++stride)
        rest -= std::min<uint64_t>(rest / stride->bytes, stride->count - 1) * stride->bytes;
      if (rest < entry.run)
        bytes.insert(uintptr_t(entry.begin) + offset);
    }
  }

  MapEntry entry;
  std::vector<Stride> strides;
  std::set<uintptr_t> bytes;
};

TEST(Shapes, AgreeWithSetsOfBytes) {
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    RandomSection a(random), b(random), c(random);
    Shape one = Shape::of(a.entry), others[] = {Shape::of(b.entry), Shape::of(c.entry)};
    std::vector<uintptr_t> expected, found;
    std::ranges::set_intersection(a.bytes, b.bytes, std::back_inserter(expected));
    for (Range part = one.sharedAfter(others[0], 0); !part.empty();
         part = one.sharedAfter(others[0], part.end))
      for (uintptr_t byte = part.begin; byte < part.end; ++byte)
        found.push_back(byte);
    ASSERT_EQ(found, expected) << round;
    b.bytes.merge(c.bytes);
    ASSERT_EQ(one.isWithin(others), std::ranges::includes(b.bytes, a.bytes)) << round;
  }
}

class Interleaving : public PluginTest {
protected:
  static constexpr int side = 64;

  MapEntry row(int number, uint32_t flags) {
    MapEntry entry = entryOf(&matrix[0][number], side * (side - 1) + 1, flags);
    entry.strides = stride;
    entry.run = sizeof(int);
    return entry;
  }

  int matrix[side][side] = {};
  Stride stride[1] = {{side, side * sizeof(int)}};
};

TEST_P(Interleaving, RowsShareOneAllocation) {
  for (int number = 0; number < side; ++number)
    ASSERT_OK(enter({row((number + 20) % side, To)}));
  auto *first = static_cast<int *>(device().data().find(&matrix[0][0]));
  for (int number = 0; number < side; ++number)
    EXPECT_EQ(device().data().find(&matrix[0][number]), first + number);
  for (int number = 0; number < side; ++number) {
    poke(matrix[3][number], number);
    ASSERT_OK(exit({row(number, From)}));
    EXPECT_EQ(matrix[3][number], number);
    EXPECT_FALSE(present(&matrix[3][number]));
  }
}

TEST_P(Interleaving, APartlyPresentSectionIsAnError) {
  ASSERT_OK(enter({row(1, To)}));
  EXPECT_ERROR(enter({row(2, To), entryOf(&matrix[5][0], 2, To)}), Mapping, "extends");
  EXPECT_ERROR(enter({row(2, To | Present)}), Mapping, "present");
  EXPECT_FALSE(present(&matrix[0][2]));
  ASSERT_OK(exit({row(1, 0)}));
}

ON_PLUGINS(Interleaving, "sim", "cuda", "omptarget");

} // namespace
} // namespace ompjit::test
