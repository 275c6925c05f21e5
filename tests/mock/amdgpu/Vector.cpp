// Runs a vector operation: fetches its sources, applies modes and modifiers, and writes under EXEC.
#include "tests/mock/amdgpu/Vector.h"

#include "tests/mock/amdgpu/Reals.h"

#include <cfenv>

namespace ompjit::mock::amdgpu {
namespace {

/// Rounding to nearest, denormals in every precision, and IEEE's rules, as compilers ask.
constexpr Mode usualMode = {0, 0, 3, 3, true, true, false};
/// The bits of a denormal mode.
constexpr unsigned allowsDenormalSources = 1, allowsDenormalResults = 2;

constexpr Row laneNumbers = [] {
  Row row;
  for (unsigned lane = 0; lane < waveLanes; ++lane)
    row[lane] = lane;
  return row;
}();

void expandMask(Mask mask, Row &flags, unsigned lanes) {
  for (size_t first = 0; first < lanes; first += 32, mask >>= 32)
    forFirstLanes(
        32, [&](size_t lane) { flags[first + lane] = uint32_t(mask) >> laneNumbers[lane] & 1; });
}

Mask compressMask(const Row &flags, unsigned lanes) {
  Mask mask = 0;
  for (size_t first = 0; first < lanes; first += 8) {
    uint32_t bits = 0;
    for (unsigned lane = 0; lane < 8; ++lane)
      bits |= flags[first + lane] << lane;
    mask |= Mask(bits) << first;
  }
  return mask;
}

/// Replaces each real number in `rows` by what `change` makes of it.
template <typename Change>
void changeReals(Format format, Row *rows, Change change) {
  auto apply = [&]<typename Real>(Real) {
    for (unsigned lane = 0; lane < waveLanes; ++lane) {
      SourceRows source = {rows, rows + 1};
      if constexpr (sizeof(Real) < 8)
        if (format.isPair) {
          auto pair = loadLane<Pair<Real>>(source, lane);
          storeLane(rows, lane, Pair<Real>{change(pair.low), change(pair.high)});
          continue;
        }
      storeLane<Real>(rows, lane, change(loadLane<Real>(source, lane)));
    }
  };
  if (format.kind != Format::Real)
    return;
  if (format.bits == 16)
    apply(Half(0));
  else if (format.bits == 32)
    apply(0.0F);
  else
    apply(0.0);
}

void flushDenormals(Format format, Row *rows) {
  changeReals(format, rows, [](auto value) { return flushed(value); });
}

/// One execution of an instruction.
class Execution {
public:
  Execution(Wave &wave, const Instruction &in)
      : wave(wave), in(in), operation(*in.operation), written(wave.active()),
        lanes(lanesToCover(written)) {}

  [[gnu::always_inline]] void run() {
    for (unsigned index = 0; index < operation.arity; ++index)
      fetch(index);
    bool isUsual =
        toBits(wave.mode) == toBits(usualMode) && !(operation.traits & operation.flushesDenormals);
    Compute compute = in.clamps && operation.saturating ? operation.saturating : operation.compute;
    // A lane reads all its sources before it writes, so they may overlap its result.
    bool isInPlace = isUsual && !in.result.isModified && written == ~Mask(0) >> (waveLanes - lanes);
    if (isUsual)
      compute(sources, isInPlace ? wave.rows(in.result) : result, &flags, lanes);
    else
      computeInMode(compute);
    if (!isInPlace && in.result.words)
      writeResult();
    if (operation.writesMask)
      writeMask();
  }

private:
  [[gnu::always_inline]] void fetch(unsigned index) {
    const Operand &operand = in.sources[index];
    Format format = operation.sources[index];
    Row *copy = copies[index];
    sources[index] = {copy, copy + 1};
    if (operand.isPerLane()) {
      const Row *rows = wave.rows(operand);
      sources[index] = {rows, rows + 1};
    } else if (format.kind == Format::Flag) {
      expandMask(wave.read(operand), *copy, lanes);
    } else if (format.kind == Format::LaneNumber) {
      sources[index].low = &laneNumbers;
    } else {
      uint64_t value = wave.read(operand);
      broadcast(uint32_t(value), copy[0]);
      if (operand.words == 2)
        broadcast(value >> 32, copy[1]);
    }
    if (operand.isModified)
      modify(index);
  }

  void broadcast(uint32_t value, Row &row) const {
    // Sequential code runs in the first lane alone.
    if (lanes == 8)
      std::fill_n(row.begin(), 8, value);
    else
      row.fill(value);
  }

  /// Returns rows that hold a source and may be changed.
  Row *own(unsigned index) {
    Row *copy = copies[index];
    if (sources[index].low != copy) {
      copy[0] = *sources[index].low;
      if (operation.sources[index].words() == 2)
        copy[1] = *sources[index].high;
      sources[index] = {copy, copy + 1};
    }
    return copy;
  }

  template <typename Change>
  void changeLanes(Row &row, Change change) {
    forFirstLanes(lanes, [&](size_t lane) { row[lane] = change(row[lane]); });
  }

