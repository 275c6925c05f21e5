#include "tests/mock/ptx/Addresses.h"

#include "tests/mock/ptx/Block.h"

namespace ompjit::mock::ptx {
namespace {

class Locator {
public:
  Locator(Warp &warp, const Instruction &in, Places &places)
      : warp(warp), in(in), places(places), request(warp.launch, warp.block, in.access),
        size(in.access.bytes) {}

  void run(Mask mask) {
    switch (in.space) {
    case Space::Global:
      return forEach(mask, [&](unsigned lane, Word address) { return global(lane, address); });
    case Space::Local:
      return forEach(mask, [&](unsigned lane, Word address) { return local(lane, address); });
    case Space::Generic:
      return forEach(mask, [&](unsigned lane, Word address) {
        Space space = spaceOf(address);
        return inSpace(space, lane, space == Space::Global ? address : address - windowOf(space));
      });
    default:
      forEach(mask, [&](unsigned lane, Word address) { return inSpace(in.space, lane, address); });
    }
  }

private:
  template <typename Find>
  [[gnu::always_inline]] void forEach(Mask mask, Find find) {
    const Word *bases = warp.row(in.operands[0]);
    const Word width = in.operands[0].bits < 64 ? UINT32_MAX : UINT64_MAX, offset = in.offset;
    Word digest = 0;
    forLanes(mask, [&](unsigned lane) {
      Word address = (bases[lane] + offset) & width;
      if (address & (size - 1))
        fault(misalignedAddress, lane, "is misaligned", in.space, address);
      places.lane[lane] = find(lane, address);
      digest += address;
    });
    places.digest = digest;
  }

  [[gnu::always_inline]] uint8_t *inSpace(Space space, unsigned lane, Word address) {
    if (space == Space::Global)
      return global(lane, address);
    if (space == Space::Local)
      return local(lane, address);
    return space == Space::Shared ? shared(lane, address) : readOnly(space, lane, address);
  }

  [[gnu::always_inline]] uint8_t *global(unsigned lane, Word address) {
    places.inGlobal |= Mask(1) << lane;
    return request.global(warp.firstThread + lane, address);
  }

  [[gnu::always_inline]] uint8_t *local(unsigned lane, Word address) {
    if (in.access.use == Use::Update)
      fault(invalidAddressSpace, lane, "is not allowed", Space::Local, address);
    if (!fits(address, localStart, warp.top[lane]))
      fault(illegalAddress, lane, "is out of bounds", Space::Local, address);
    return &warp.stacks[lane][address - localStart];
  }

  [[gnu::always_inline]] uint8_t *shared(unsigned lane, Word address) {
    const std::vector<uint8_t> &owned = warp.block.kernel.ownsShared;
    Word at = address;
    if (fits(address, dynamicSharedStart, warp.launch.dynamicShared))
      at = owned.size() + (address - dynamicSharedStart);
    else if (!fits(address, 0, owned.size()) || !owned[at] || !owned[at + size - 1])
      fault(illegalAddress, lane, "is out of bounds", Space::Shared, address);
    places.inShared |= Mask(1) << lane;
    request.shared(warp.firstThread + lane, at);
    return &warp.block.shared[at];
  }

  uint8_t *readOnly(Space space, unsigned lane, Word address) {
    if (in.access.use != Use::Read)
      fault(invalidAddressSpace, lane, "is not allowed", space, address);
    if (std::vector<uint8_t> &bytes = warp.launch.parameters;
        space == Space::Param && fits(address, paramStart, bytes.size()))
      return &bytes[address - paramStart];
    if (const Module &module = warp.path.frame->function.module;
        space == Space::Const && fits(address, 0, module.constBytes))
      return memory().bytesAt(module.constBank + address, size);
    fault(illegalAddress, lane, "is out of bounds", space, address);
  }

  bool fits(Word address, Word start, Word bytes) const {
    return address - start < bytes && address - start + size <= bytes;
  }

  [[noreturn, gnu::cold, gnu::noinline]] void fault(Code code, unsigned lane, const char *what,
                                                    Space space, Word address) const {
    constexpr const char *names[] = {"generic", "global", "shared", "local", "const", "param"};
    request.fault(code, warp.firstThread + lane,
                  concat(what, ": ", names[int(space)], " address ", hex(address)));
  }

  Warp &warp;
  const Instruction &in;
  Places &places;
  Request request;
  const Word size;
};

} // namespace

void locate(Warp &warp, const Instruction &in, Mask mask, Places &places) {
  Races *races = warp.launch.races.get();
  if (races && in.releases)
    races->release(warp.block.number, warp.firstThread, mask, in.access.scope);
  Locator(warp, in, places).run(mask);
  if (races && in.acquires)
    races->acquire(warp.block.number, warp.firstThread, mask, in.access.scope);
}

Space takeSpace(Statement &s) {
  if (s.take("shared::cta") || s.take("shared::cluster"))
    return Space::Shared;
  if (s.take("param::entry") || s.take("param::func"))
    return Space::Param;
  return Space(1 + s.choose({"global", "shared", "local", "const", "param"}));
}

void takeOrdering(Statement &s) {
  enum { weak, isVolatile, relaxed, acquire, release, both };
  int order = s.choose({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc"});
  s.take("mmio");
  s.out.access.atomicity = order > weak ? Atomicity::Atomic : Atomicity::Plain;
  s.out.acquires = order == acquire || order >= both;
  s.out.releases = order >= release;
  // Without a launch attribute that the mock lacks, a cluster is one block.
  s.out.access.scope = s.choose({"cta", "cluster"}) >= 0 ? Scope::Team : Scope::Device;
  s.choose({"gpu", "gl", "sys"});
}

void takeCacheHints(Statement &s) {
  s.choose({"ca", "cg", "cs", "cv", "lu", "wb", "wt"});
  s.choose({"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last",
            "L1::no_allocate"});
  s.choose({"L2::evict_normal", "L2::evict_first", "L2::evict_last"});
  s.choose({"L2::64B", "L2::128B", "L2::256B"});
  if (s.take("L2::cache_hint") && !s.arguments.empty())
    s.arguments.pop_back();
}

void bindAddress(Statement &s, const Argument &address, Use use) {
  if (address.kind != Argument::Address)
    s.reject();
  Space space = takeSpace(s);
  const Argument &base = address.parts[0];
  bool isVariable = base.kind == Argument::Variable;
  if (space == Space::Param && (isVariable ? base.space == Space::Local : !s.function.isKernel))
    space = Space::Local;
  if (isVariable && space != Space::Generic && space != base.space)
    fail(invalidPtx, "the variable is not in the instruction's space");
  s.out.space = isVariable ? base.space : space;
  s.out.operands[0] = s.address(address);
  s.out.access.use = use;
  s.out.access.bytes = s.out.type.bytes() * s.out.count;
  s.out.access.site = s.out.line;
}

} // namespace ompjit::mock::ptx
