// `cvt`.
#include "tests/mock/ptx/Formats.h"
#include "tests/mock/ptx/Lanewise.h"

namespace ompjit::mock::ptx {
namespace {

enum Conversion : uint8_t { toIntegral = 1, clampsAtZero = 2 };

[[gnu::noinline]] Word convert(const Instruction &in, Word bits) {
  const Type to = in.type;
  long double x = valueOf(bits, in.from, in.flush && in.from.bits == 32);
  if (in.mode & toIntegral)
    x = Format::toInteger(x, in.rounding);
  if (to.isReal()) {
    Format format(to);
    x = in.saturate ? saturated(x) : in.mode & clampsAtZero && x < 0 ? 0 : x;
    bits = format.encode(x, in.rounding);
    return in.flush && to.bits == 32 ? format.flushed(bits) : bits;
  }
  Word half = Word(1) << (to.bits - 1);
  if (std::isnan(x))
    return in.from.bits == 64 || to.bits == 64 ? to.extend(half) : 0;
  if (to.kind == Type::Signed)
    return int64_t(std::clamp<long double>(x, -1.0L * half, half - 1));
  return Word(std::clamp<long double>(x, 0, 2 * half - 1));
}

/// The commonest conversions of `From`, on the host's own arithmetic. Null for the others.
template <typename From>
Handler decodeUsual(Statement &s) {
  const Instruction &out = s.out;
  if (out.type.isReal() && out.rounding == Rounding::Nearest && !out.mode)
    return withReal(out.type,
                    [&]<typename To>(To) { return lanewise(s, [](From a) { return To(a); }); });
  if constexpr (std::is_floating_point_v<From>)
    if (out.type.kind == Type::Signed && out.rounding == Rounding::Zero)
      return lanewise(s, [](const Instruction &in, From a) {
        return std::fabs(a) < From(INT32_MAX) ? Word(int32_t(a)) : convert(in, toBits(a));
      });
  return nullptr;
}

} // namespace

Handler decodeConversion(Statement &s) {
  if (s.opcode != "cvt")
    return nullptr;
  Instruction &out = s.out;
  out.type = s.takeType();
  out.from = s.takeType();
  int rounding = s.choose({"rn", "rz", "rm", "rp", "rni", "rzi", "rmi", "rpi"});
  out.rounding = Rounding(std::max(rounding, 0) % 4);
  out.mode = (rounding >= 4) * toIntegral | s.take("relu") * clampsAtZero;
  out.flush = s.take("ftz");
  out.saturate = s.take("sat");
  if (out.type.paired)
    return lanewise(s, [](const Instruction &in, Word high, Word low) {
      return convert(in, high) << 16 | convert(in, low);
    });
  if (!out.type.isReal() && !out.from.isReal() && !out.saturate)
    return lanewise(
        s, [](const Instruction &in, Word a) { return in.type.extend(in.from.extend(a)); });
  auto usual = [&]<typename From>(From) { return decodeUsual<From>(s); };
  if (out.type.bits >= 32 && out.from.bits >= 32 && !out.flush && !out.saturate)
    if (Handler handler =
            out.from.isReal() ? withReal(out.from, usual) : withInteger(out.from, usual))
      return handler;
  return lanewise(s, [](const Instruction &in, Word a) { return convert(in, a); });
}

} // namespace ompjit::mock::ptx
