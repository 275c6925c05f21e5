// Loads and stores. Each is complete when its instruction is.
#include "tests/mock/amdgpu/Places.h"
#include "tests/mock/amdgpu/Statement.h"
#include "tests/mock/amdgpu/Values.h"

#include <utility>

namespace ompjit::mock::amdgpu {
namespace {

/// A lane's byte of scratch, which is interleaved with the other lanes' in words.
uint8_t &scratchByte(Row *first, unsigned lane, unsigned offset) {
  return reinterpret_cast<uint8_t *>(&first[offset / 4][lane])[offset % 4];
}

/// Compilers widen an aligned load to a power of two, since that cannot cross a page. Returns how
/// many of its bytes lie in the allocation, if it may be such a load, and otherwise all of them.
unsigned bytesMeant(uint64_t address, unsigned bytes) {
  const Memory::Allocation *allocation = memory().find(address, 1);
  if (!allocation || address % bytes)
    return bytes;
  uint64_t inside = allocation->start + allocation->bytes - address;
  return inside < bytes && (bytes <= 4 || inside > bytes / 2) ? inside : bytes;
}

/// Loads what lies inside of a load that was widened past its allocation. The rest is garbage.
[[gnu::cold]] void loadWidened(Wave &wave, Access access, unsigned lane, uint64_t address,
                               void *to) {
  std::memset(to, garbageByte, access.bytes);
  access.bytes = bytesMeant(address, access.bytes);
  Request request(wave.launch, wave.workgroup, access);
  std::memcpy(to, request.global(wave.firstThread + lane, address), access.bytes);
}

/// Whether an access is within the allocation that its instruction used last, or failing that any.
bool isInside(const Wave &wave, const Access &access, uint64_t address) {
  const auto &recent = wave.launch.recent;
  return recent[access.site % recent.size()].holds(address, access.bytes) ||
         memory().find(address, access.bytes);
}

template <unsigned bytes>
void loadPart(Wave &wave, const Instruction &in, Places &places, Row *rows) {
  const Operand result = in.result;
  auto deliver = [&](unsigned lane, const void *from) {
    uint32_t words[(bytes + 3) / 4] = {};
    std::memcpy(words, from, bytes);
    if constexpr (bytes < 4) {
      if (result.signExtends)
        words[0] = extractBits(int32_t(words[0]), 0, 8 * bytes);
      // With ECC, a load into half of a register clears the other.
      if (result.fieldBits)
        words[0] = (words[0] & 0xffff) << result.fieldOffset;
    }
    for (unsigned word = 0; word < std::size(words); ++word)
      rows[word][lane] = words[word];
  };
  uint8_t buffer[bytes];
  forLanes(places.global, [&](unsigned lane) {
    if (isInside(wave, in.access, places.addresses[lane]))
      return deliver(lane, places.globalBytes(lane));
    loadWidened(wave, in.access, lane, places.addresses[lane], buffer);
    deliver(lane, buffer);
  });
  forLanes(places.shared, [&](unsigned lane) { deliver(lane, places.sharedBytes(lane)); });
  forLanes(places.scratch, [&](unsigned lane) {
    uint64_t offset = places.addresses[lane];
    Row *first = wave.scratchRow(offset, bytes);
    if (bytes >= 4 && offset % 4 == 0) {
      for (unsigned word = 0; word < bytes / 4; ++word)
        rows[word][lane] = first[word][lane];
      return;
    }
    for (unsigned byte = 0; byte < bytes; ++byte)
      buffer[byte] = scratchByte(first, lane, offset % 4 + byte);
    deliver(lane, buffer);
  });
}

template <unsigned bytes>
void storePart(Wave &wave, Places &places, const Operand &source) {
  const Row *rows = wave.rows(source);
  auto collect = [&](unsigned lane, void *to) {
    uint32_t words[(bytes + 3) / 4];
    for (unsigned word = 0; word < std::size(words); ++word)
      words[word] = rows[word][lane] >> (bytes < 4 ? source.fieldOffset : 0);
    std::memcpy(to, words, bytes);
  };
  places.orderBefore();
  forLanes(places.global, [&](unsigned lane) { collect(lane, places.globalBytes(lane)); });
  forLanes(places.shared, [&](unsigned lane) { collect(lane, places.sharedBytes(lane)); });
  forLanes(places.scratch, [&](unsigned lane) {
    uint64_t offset = places.addresses[lane];
    Row *first = wave.scratchRow(offset, bytes);
    if (bytes >= 4 && offset % 4 == 0) {
      for (unsigned word = 0; word < bytes / 4; ++word)
        first[word][lane] = rows[word][lane];
      return;
    }
    uint8_t buffer[bytes];
    collect(lane, buffer);
    for (unsigned byte = 0; byte < bytes; ++byte)
      scratchByte(first, lane, offset % 4 + byte) = buffer[byte];
  });
}

/// Spills and most variables are whole words at one offset in every lane, so they are whole rows.
/// Returns those, or null for any other access.
template <unsigned bytes>
Row *wholeRows(Wave &wave, const Instruction &in) {
  if (bytes < 4 || in.sources[vectorAddress].kind != Operand::Off || !wave.active())
    return nullptr;
  uint32_t offset = scratchOffset(wave, in);
  return offset % 4 ? nullptr : wave.scratchRow(offset, bytes);
}

template <unsigned bytes>
void load(Wave &wave, const Instruction &in) {
  Row *result = wave.rows(in.result);
  if (const Row *rows = wholeRows<bytes>(wave, in)) {
    for (unsigned word = 0; word < bytes / 4; ++word)
      merge(result[word], rows[word], wave.active());
    return;
  }
  Places places(wave, in, in.immediate);
  loadPart<bytes>(wave, in, places, result);
  if (in.access.atomicity == Atomicity::Atomic) {
    places.orderAfter();
    places.notePoll();
  }
}

template <unsigned bytes>
void store(Wave &wave, const Instruction &in) {
  if (Row *rows = wholeRows<bytes>(wave, in)) {
    for (unsigned word = 0; word < bytes / 4; ++word)
      merge(rows[word], wave.rows(in.sources[data])[word], wave.active());
    return;
  }
  Places places(wave, in, in.immediate);
  storePart<bytes>(wave, places, in.sources[data]);
}

template <unsigned bytes>
void loadTwo(Wave &wave, const Instruction &in) {
  Places first(wave, in, in.immediate), second(wave, in, in.secondOffset);
  loadPart<bytes>(wave, in, first, wave.rows(in.result));
  loadPart<bytes>(wave, in, second, wave.rows(in.result) + bytes / 4);
}

template <unsigned bytes>
void storeTwo(Wave &wave, const Instruction &in) {
  Places first(wave, in, in.immediate), second(wave, in, in.secondOffset);
  storePart<bytes>(wave, first, in.sources[data]);
  storePart<bytes>(wave, second, in.sources[secondData]);
}

/// It reads through a cache that no store of the launch updates, and ignores EXEC.
void loadScalars(Wave &wave, const Instruction &in) {
  uint64_t address = wave.read(in.sources[0]) + wave.read(in.sources[1]) + in.immediate;
  Request request(wave.launch, wave.workgroup, in.access);
  if (address % 4)
    request.fault(misalignedAddress, wave.firstThread,
                  concat("at ", hex(address), " is misaligned"));
  uint32_t *to = &wave.scalars[in.result.index];
  if (isInside(wave, in.access, address))
    std::memcpy(to, request.global(wave.firstThread, address), in.access.bytes);
  else
    loadWidened(wave, in.access, 0, address, to);
}

struct Width {
  template <unsigned bytes>
  static constexpr Width of(bool isSigned = false) {
    return {bytes, isSigned, load<bytes>, store<bytes>};
  }

