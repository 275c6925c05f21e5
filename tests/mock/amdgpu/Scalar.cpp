// The scalar ALU, which computes one value for the whole wave, and the SCC bit.
#include "tests/mock/amdgpu/Statement.h"
#include "tests/mock/amdgpu/Values.h"
#include "tests/mock/amdgpu/Wave.h"

namespace ompjit::mock::amdgpu {
namespace {

struct ScalarOperation {
  Run run;
  Format result;
  std::array<Format, 3> sources;
};

template <typename Function, typename Result, typename... Sources>
ScalarOperation describe(Result (Function::*)(Sources...) const) {
  Run run = [](Wave &wave, const Instruction &in) {
    Result result = [&]<size_t... index>(std::index_sequence<index...>) {
      return Function()(fromBits<Sources>(wave.read(in.sources[index]))...);
    }(std::index_sequence_for<Sources...>());
    if constexpr (std::is_same_v<Result, bool>) {
      wave.scalars[scc] = result;
    } else if constexpr (hasFlag<Result>) {
      wave.write(in.result, result.value);
      wave.scalars[scc] = result.flag;
    } else {
      wave.write(in.result, result);
    }
  };
  return {run, formatOf<Result>, {formatOf<Sources>...}};
}

struct ScalarTable : Table<ScalarOperation> {
  template <typename Function>
  void add(std::string_view name, Function) {
    insert(name, describe(&Function::operator()));
  }
  [[gnu::noinline]] void insert(std::string_view name, const ScalarOperation &operation) {
    emplace(name, operation);
  }
};

/// Most operations set SCC if their result is not 0.
template <typename Value>
Flagged<Value> tested(Value value) {
  return {value, value != 0};
}

Flagged<uint32_t> carrying(uint64_t wide) { return {uint32_t(wide), wide > UINT32_MAX}; }
Flagged<int32_t> overflowing(int64_t wide) { return {int32_t(wide), wide != int32_t(wide)}; }

template <typename U>
void addForWidth(ScalarTable &table) {
  using I = std::make_signed_t<U>;
  static constexpr uint32_t width = 8 * sizeof(U);
  std::string b = concat("_b", width), i = suffixOf<I>(), u = suffixOf<U>();

  table.add("mov" + b, [](U a) { return a; });
  table.add("cselect" + b, [](U a, U b, Flag first) { return bool(first) ? a : b; });
  table.add("not" + b, [](U a) { return tested(~a); });
  table.add("and" + b, [](U a, U b) { return tested(a & b); });
  table.add("or" + b, [](U a, U b) { return tested(a | b); });
  table.add("xor" + b, [](U a, U b) { return tested(a ^ b); });
  table.add("andn2" + b, [](U a, U b) { return tested(a & ~b); });
  table.add("orn2" + b, [](U a, U b) { return tested(a | ~b); });
  table.add("nand" + b, [](U a, U b) { return tested(~(a & b)); });
  table.add("nor" + b, [](U a, U b) { return tested(~(a | b)); });
  table.add("xnor" + b, [](U a, U b) { return tested(~(a ^ b)); });
  table.add("lshl" + b, [](U a, uint32_t by) { return tested(a << by % width); });
  table.add("lshr" + b, [](U a, uint32_t by) { return tested(a >> by % width); });
  table.add("ashr" + i, [](I a, uint32_t by) { return tested(a >> by % width); });

  table.add("bfm" + b, [](uint32_t count, uint32_t at) {
    return ((U(1) << count % width) - 1) << at % width;
  });
  table.add("bfe" + u, [](U a, uint32_t field) {
    return tested(extractBits(a, field % width, field >> 16 & 0x7f));
  });
  table.add("bfe" + i, [](I a, uint32_t field) {
    return tested(extractBits(a, field % width, field >> 16 & 0x7f));
  });
  table.add("brev" + b, [](U a) { return U(__builtin_bitreverse64(a) >> (64 - width)); });
  table.add("bcnt0_i32" + b, [](U a) { return tested(std::popcount(~a)); });
  table.add("bcnt1_i32" + b, [](U a) { return tested(std::popcount(a)); });
  table.add("ff0_i32" + b, [](U a) { return firstSetFromBottom(~a); });
  table.add("ff1_i32" + b, [](U a) { return firstSetFromBottom(a); });
  table.add("flbit_i32" + b, [](U a) { return firstSetFromTop(a); });
  table.add(width == 32 ? "flbit_i32" : "flbit_i32_i64", [](I a) { return firstUnlikeSign(a); });
  table.add("bitset0" + b, [](uint32_t at, U old) { return old & ~(U(1) << at % width); });
  table.add("bitset1" + b, [](uint32_t at, U old) { return old | U(1) << at % width; });
  table.add("bitcmp0" + b, [](U a, uint32_t at) { return (a >> at % width & 1) == 0; });
  table.add("bitcmp1" + b, [](U a, uint32_t at) { return (a >> at % width & 1) == 1; });
  table.add("cmp" + u, [](U a, U b, uint32_t relations) { return compare(a, b, relations); });
  table.add("cmp" + i, [](I a, I b, uint32_t relations) { return compare(a, b, relations); });
}

ScalarTable makeTable() {
  using U = uint32_t;
  using I = int32_t;
  ScalarTable table;
  addForWidth<uint32_t>(table);
  addForWidth<uint64_t>(table);

  table.add("add_u32", [](U a, U b) { return carrying(uint64_t(a) + b); });
  table.add("sub_u32", [](U a, U b) { return carrying(uint64_t(a) - b); });
  table.add("addc_u32", [](U a, U b, Flag carry) { return carrying(uint64_t(a) + b + U(carry)); });
  table.add("subb_u32", [](U a, U b, Flag carry) { return carrying(uint64_t(a) - b - U(carry)); });
  table.add("add_i32", [](I a, I b) { return overflowing(int64_t(a) + b); });
  table.add("sub_i32", [](I a, I b) { return overflowing(int64_t(a) - b); });
  table.add("lshl1_add_u32", [](U a, U b) { return carrying((uint64_t(a) << 1) + b); });
  table.add("lshl2_add_u32", [](U a, U b) { return carrying((uint64_t(a) << 2) + b); });
  table.add("lshl3_add_u32", [](U a, U b) { return carrying((uint64_t(a) << 3) + b); });
  table.add("lshl4_add_u32", [](U a, U b) { return carrying((uint64_t(a) << 4) + b); });
  table.add("mul_i32", [](U a, U b) { return a * b; });
  table.add("mul_hi_u32", [](U a, U b) { return U(uint64_t(a) * b >> 32); });
  table.add("mul_hi_i32", [](I a, I b) { return I(int64_t(a) * b >> 32); });
  table.add("min_u32", [](U a, U b) { return Flagged<U>{std::min(a, b), a < b}; });
  table.add("min_i32", [](I a, I b) { return Flagged<I>{std::min(a, b), a < b}; });
  table.add("max_u32", [](U a, U b) { return Flagged<U>{std::max(a, b), a > b}; });
  table.add("max_i32", [](I a, I b) { return Flagged<I>{std::max(a, b), a > b}; });
  table.add("abs_i32", [](U a) { return tested(I(a) < 0 ? -a : a); });
  table.add("absdiff_i32", [](U a, U b) { return tested(I(a - b) < 0 ? b - a : a - b); });
  table.add("sext_i32_i8", [](I a) { return extractBits(a, 0, 8); });
  table.add("sext_i32_i16", [](I a) { return extractBits(a, 0, 16); });
  table.add("pack_ll_b32_b16", [](U a, U b) { return (a & 0xffff) | b << 16; });
  table.add("pack_lh_b32_b16", [](U a, U b) { return (a & 0xffff) | (b & 0xffff0000); });
  table.add("pack_hh_b32_b16", [](U a, U b) { return a >> 16 | (b & 0xffff0000); });
  return table;
}

const ScalarOperation *find(std::string_view name) {
  static const ScalarTable table = makeTable();
  auto found = table.find(name);
  return found == table.end() ? nullptr : &found->second;
}

void runAndSaveExec(Wave &wave, const Instruction &in) {
  Mask before = wave.active();
  in.inner(wave, in);
  wave.write(in.mask, before);
}

/// `s_and_saveexec_b64 d, a` is `s_and_b64 exec, a, exec`, with the old EXEC in `d`.
bool decodeSaveExec(Statement &statement, Instruction &in) {
  bool invertsFirst = statement.takeSuffix("n1");
  const ScalarOperation *operation = find(concat(statement.name, invertsFirst ? "n2" : "", "_b64"));
  if (!operation)
    return false;
  in.run = runAndSaveExec;
  in.inner = operation->run;
  in.mask = statement.takeRegisters();
  in.sources[invertsFirst] = statement.takeOperand(operation->sources[0]);
  in.result = in.sources[!invertsFirst] = Operand::scalar(exec, 2);
  return true;
}

} // namespace

uint32_t takeRelations(Statement &statement) {
  // In this order, each one's position is its set of relations.
  constexpr std::string_view names[] = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                        "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};
  std::string_view name = statement.name.substr(0, statement.name.find('_'));
  statement.takePrefix(name);
  const auto *found = std::ranges::find(names, name == "ne" ? "lg" : name == "t" ? "tru" : name);
  if (found == std::end(names))
    refuse("unknown comparison");
  return found - names;
}

bool decodeScalar(Statement &statement, Instruction &in) {
  if (!statement.takePrefix("s_"))
    return false;
  if (statement.takeSuffix("_saveexec_b64"))
    return decodeSaveExec(statement, in);

  // These are other operations, with the old result as their last source or with a short constant.
  constexpr std::pair<std::string_view, std::string_view> updating[] = {
      {"addk_i32", "add_i32"},        {"mulk_i32", "mul_i32"},
      {"cmovk_i32", "cselect_b32"},   {"cmov_b32", "cselect_b32"},
      {"cmov_b64", "cselect_b64"},    {"bitset0_b32", "bitset0_b32"},
      {"bitset0_b64", "bitset0_b64"}, {"bitset1_b32", "bitset1_b32"},
      {"bitset1_b64", "bitset1_b64"}};
  std::optional<std::string_view> updates = lookUp(updating, statement.name);
  bool hasShortConstant = statement.name.ends_with("k_i32") || statement.name.starts_with("cmpk_");
  bool compares = statement.takePrefix("cmp_") || statement.takePrefix("cmpk_");
  uint32_t relations = compares ? takeRelations(statement) : 0;
  const ScalarOperation *operation = compares ? find(concat("cmp", statement.name))
                                     : statement.name == "movk_i32"
                                         ? find("mov_b32")
                                         : find(updates.value_or(statement.name));
  if (!operation)
    return false;

  in.run = operation->run;
  if (operation->result.kind != Format::None)
    in.result = statement.takeOperand(operation->result);
  for (unsigned index = 0; index < operation->sources.size(); ++index) {
    Format format = operation->sources[index];
    Operand &source = in.sources[index];
    if (format.kind == Format::Flag)
      source = Operand::scalar(scc, 1);
    else if (index == 1 && updates)
      source = in.result;
    else if (index == 2 && compares)
      source = Operand::constant(relations);
    else if (format.kind != Format::None)
      source = statement.takeOperand(format);
  }
  if (hasShortConstant) {
    uint64_t &value = in.sources[compares].value;
    value = statement.name.ends_with("_i32") ? uint32_t(int16_t(value)) : uint16_t(value);
  }
  return true;
}

} // namespace ompjit::mock::amdgpu