  void modify(unsigned index) {
    const Operand operand = in.sources[index];
    const Format format = operation.sources[index];
    Row *rows = own(index);
    if (index == 0 && in.dpp.pattern != Dpp::None)
      for (unsigned word = 0; word < format.words(); ++word)
        written = applyDpp(in.dpp, wave.active(), Row(rows[word]), rows[word]);
    if (operand.fieldBits)
      changeLanes(*rows, [&](uint32_t bits) -> uint32_t {
        return operand.signExtends
                   ? extractBits(int32_t(bits), operand.fieldOffset, operand.fieldBits)
                   : extractBits(bits, operand.fieldOffset, operand.fieldBits);
      });
    if (operand.fromHalf)
      changeLanes(*rows, [](uint32_t bits) { return toBits(float(fromBits<Half>(bits))); });
    if (format.isPair)
      return modifyPair(operand, format, rows);
    uint32_t sign = 1U << (format.bits - 1) % 32;
    uint32_t kept = operand.absolute ? ~sign : ~0U, flipped = operand.negate ? sign : 0;
    changeLanes(rows[format.words() - 1], [=](uint32_t bits) { return (bits & kept) ^ flipped; });
  }

  void modifyPair(const Operand &operand, Format format, Row *rows) {
    auto arrange = [&]<typename Bits>(Bits sign) {
      forFirstLanes(lanes, [&](size_t lane) {
        auto [low, high] = loadLane<Pair<Bits>>({rows, rows + 1}, lane);
        storeLane<Pair<Bits>>(
            rows, lane,
            {Bits((operand.lowFromHigh ? high : low) ^ (operand.negate ? sign : 0)),
             Bits((operand.highFromLow ? low : high) ^ (operand.negateHigh ? sign : 0))});
      });
    };
    format.bits == 16 ? arrange(uint16_t(1 << 15)) : arrange(uint32_t(1) << 31);
  }

  unsigned denormalMode(Format format) const {
    if (operation.traits & operation.flushesDenormals)
      return 0;
    return format.bits == 32 ? wave.mode.denormals32 : wave.mode.denormals64;
  }

  [[gnu::noinline]] void computeInMode(Compute compute) {
    if (operation.traits & operation.movesBits)
      return compute(sources, result, &flags, lanes);
    for (unsigned index = 0; index < operation.arity; ++index) {
      Format format = operation.sources[index];
      if (format.kind == Format::Real && !(denormalMode(format) & allowsDenormalSources))
        flushDenormals(format, own(index));
      if (format.kind == Format::Real && !wave.mode.isIeee)
        changeReals(format, own(index), [](auto value) { return quieted(value); });
    }
    constexpr int directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    unsigned rounding = operation.result.bits == 32 ? wave.mode.rounding32 : wave.mode.rounding64;
    if (rounding)
      std::fesetround(directions[rounding]);
    compute(sources, result, &flags, lanes);
    if (rounding)
      std::fesetround(FE_TONEAREST);
    if (denormalMode(operation.result) & allowsDenormalResults)
      return;
    // The hardware ignores an output modifier where IEEE's rules or denormal results are on.
    if (in.outputScale && !wave.mode.isIeee)
      changeReals(operation.result, result,
                  [&](auto value) { return scaled(value, in.outputScale); });
    flushDenormals(operation.result, result);
  }

  void writeResult() {
    const Operand operand = in.result;
    if (in.clamps)
      changeReals(operation.result, result, [&]<typename Real>(Real value) -> Real {
        if (isNan(value) && !wave.mode.clampsNanToZero)
          return value;
        return value > 1 ? 1 : value > 0 ? value : 0;
      });
    Row *target = wave.rows(operand);
    if (operand.fieldBits) {
      uint32_t field = extractBits(UINT32_MAX, 0, operand.fieldBits) << operand.fieldOffset;
      uint32_t kept = operand.keepsRest ? ~field : 0;
      forFirstLanes(lanes, [&](size_t lane) {
        uint32_t bits = operand.signExtends
                            ? extractBits(int32_t(result[0][lane]), 0, operand.fieldBits)
                            : extractBits(result[0][lane], 0, operand.fieldBits);
        result[0][lane] = bits << operand.fieldOffset | ((*target)[lane] & kept);
      });
    }
    for (unsigned word = 0; word < operand.words; ++word)
      merge(target[word], result[word], written);
  }

  /// The bits of inactive lanes are cleared.
  void writeMask() {
    Mask mask = compressMask(flags, lanes) & written;
    wave.write(in.mask, mask);
    if (in.writesExec)
      wave.setPair(exec, mask);
  }

  Wave &wave;
  const Instruction &in;
  const VectorOperation &operation;
  Mask written;
  const unsigned lanes;
  SourceRows sources[4];
  Row copies[4][2], result[2], flags;
};

/// Applies `s_set_gpr_idx_on`. Beyond the wave's registers a source is v0, and nothing is written.
[[gnu::noinline]] void runIndexed(Wave &wave, Instruction in) {
  unsigned offset = wave.scalars[m0] & 0xff, chosen = wave.scalars[m0] >> 12;
  for (Operand *operand : {&in.sources[0], &in.sources[1], &in.sources[2], &in.result}) {
    if (chosen & 1 && operand->kind == Operand::Vector) {
      bool isInside = operand->index + offset + operand->words <= wave.vectorCount;
      if (!isInside && operand == &in.result)
        return;
      operand->index = isInside ? operand->index + offset : 0;
    }
    chosen >>= 1;
  }
  wave.mode.indexesRegisters = false;
  runVector(wave, in);
  wave.mode.indexesRegisters = true;
}

} // namespace

void runVector(Wave &wave, const Instruction &instruction) {
  if (wave.mode.indexesRegisters)
    return runIndexed(wave, instruction);
  Execution(wave, instruction).run();
}

} // namespace ompjit::mock::amdgpu
