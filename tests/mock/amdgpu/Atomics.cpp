// Atomic updates of global memory and LDS. A wave's lanes take their turns from the lowest up.
#include "tests/mock/amdgpu/Places.h"
#include "tests/mock/amdgpu/Reals.h"
#include "tests/mock/amdgpu/Statement.h"

namespace ompjit::mock::amdgpu {
namespace {

struct Atomic {
  Update update;
  unsigned bytes;
  bool hasSecondData;
};

/// The names are those of the LDS instructions.
struct AtomicTable : Table<Atomic> {
  template <typename T, typename Function>
  void add(const std::string &name, Function) {
    constexpr bool hasSecondData = std::is_invocable_v<Function, T, T, T>;
    Update update = [](uint64_t old, uint64_t data, uint64_t second) -> uint64_t {
      if constexpr (hasSecondData)
        return toBits(Function()(fromBits<T>(old), fromBits<T>(data), fromBits<T>(second)));
      else
        return toBits(Function()(fromBits<T>(old), fromBits<T>(data)));
    };
    emplace(name, Atomic{update, sizeof(T), hasSecondData});
  }
};

template <typename U, typename Real>
void addForWidth(AtomicTable &table) {
  using I = std::make_signed_t<U>;
  std::string b = concat("_b", 8 * sizeof(U)), u = suffixOf<U>(), i = suffixOf<I>();
  table.add<U>("add" + u, std::plus<U>());
  table.add<U>("sub" + u, std::minus<U>());
  table.add<U>("rsub" + u, [](U old, U data) { return data - old; });
  table.add<U>("inc" + u, [](U old, U top) { return old >= top ? 0 : old + 1; });
  table.add<U>("dec" + u, [](U old, U top) { return old == 0 || old > top ? top : old - 1; });
  table.add<U>("min" + u, [](U old, U data) { return std::min(old, data); });
  table.add<U>("max" + u, [](U old, U data) { return std::max(old, data); });
  table.add<I>("min" + i, [](I old, I data) { return std::min(old, data); });
  table.add<I>("max" + i, [](I old, I data) { return std::max(old, data); });
  table.add<U>("and" + b, std::bit_and<U>());
  table.add<U>("or" + b, std::bit_or<U>());
  table.add<U>("xor" + b, std::bit_xor<U>());
  table.add<U>("mskor" + b, [](U old, U cleared, U set) { return (old & ~cleared) | set; });
  table.add<U>("wrxchg" + b, [](U, U data) { return data; });
  table.add<U>("cmpst" + b, [](U old, U wanted, U data) { return old == wanted ? data : old; });
  std::string f = suffixOf<Real>();
  table.add<Real>("add" + f, std::plus<Real>());
  table.add<Real>("min" + f, [](Real old, Real data) { return minimum(old, data); });
  table.add<Real>("max" + f, [](Real old, Real data) { return maximum(old, data); });
}

const Atomic *find(std::string_view name) {
  static const AtomicTable table = [] {
    AtomicTable table;
    addForWidth<uint32_t, float>(table);
    addForWidth<uint64_t, double>(table);
    table.add<Pair<Half>>("pk_add_f16", [](Pair<Half> old, Pair<Half> data) {
      return Pair<Half>{Half(old.low + data.low), Half(old.high + data.high)};
    });
    return table;
  }();
  auto found = table.find(name);
  return found == table.end() ? nullptr : &found->second;
}

bool isDeviceMemory(uint64_t address) {
  const Memory::Allocation *allocation = memory().find(address, 1);
  return allocation && allocation->device != Memory::pinned;
}

void runAtomic(Wave &wave, const Instruction &in) {
  Places places(wave, in, in.immediate);
  unsigned bytes = in.access.bytes;
  if (places.scratch && bytes == 8)
    places.fault(invalidAddressSpace, std::countr_zero(places.scratch),
                 "is in scratch, where the hardware would drop it");
  places.orderBefore();
  Row old[2];
  bool hasChanged = false;
  forLanes(wave.active(), [&](unsigned lane) {
    uint64_t address = places.addresses[lane];
    if (address % bytes)
      places.fault(misalignedAddress, lane, concat("at ", hex(address), " is misaligned"));
    bool isGlobal = places.global >> lane & 1;
    void *place = isGlobal ? places.globalBytes(lane)
                  : places.shared >> lane & 1
                      ? places.sharedBytes(lane)
                      : static_cast<void *>(&(*wave.scratchRow(address, bytes))[lane]);
    if (isGlobal && in.needsDeviceMemory && !isDeviceMemory(address))
      places.fault(illegalAddress, lane, "is in host memory, where the hardware would drop it");

    uint64_t before = 0, operand = wave.read(in.sources[data], lane), after = 0;
    std::memcpy(&before, place, bytes);
    if (isGlobal && in.flushesDenormals) {
      auto flush = [](uint64_t bits) { return toBits(flushed(fromBits<float>(bits))); };
      after = flush(in.update(flush(before), flush(operand), 0));
    } else {
      after = in.update(before, operand, wave.read(in.sources[secondData], lane));
    }
    std::memcpy(place, &after, bytes);
    hasChanged |= after != before;
    old[0][lane] = before;
    old[1][lane] = before >> 32;
  });
  places.orderAfter();
  if (hasChanged)
    ++wave.launch.changes;
  else if (in.result.words)
    places.notePoll();
  for (unsigned word = 0; word < in.result.words; ++word)
    merge(wave.rows(in.result)[word], old[word], wave.active());
}

/// The LDS instruction that does the same as a flat or global one.
std::string sharedName(Statement &statement) {
  constexpr std::pair<std::string_view, std::string_view> names[] = {
      {"swap", "wrxchg_b"}, {"cmpswap", "cmpst_b"}, {"add", "add_u"},  {"sub", "sub_u"},
      {"smin", "min_i"},    {"umin", "min_u"},      {"smax", "max_i"}, {"umax", "max_u"},
      {"and", "and_b"},     {"or", "or_b"},         {"xor", "xor_b"},  {"inc", "inc_u"},
      {"dec", "dec_u"}};
  unsigned bits = statement.takeSuffix("_x2") ? 64 : 32;
  std::optional<std::string_view> name = lookUp(names, statement.name);
  return name ? concat(*name, bits) : std::string(statement.name);
}

} // namespace

bool decodeAtomic(Statement &statement, Instruction &in) {
  if (!takeSegment(statement, in) || in.segment == Segment::Buffer)
    return false;
  bool isShared = in.segment == Segment::Shared;
  if (!isShared && !statement.takePrefix("atomic_"))
    return false;
  std::string name = isShared ? std::string(statement.name) : sharedName(statement);
  size_t returning = name.find("_rtn");
  if (returning != name.npos)
    name.erase(returning, 4);
  const Atomic *atomic = find(name);
  if (!atomic)
    return false;

  in.run = runAtomic;
  in.update = atomic->update;
  in.access.use = Use::Update;
  in.access.bytes = atomic->bytes;
  if (returning != name.npos || statement.takeFlag("glc") || statement.takeFlag("sc0"))
    in.result = statement.takeRegisters();
  in.sources[vectorAddress] = statement.takeRegisters();
  Operand given = in.sources[data] = statement.takeRegisters();
  if (atomic->hasSecondData && isShared) {
    in.sources[secondData] = statement.takeRegisters();
  } else if (atomic->hasSecondData) {
    // The new value comes first here, and then the one that is compared.
    unsigned words = given.words / 2;
    in.sources[data] = given.part(words, words);
    in.sources[secondData] = given.part(0, words);
  }
  if (in.segment == Segment::Global)
    in.sources[scalarAddress] = statement.takeRegisters();
  takeAccessModifiers(statement, in);

  if (statement.processor == Processor::Gfx90a) {
    // The cache adds `float`s without denormals, and the bus has only these three updates.
    in.flushesDenormals = name == "add_f32";
    in.needsDeviceMemory = statement.name != "add" && !statement.name.ends_with("swap");
  }
  return true;
}

} // namespace ompjit::mock::amdgpu
