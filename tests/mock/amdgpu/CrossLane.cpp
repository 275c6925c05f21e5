// Instructions and modifiers that move values between lanes.
#include "tests/mock/amdgpu/Statement.h"
#include "tests/mock/amdgpu/Vector.h"

namespace ompjit::mock::amdgpu {
namespace {

/// DPP sees a wave as four rows of 16 lanes, and a row as four banks.
constexpr int rowLanes = 16, noLane = -1;

int dppSource(const Dpp &dpp, int lane) {
  constexpr int lanes = waveLanes;
  int inRow = lane % rowLanes, row = lane - inRow, amount = dpp.amount;
  switch (dpp.pattern) {
  case Dpp::None:
    return lane;
  case Dpp::QuadPermute:
    return (lane & ~3) | (amount >> lane % 4 * 2 & 3);
  case Dpp::RowShiftLeft:
    return inRow + amount < rowLanes ? lane + amount : noLane;
  case Dpp::RowShiftRight:
    return inRow >= amount ? lane - amount : noLane;
  case Dpp::RowRotateRight:
    return row + (inRow + rowLanes - amount) % rowLanes;
  case Dpp::WaveShiftLeft:
    return lane + 1 < lanes ? lane + 1 : noLane;
  case Dpp::WaveShiftRight:
    return lane > 0 ? lane - 1 : noLane;
  case Dpp::WaveRotateLeft:
    return (lane + 1) % lanes;
  case Dpp::WaveRotateRight:
    return (lane + lanes - 1) % lanes;
  case Dpp::RowMirror:
    return lane ^ 15;
  case Dpp::RowHalfMirror:
    return lane ^ 7;
  case Dpp::RowBroadcast: // The last lane of each row to the next, or lane 31 to the upper half.
    return lane > amount ? (lane & ~amount) - 1 : noLane;
  case Dpp::RowNewBroadcast:
    return row + amount;
  }
  return noLane;
}

void readLane(Wave &wave, const Instruction &in) {
  wave.write(in.result, wave.read(in.sources[0], wave.read(in.sources[1]) % waveLanes));
}

void readFirstLane(Wave &wave, const Instruction &in) {
  wave.write(in.result, wave.read(in.sources[0], std::countr_zero(wave.active()) % waveLanes));
}

void writeLane(Wave &wave, const Instruction &in) {
  (*wave.rows(in.result))[wave.read(in.sources[1]) % waveLanes] = wave.read(in.sources[0]);
}

void swapRegisters(Wave &wave, const Instruction &in) {
  Row &first = *wave.rows(in.result), &second = *wave.rows(in.sources[0]);
  forLanes(wave.active(), [&](unsigned lane) { std::swap(first[lane], second[lane]); });
}

/// Each active lane reads `data` in the lane that `source` gives it, or 0 if that is inactive.
template <typename Source>
void gather(Wave &wave, const Instruction &in, const Operand &data, Source source) {
  Mask active = wave.active();
  const Row &from = *wave.rows(data);
  Row result{};
  forLanes(active, [&](unsigned lane) {
    unsigned other = source(lane);
    result[lane] = active >> other & 1 ? from[other] : 0;
  });
  merge(*wave.rows(in.result), result, active);
}

unsigned addressedLane(Wave &wave, const Instruction &in, unsigned lane) {
  return (wave.read(in.sources[0], lane) + in.immediate) / 4 % waveLanes;
}

void permuteBackward(Wave &wave, const Instruction &in) {
  gather(wave, in, in.sources[1], [&](unsigned lane) { return addressedLane(wave, in, lane); });
}

/// Where several lanes send to one, the highest wins.
void permuteForward(Wave &wave, const Instruction &in) {
  Row result{};
  forLanes(wave.active(), [&](unsigned lane) {
    result[addressedLane(wave, in, lane)] = wave.read(in.sources[1], lane);
  });
  merge(*wave.rows(in.result), result, wave.active());
}

void swizzle(Wave &wave, const Instruction &in) {
  gather(wave, in, in.sources[0], [&](unsigned lane) -> unsigned {
    if (in.dpp.pattern == Dpp::QuadPermute)
      return dppSource(in.dpp, lane);
    unsigned kept = in.immediate | 32, set = in.immediate >> 5 & 31, flipped = in.immediate >> 10;
    return ((lane & kept) | set) ^ flipped;
  });
}

/// LLVM prints the pattern by the name of what it does. All but the first are three masks on the
/// lane's number within 32: the bits to keep, to set and to flip.
void takeSwizzle(Statement &statement, Instruction &in) {
  std::string_view text = statement.takeValue("offset").value_or("swizzle(BROADCAST,32,0)");
  if (!removePrefix(text, "swizzle(") || !removeSuffix(text, ")"))
    refuse("unknown swizzle");
  std::vector<std::string_view> parts = splitList(text);
  auto number = [&](size_t index) { return unsigned(parseInteger(parts.at(index))); };
  auto setMasks = [&](unsigned kept, unsigned set, unsigned flipped) {
    in.immediate |= int32_t(kept | set << 5 | flipped << 10);
  };
  if (parts[0] == "QUAD_PERM")
    in.dpp = {Dpp::QuadPermute,
              uint8_t(number(1) | number(2) << 2 | number(3) << 4 | number(4) << 6)};
  else if (parts[0] == "SWAP")
    setMasks(31, 0, number(1));
  else if (parts[0] == "REVERSE")
    setMasks(31, 0, number(1) - 1);
  else if (parts[0] == "BROADCAST")
    setMasks(32 - number(1), number(2), 0);
  else if (parts[0] == "BITMASK_PERM")
    for (unsigned bit = 0; bit < 5; ++bit) {
      char rule = parts.at(1).at(5 - bit);
      setMasks((rule == 'p' || rule == 'i') << bit, (rule == '1') << bit, (rule == 'i') << bit);
    }
  else
    refuse("unknown swizzle");
}

} // namespace

Dpp takeDpp(Statement &statement) {
  constexpr std::pair<std::string_view, Dpp::Pattern> withAmount[] = {
      {"row_shl", Dpp::RowShiftLeft},        {"row_shr", Dpp::RowShiftRight},
      {"row_ror", Dpp::RowRotateRight},      {"wave_shl", Dpp::WaveShiftLeft},
      {"wave_shr", Dpp::WaveShiftRight},     {"wave_rol", Dpp::WaveRotateLeft},
      {"wave_ror", Dpp::WaveRotateRight},    {"row_bcast", Dpp::RowBroadcast},
      {"row_newbcast", Dpp::RowNewBroadcast}};
  constexpr unsigned absent = ~0U;
  Dpp dpp;
  for (auto [name, pattern] : withAmount)
    if (unsigned amount = statement.takeNumber(name, absent); amount != absent)
      dpp = {pattern, uint8_t(amount)};
  if (unsigned lanes = statement.takeList("quad_perm", absent, 2); lanes != absent)
    dpp = {Dpp::QuadPermute, uint8_t(lanes)};
  if (statement.takeFlag("row_mirror"))
    dpp = {Dpp::RowMirror};
  if (statement.takeFlag("row_half_mirror"))
    dpp = {Dpp::RowHalfMirror};
  if (dpp.pattern != Dpp::None) {
    dpp.rowMask = statement.takeNumber("row_mask", 0xf);
    dpp.bankMask = statement.takeNumber("bank_mask", 0xf);
    dpp.readsZero = statement.takeValue("bound_ctrl").has_value();
  }
  return dpp;
}

Mask applyDpp(const Dpp &dpp, Mask active, const Row &from, Row &to) {
  Mask written = 0;
  forLanes(active, [&](unsigned lane) {
    int source = dppSource(dpp, lane);
    bool hasSource = source != noLane && active >> source & 1;
    bool isEnabled = dpp.rowMask >> lane / rowLanes & dpp.bankMask >> lane / 4 % 4 & 1;
    to[lane] = hasSource ? from[source] : 0;
    written |= Mask(isEnabled && (hasSource || dpp.readsZero)) << lane;
  });
  return written;
}

bool decodeCrossLane(Statement &statement, Instruction &in) {
  struct Form {
    Run run;
    unsigned sources;
  };
  constexpr std::pair<std::string_view, Form> forms[] = {
      {"v_readlane_b32", {readLane, 2}},         {"v_readfirstlane_b32", {readFirstLane, 1}},
      {"v_writelane_b32", {writeLane, 2}},       {"v_swap_b32", {swapRegisters, 1}},
      {"ds_bpermute_b32", {permuteBackward, 2}}, {"ds_permute_b32", {permuteForward, 2}},
      {"ds_swizzle_b32", {swizzle, 1}}};
  std::optional<Form> form = lookUp(forms, statement.name);
  if (!form)
    return false;
  in.run = form->run;
  in.result = statement.takeRegisters();
  for (unsigned index = 0; index < form->sources; ++index)
    in.sources[index] = statement.takeOperand(formatOf<uint32_t>);
  if (in.run == swizzle)
    takeSwizzle(statement, in);
  else
    in.immediate = statement.takeNumber("offset");
  return true;
}

} // namespace ompjit::mock::amdgpu
