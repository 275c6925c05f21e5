#include "tools/common/Values.h"

#include "tests/api/Support.h"

namespace ompjit::test {
namespace {

using namespace tools;

std::string reread(std::string_view text, Element element = Element::Unknown) {
  Array value = must(parseValue(text, element, Order::ColumnMajor));
  EXPECT_TRUE(value.isContiguous(Order::ColumnMajor));
  return formatValue(value);
}

TEST(Values, ReadsNumbersAsTheLanguagesSpellThem) {
  EXPECT_EQ(reread("[+1, 2.5d0, -1.D+2, .5, 1E3,]"), "f64[5] [1, 2.5, -100, 0.5, 1000]");
  EXPECT_EQ(reread("[.TRUE., False, 1]", Element::I1), "i1[3] [true, false, true]");
  EXPECT_EQ(reread("[(1d0, -2), 3]"), "c64[2] [(1,-2), (3,0)]");
}

TEST(Values, ReadsNestedAndTypedLists) {
  EXPECT_EQ(reread("i32:[[1,2,3], [4,5,6]]", Element::F64), "i32[2,3]\n[[1, 2, 3],\n [4, 5, 6]]");
  EXPECT_EQ(reread("range:i32:2x3"), "i32[2,3]\n[[0, 1, 2],\n [3, 4, 5]]");
  EXPECT_EQ(reread("[[],[]]"), "i64[2,0]\n[]");
}

TEST(Values, RefusesWhatIsAmbiguous) {
  auto parse = [](const std::string &text) { return parseValue(text, Element::I8, {}); };
  for (const char *ragged : {"[[1,2],[3]]", "[1,[2]]", "[[1],2]", "[[],1]", "[[],[1]]"})
    EXPECT_TRUE(failsWith(parse(ragged), ErrorKind::Input, "one shape")) << ragged;
  for (const char *wrong : {"[1 2]", "[1,,2]", "1,5", "1.5", "+-1", "300", "[1", ""})
    EXPECT_TRUE(failsWith(parse(wrong), ErrorKind::Input, "not a value of type i8")) << wrong;
  EXPECT_FALSE(parse(std::string(100000, '[') + std::string(100000, ']')));
}

} // namespace
} // namespace ompjit::test
