// `setp`, `set` and `slct`.
#include "tests/mock/ptx/Formats.h"
#include "tests/mock/ptx/Lanewise.h"

namespace ompjit::mock::ptx {
namespace {

/// A comparison's mode is the set of relations in which it holds.
enum Relation : uint8_t { less = 1, equal = 2, greater = 4, unordered = 8 };

template <typename T>
bool holds(const Instruction &in, T a, T b) {
  return in.mode & (a < b ? less : a == b ? equal : a > b ? greater : unordered);
}

/// `setp` and `set`: operands 0 and 1 are results, 2 and 3 are compared, and 4 is combined.
void runCompare(Warp &warp, const Instruction &in, Mask mask) {
  const Mask extra = in.variant ? warp.truth(in.operands[4]) : 0;
  const Word yes = in.type.isReal() ? Format(in.type).encode(1, Rounding::Nearest) : ~Word(0);
  forLanes(mask, [&](unsigned lane) {
    auto compare = [&](int shift) {
      auto source = [&](int i) {
        return valueOf(warp.row(in.operands[i])[lane] >> shift, in.from, in.flush);
      };
      return holds(in, source(2), source(3));
    };
    bool first = compare(0), results[] = {first, in.from.paired ? compare(16) : !first};
    for (bool c = extra >> lane & 1; int i : {0, 1}) {
      bool forms[] = {results[i], results[i] && c, results[i] || c, results[i] != c};
      warp.row(in.operands[i])[lane] = forms[in.variant] ? yes : 0;
    }
  });
}

Handler decodeCompare(Statement &s) {
  Instruction &out = s.out;
  if (s.opcode == "set")
    out.type = s.takeType();
  if (out.type.paired)
    s.reject();
  Type type = out.from = s.takeType();
  if (int form = s.choose({"lo", "ls", "hi", "hs"}); form >= 0)
    out.mode = (form < 2 ? less : greater) | (form % 2 ? equal : 0);
  else
    out.mode = 1 + s.require({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu",
                              "gtu", "neu", "geu"});
  out.variant = 1 + s.choose({"and", "or", "xor"});
  out.flush = s.take("ftz");
  if (s.opcode == "setp" && !out.variant && !out.flush && s.argument(0).parts.empty()) {
    auto usual = [&]<typename T>(T) {
      return lanewise(s, [](const Instruction &in, T a, T b) { return holds(in, a, b); });
    };
    if (!type.isReal())
      return withInteger(type, usual);
    if (type.bits >= 32)
      return withReal(type, usual);
  }
  s.bindResults();
  for (int i = 1; i < (out.variant ? 4 : 3); ++i)
    out.operands[i + 1] = s.operand(s.argument(i), i == 3 ? predicateType : type);
  return runCompare;
}

} // namespace

Handler decodeComparison(Statement &s) {
  if (s.opcode == "setp" || s.opcode == "set")
    return decodeCompare(s);
  if (s.opcode != "slct")
    return nullptr;
  s.out.type = s.takeType();
  s.out.flush = s.take("ftz");
  s.out.mode = s.require({"s32", "f32"});
  return lanewise(s, [](const Instruction &in, Word a, Word b, Word c) {
    return valueOf(c, {in.mode ? Type::Float : Type::Signed, 32}, in.flush) >= 0 ? a : b;
  });
}

} // namespace ompjit::mock::ptx
