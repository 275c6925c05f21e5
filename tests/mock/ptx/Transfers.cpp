// Loads, stores, fences and address conversions.
#include "tests/mock/ptx/Addresses.h"
#include "tests/mock/ptx/Block.h"
#include "tests/mock/ptx/Lanewise.h"

#include <cstring>

namespace ompjit::mock::ptx {
namespace {

template <typename T>
Word read(const uint8_t *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value; // NOLINT(bugprone-signed-char-misuse): a signed load extends its sign.
}

/// The operands from 1 on get the values.
template <typename T>
void runLoad(Warp &warp, const Instruction &in, Mask mask) {
  Places places;
  if (in.space == Space::Param && in.operands[0].isConstant && in.count == 1 && mask == allLanes) {
    locate(warp, in, 1, places);
    std::fill_n(warp.row(in.operands[1]), warpLanes, read<T>(places.lane[0]));
    return;
  }
  locate(warp, in, mask, places);
  for (int i = 0; i < in.count; ++i) {
    Word *values = warp.row(in.operands[1 + i]);
    forLanes(mask,
             [&](unsigned lane) { values[lane] = read<T>(places.lane[lane] + i * sizeof(T)); });
  }
  if (in.access.atomicity == Atomicity::Atomic && (places.inGlobal || places.inShared))
    warp.notePoll(in, places.digest);
}

template <typename T>
void runStore(Warp &warp, const Instruction &in, Mask mask) {
  Places places;
  locate(warp, in, mask, places);
  for (int i = 0; i < in.count; ++i) {
    const Word *values = warp.row(in.operands[1 + i]);
    forLanes(mask, [&](unsigned lane) {
      std::memcpy(places.lane[lane] + i * sizeof(T), &values[lane], sizeof(T));
    });
  }
}

Handler decodeLoadOrStore(Statement &s, bool isLoad) {
  Instruction &out = s.out;
  takeOrdering(s);
  takeCacheHints(s);
  out.access.isNonCoherent = s.take("nc") || s.opcode == "ldu";
  out.count = 1 << (1 + s.choose({"v2", "v4", "v8"}));
  out.type = s.takeType();
  bindAddress(s, s.argument(isLoad), isLoad ? Use::Read : Use::Write);
  const Argument &values = s.argument(!isLoad);
  if (s.arguments.size() != 2 || (out.count > 1 && values.parts.size() != out.count))
    s.reject();
  for (int i = 0; i < out.count; ++i)
    out.operands[1 + i] = s.operand(out.count > 1 ? values.parts[i] : values, out.type);
  if (out.type.bits == 128) {
    out.type.bits = 64;
    out.count = 2;
    out.operands[2] = {out.operands[1].row + 1};
  }
  auto choose = [&]<typename T>(T) {
    return isLoad ? runLoad<T> : runStore<std::make_unsigned_t<T>>;
  };
  if (out.type.bits == 8)
    return out.type.kind == Type::Signed ? choose(int8_t()) : choose(uint8_t());
  return withInteger(out.type, choose);
}

void runFence(Warp &warp, const Instruction &in, Mask mask) {
  Races *races = warp.launch.races.get();
  if (races && in.acquires)
    races->acquire(warp.block.number, warp.firstThread, mask, in.access.scope);
  if (races && in.releases)
    races->release(warp.block.number, warp.firstThread, mask, in.access.scope);
}

Handler decodeFence(Statement &s) {
  takeOrdering(s);
  if (s.out.access.atomicity == Atomicity::Plain)
    s.out.acquires = s.out.releases = true;
  return s.bind(runFence);
}

Handler decodeAddressConversion(Statement &s) {
  bool toSpace = s.take("to");
  Space space = takeSpace(s);
  s.out.type = s.takeType();
  Word window = space == Space::Global  ? 0
                : space == Space::Const ? s.function.module.constBank
                                        : windowOf(space);
  s.out.offset = int64_t(toSpace ? -window : window);
  return decodeAddressOf(s);
}

Handler decodeSpaceTest(Statement &s) {
  s.out.space = takeSpace(s);
  if (s.out.space != Space::Const)
    return lanewise(
        s, [](const Instruction &in, Word address) { return spaceOf(address) == in.space; });
  s.out.offset = int64_t(s.function.module.constBank);
  return lanewise(s, [](const Instruction &in, Word address) {
    return in.offset && address - in.offset < constBankBytes;
  });
}

/// What only speaks to caches.
Handler decodeCacheControl(Statement &s) {
  takeSpace(s);
  takeCacheHints(s);
  s.choose({"L1", "L2"});
  if (s.opcode == "createpolicy") {
    s.require({"fractional", "range"});
    s.choose({"L2::evict_first", "L2::evict_unchanged"});
    s.takeType();
  }
  return runNothing;
}

} // namespace

Handler decodeTransfer(Statement &s) {
  std::string_view op = s.opcode;
  if (op == "ld" || op == "ldu" || op == "st")
    return decodeLoadOrStore(s, op != "st");
  if (op == "fence" || op == "membar")
    return decodeFence(s);
  if (op == "cvta")
    return decodeAddressConversion(s);
  if (op == "isspacep")
    return decodeSpaceTest(s);
  if (op == "prefetch" || op == "prefetchu" || op == "applypriority" || op == "createpolicy")
    return decodeCacheControl(s);
  return nullptr;
}

} // namespace ompjit::mock::ptx
