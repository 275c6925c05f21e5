// `atom` and `red`.
#include "tests/mock/ptx/Addresses.h"
#include "tests/mock/ptx/Block.h"
#include "tests/mock/ptx/Formats.h"

#include <cstring>

namespace ompjit::mock::ptx {
namespace {

enum Operation : uint8_t { Add, Min, Max, And, Or, Xor, Inc, Dec, Exchange, CompareAndSwap };
enum AtomicOperand { oldOperand = 1, valueOperand, swapOperand };

Word addReals(Type type, Word a, Word b, bool flush) {
  if (type.bits == 64)
    return std::bit_cast<Word>(std::bit_cast<double>(a) + std::bit_cast<double>(b));
  Format format(type);
  auto read = [&](Word x) { return double(format.decode(flush ? format.flushed(x) : x)); };
  Word sum = format.encode(read(a) + read(b), Rounding::Nearest);
  return flush ? format.flushed(sum) : sum;
}

Word updated(const Instruction &in, bool isGlobal, Word old, Word value) {
  const Type type = in.type;
  if (type.isReal()) // In global memory, `atom.add.f32` flushes subnormals.
    return addReals(type, old, value, type.bits == 32 && isGlobal) |
           (type.paired ? addReals(type, old >> 16, value >> 16, false) << 16 : 0);
  old = type.extend(old);
  value = type.extend(value);
  bool isLess = type.kind == Type::Signed ? int64_t(old) < int64_t(value) : old < value;
  switch (in.mode) {
  case Add:
    return old + value;
  case Min:
    return isLess ? old : value;
  case Max:
    return isLess ? value : old;
  case And:
    return old & value;
  case Or:
    return old | value;
  case Xor:
    return old ^ value;
  case Inc:
    return isLess ? old + 1 : 0;
  default:
    return old == 0 || old > value ? value : old - 1;
  }
}

void runAtomic(Warp &warp, const Instruction &in, Mask mask) {
  using Value = std::array<Word, 2>;
  Places places;
  locate(warp, in, mask, places);
  const unsigned size = in.type.bytes();
  const bool isLong = size == sizeof(Value);
  Word *result = warp.row(in.operands[oldOperand]);
  forLanes(mask, [&](unsigned lane) {
    auto source = [&](int index) {
      const Word *row = warp.row(in.operands[index]);
      return Value{row[lane], isLong ? row[warpLanes + lane] : 0};
    };
    Value old{}, value = source(valueOperand);
    std::memcpy(&old, places.lane[lane], size);
    places.digest += value[0];
    if (in.mode == CompareAndSwap)
      value = std::memcmp(&old, &value, size) == 0 ? source(swapOperand) : old;
    else if (in.mode != Exchange)
      value[0] = updated(in, places.inGlobal >> lane & 1, old[0], value[0]);
    warp.launch.changes += std::memcmp(&old, &value, size) != 0;
    std::memcpy(places.lane[lane], &value, size);
    result[lane] = old[0];
    if (isLong)
      result[warpLanes + lane] = old[1];
  });
  if (in.operands[oldOperand].row != sink.row)
    warp.notePoll(in, places.digest);
}

} // namespace

Handler decodeAtomic(Statement &s) {
  const bool returns = s.opcode == "atom";
  if (!returns && s.opcode != "red")
    return nullptr;
  Instruction &out = s.out;
  takeOrdering(s);
  takeCacheHints(s);
  out.access.atomicity = Atomicity::Atomic;
  out.mode = s.require({"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"});
  s.take("noftz");
  out.type = s.takeType();
  if (s.arguments.size() != 2U + returns + (out.mode == CompareAndSwap) ||
      (out.type.isReal() && out.mode != Add))
    s.reject();
  bindAddress(s, s.arguments[returns], Use::Update);
  out.operands[oldOperand] = returns ? s.operand(s.arguments[0], out.type) : sink;
  for (size_t i = 1 + returns; i < s.arguments.size(); ++i)
    out.operands[i + !returns] = s.operand(s.arguments[i], out.type);
  return runAtomic;
}

} // namespace ompjit::mock::ptx