  unsigned bytes;
  bool isSigned;
  Run loading, storing;
};

constexpr std::pair<std::string_view, Width> widths[] = {
    {"dword", Width::of<4>()},      {"dwordx2", Width::of<8>()}, {"dwordx3", Width::of<12>()},
    {"dwordx4", Width::of<16>()},   {"byte", Width::of<1>()},    {"ubyte", Width::of<1>()},
    {"sbyte", Width::of<1>(true)},  {"short", Width::of<2>()},   {"ushort", Width::of<2>()},
    {"sshort", Width::of<2>(true)}, {"b8", Width::of<1>()},      {"u8", Width::of<1>()},
    {"i8", Width::of<1>(true)},     {"b16", Width::of<2>()},     {"u16", Width::of<2>()},
    {"i16", Width::of<2>(true)},    {"b32", Width::of<4>()},     {"b64", Width::of<8>()},
    {"b96", Width::of<12>()},       {"b128", Width::of<16>()}};

bool decodeScalarLoad(Statement &statement, Instruction &in) {
  in.run = loadScalars;
  in.result = statement.takeRegisters();
  in.sources[0] = statement.takeRegisters();
  in.sources[1] = statement.takeOperand(formatOf<int32_t>);
  in.immediate = statement.takeNumber("offset");
  if (in.sources[1].kind == Operand::Constant)
    in.immediate += int32_t(std::exchange(in.sources[1].value, 0));
  in.access.bytes = 4 * in.result.words;
  in.access.atomicity = Atomicity::Perhaps;
  in.access.isNonCoherent = !statement.takeFlag("glc");
  return true;
}

/// `ds_read2` and `ds_write2` have two offsets, in elements or in strides of 64 elements.
void takeTwoOffsets(Statement &statement, Instruction &in, unsigned stride) {
  bool isLong = in.access.bytes == 8;
  if (in.access.use == Use::Read) {
    in.run = isLong ? loadTwo<8> : loadTwo<4>;
  } else {
    in.run = isLong ? storeTwo<8> : storeTwo<4>;
    in.sources[secondData] = statement.takeRegisters();
  }
  in.immediate = statement.takeNumber("offset0") * stride * in.access.bytes;
  in.secondOffset = statement.takeNumber("offset1") * stride * in.access.bytes;
}

} // namespace

bool decodeAccess(Statement &statement, Instruction &in) {
  if (statement.takePrefix("s_load_dword"))
    return decodeScalarLoad(statement, in);
  if (!takeSegment(statement, in))
    return false;
  bool loads = statement.takePrefix("load") || statement.takePrefix("read");
  if (!loads && !statement.takePrefix("store") && !statement.takePrefix("write"))
    return false;
  unsigned stride = statement.takePrefix("2st64") ? 64 : statement.takePrefix("2") ? 1 : 0;
  bool isHigh = statement.takeSuffix("_d16_hi"), isHalf = isHigh || statement.takeSuffix("_d16");
  std::optional<Width> width = lookUp(widths, statement.name.substr(1));
  if (!width)
    return false;

  in.run = loads ? width->loading : width->storing;
  in.access.use = loads ? Use::Read : Use::Write;
  in.access.bytes = width->bytes;
  Operand &value = loads ? in.result : in.sources[data];
  bool isValueFirst = loads || in.segment == Segment::Buffer;
  if (isValueFirst)
    value = statement.takeRegisters();
  in.sources[vectorAddress] = statement.takeRegisters();
  if (!isValueFirst)
    value = statement.takeRegisters();
  value.signExtends = width->isSigned;
  value.fieldBits = isHalf ? 16 : 0;
  value.fieldOffset = isHigh ? 16 : 0;

  if (in.segment == Segment::Buffer) {
    in.sources[bufferDescriptor] = statement.takeRegisters();
    in.sources[scalarAddress] = statement.takeOperand(formatOf<uint32_t>);
    statement.takeFlag("offen");
  } else if (in.segment == Segment::Global || in.segment == Segment::Scratch) {
    in.sources[scalarAddress] = statement.takeRegisters();
  }
  takeAccessModifiers(statement, in);
  if (stride)
    takeTwoOffsets(statement, in, stride);
  return true;
}

} // namespace ompjit::mock::amdgpu
