#include "tests/mock/amdgpu/Places.h"

#include "tests/mock/amdgpu/Statement.h"

namespace ompjit::mock::amdgpu {
namespace {

void checkFlatScratch(const Wave &wave) {
  if (wave.pair(flatScratch) != wave.scratchAddress)
    fail(illegalAddress, "an access to scratch, with FLAT_SCRATCH not at the wave's own");
}

} // namespace

bool takeSegment(Statement &statement, Instruction &in) {
  constexpr std::pair<std::string_view, Segment> segments[] = {{"flat_", Segment::Flat},
                                                               {"global_", Segment::Global},
                                                               {"scratch_", Segment::Scratch},
                                                               {"buffer_", Segment::Buffer},
                                                               {"ds_", Segment::Shared}};
  for (auto [prefix, segment] : segments)
    if (statement.takePrefix(prefix)) {
      in.segment = segment;
      return true;
    }
  return false;
}

void takeAccessModifiers(Statement &statement, Instruction &in) {
  in.immediate = statement.takeNumber("offset");
  // The machine code marks an atomic load or store only by the caches that it must pass. LDS has
  // none, nor has a store on gfx90a; and a compare-and-swap loop starts with an unmarked load.
  Access &access = in.access;
  bool isMarked = false, mayBeUnmarked = access.use == Use::Read || in.segment == Segment::Shared;
  if (statement.processor == Processor::Gfx90a) {
    isMarked = statement.takeFlag("glc");
    mayBeUnmarked = true;
    statement.takeFlag("slc");
    statement.takeFlag("scc");
  } else {
    bool passesTeam = statement.takeFlag("sc0"), passesDevice = statement.takeFlag("sc1");
    isMarked = passesTeam || passesDevice;
    if (passesTeam && !passesDevice && access.use != Use::Update)
      access.scope = Scope::Team;
    statement.takeFlag("nt");
  }
  access.atomicity = isMarked || access.use == Use::Update ? Atomicity::Atomic
                     : mayBeUnmarked                       ? Atomicity::Perhaps
                                                           : Atomicity::Plain;
}

uint32_t scratchOffset(const Wave &wave, const Instruction &in) {
  uint32_t scalar = wave.read(in.sources[scalarAddress]);
  if (in.segment == Segment::Scratch) {
    checkFlatScratch(wave);
    return scalar + in.immediate;
  }
  // A buffer's scalar offset is added after swizzling, so it counts the bytes of all lanes.
  constexpr uint64_t addressMask = (uint64_t(1) << 48) - 1;
  const uint32_t *descriptor = &wave.scalars[in.sources[bufferDescriptor].index];
  uint64_t base = wave.pair(in.sources[bufferDescriptor].index) & addressMask;
  const auto &flags = Dispatch::scratchBufferFlags;
  if (base != wave.scratchAddress || (descriptor[1] & ~0xffff) != flags[0] ||
      descriptor[2] != flags[1] || descriptor[3] != flags[2] || scalar % sizeof(Row))
    fail(illegalAddress, "an access to a buffer that is not the wave's scratch");
  return scalar / waveLanes + in.immediate;
}

Places::Places(Wave &wave, const Instruction &in, int32_t offset)
    : wave(wave), in(in), request(wave.launch, wave.workgroup, in.access) {
  const Operand &vector = in.sources[vectorAddress];
  Mask active = wave.active();
  unsigned lanes = lanesToCover(active);
  const Row *rows = wave.rows(vector);
  if (vector.kind == Operand::Off)
    addresses.fill(0);
  else if (vector.words == 1)
    forFirstLanes(lanes, [&](size_t lane) { addresses[lane] = rows[0][lane]; });
  else
    forFirstLanes(lanes, [&](size_t lane) {
      addresses[lane] = rows[0][lane] | uint64_t(rows[1][lane]) << 32;
    });

  auto add = [&](uint64_t base, uint64_t kept) {
    forFirstLanes(lanes, [&](size_t lane) { addresses[lane] = (addresses[lane] + base) & kept; });
  };
  switch (in.segment) {
  case Segment::Flat:
    locateFlat(offset);
    break;
  case Segment::Global:
    global = active;
    add(wave.read(in.sources[scalarAddress]) + offset, UINT64_MAX);
    break;
  case Segment::Shared:
    shared = active;
    add(offset, UINT32_MAX);
    break;
  case Segment::Scratch:
  case Segment::Buffer:
    scratch = active;
    add(active ? scratchOffset(wave, in) : 0, UINT32_MAX);
    break;
  }
}

/// The hardware picks the aperture before it adds the instruction's offset.
void Places::locateFlat(int32_t offset) {
  Mask active = wave.active(), inShared = 0, inScratch = 0;
  forFirstLanes(lanesToCover(active), [&](size_t lane) {
    uint64_t aperture = addresses[lane] >> 32, address = addresses[lane] + offset;
    uint64_t isShared = aperture == sharedAperture, isScratch = aperture == privateAperture;
    inShared |= isShared << lane;
    inScratch |= isScratch << lane;
    addresses[lane] = isShared | isScratch ? uint32_t(address) : address;
  });
  shared = active & inShared;
  scratch = active & inScratch;
  global = active & ~(inShared | inScratch);
  if (scratch)
    checkFlatScratch(wave);
}

/// A team's waves share a cache, so a fence within a team leaves no instruction of its own: each
/// atomic access must be taken for one. On gfx90a a release to the device is only a wait until the
/// wave's stores are done, which the compiler leaves out where none is in flight.
void Places::orderBefore() {
  if (!wave.launch.races)
    return;
  if (global && wave.program.processor == Processor::Gfx90a && !wave.hasStoresInFlight)
    wave.release(Scope::Device);
  else if (in.access.atomicity == Atomicity::Atomic)
    wave.release(Scope::Team);
  wave.hasStoresInFlight |= global && in.access.use == Use::Write;
}

void Places::orderAfter() {
  if (in.access.atomicity == Atomicity::Atomic)
    wave.acquire(Scope::Team);
}

void Places::notePoll() {
  uint64_t digest = wave.workgroup.number;
  forLanes(global | shared, [&](unsigned lane) {
    digest = (digest * 31 + addresses[lane]) * 31 + wave.read(in.sources[data], lane);
  });
  if ((global | shared) && wave.polls.repeats(wave.launch, in.access.site, digest))
    wave.yield(/*isSpinning=*/true);
}

} // namespace ompjit::mock::amdgpu
