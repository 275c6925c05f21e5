// Finds a vector instruction's operation, and reads its operands and modifiers.
#include "tests/mock/amdgpu/Statement.h"
#include "tests/mock/amdgpu/Vector.h"

namespace ompjit::mock::amdgpu {
namespace {

const VectorOperation *find(std::string_view name) {
  static const VectorTable table = [] {
    VectorTable table;
    addIntegerOperations(table);
    addRealOperations(table);
    return table;
  }();
  auto found = table.find(name);
  return found == table.end() ? nullptr : &found->second;
}

void pickHalf(Operand &operand, bool isHigh) {
  operand.fieldOffset = isHigh ? 16 : 0;
  operand.fieldBits = 16;
}

void takeSdwaField(Statement &statement, std::string_view modifier, Operand &operand) {
  struct Field {
    uint8_t offset, bits;
  };
  constexpr std::pair<std::string_view, Field> fields[] = {
      {"BYTE_0", {0, 8}},  {"BYTE_1", {8, 8}},   {"BYTE_2", {16, 8}}, {"BYTE_3", {24, 8}},
      {"WORD_0", {0, 16}}, {"WORD_1", {16, 16}}, {"DWORD", {0, 0}}};
  if (std::optional<std::string_view> name = statement.takeValue(modifier)) {
    std::optional<Field> field = lookUp(fields, *name);
    if (!field)
      refuse("unknown field '", *name, "'");
    operand.fieldOffset = field->offset;
    operand.fieldBits = field->bits;
  }
}

/// Sub-dword addressing: each operand may be a byte or a half of its register.
void takeSdwa(Statement &statement, Instruction &in) {
  takeSdwaField(statement, "src0_sel", in.sources[0]);
  takeSdwaField(statement, "src1_sel", in.sources[1]);
  takeSdwaField(statement, "dst_sel", in.result);
  if (std::optional<std::string_view> rest = statement.takeValue("dst_unused")) {
    in.result.signExtends = rest == "UNUSED_SEXT";
    in.result.keepsRest = rest == "UNUSED_PRESERVE";
  }
}

/// `op_sel` has a bit for each source, and then one for the result.
void takeHalves(Statement &statement, Instruction &in) {
  const VectorOperation &operation = *in.operation;
  unsigned high = statement.takeList("op_sel");
  for (unsigned index = 0; index < operation.arity; ++index)
    if (high >> index & 1 && operation.sources[index].bits == 16)
      pickHalf(in.sources[index], true);
  bool writesHigh = high >> operation.arity & 1 && operation.result.bits == 16;
  if (writesHigh || operation.traits & operation.keepsHighHalf) {
    pickHalf(in.result, writesHigh);
    in.result.keepsRest = true;
  }
}

void takePairs(Statement &statement, Instruction &in) {
  unsigned low = statement.takeList("op_sel"), high = statement.takeList("op_sel_hi", ~0U);
  unsigned negateLow = statement.takeList("neg_lo"), negateHigh = statement.takeList("neg_hi");
  for (unsigned index = 0; index < in.operation->arity; ++index) {
    Operand &source = in.sources[index];
    source.lowFromHigh = low >> index & 1;
    source.highFromLow = !(high >> index & 1);
    source.negate = negateLow >> index & 1;
    source.negateHigh = negateHigh >> index & 1;
  }
}

/// In `v_fma_mix`, `op_sel_hi` tells which sources are halves, and `op_sel` which half each is.
void takeMixedSources(Statement &statement, Instruction &in) {
  unsigned high = statement.takeList("op_sel"), halves = statement.takeList("op_sel_hi");
  for (unsigned index = 0; index < in.operation->arity; ++index) {
    bool isHalf = halves >> index & 1;
    Operand &source = in.sources[index];
    source = statement.takeOperand(isHalf ? formatOf<Half> : formatOf<float>);
    source.fromHalf = isHalf;
    if (isHalf)
      pickHalf(source, high >> index & 1);
  }
  if (in.operation->result.bits == 16) {
    pickHalf(in.result, statement.name == "fma_mixhi_f16");
    in.result.keepsRest = true;
  }
}

void takeSources(Statement &statement, Instruction &in, std::optional<uint32_t> relations) {
  const VectorOperation &operation = *in.operation;
  for (unsigned index = 0; index < operation.arity; ++index) {
    Operand &source = in.sources[index];
    if (index == 2 && relations)
      source = Operand::constant(*relations);
    else if (index == 2 && operation.traits & operation.accumulates)
      source = in.result;
    else if (index == 3 && operation.traits & operation.readsVcc)
      source = Operand::scalar(vcc, 2);
    else if (operation.sources[index].kind != Format::LaneNumber)
      source = statement.takeOperand(operation.sources[index]);
  }
  if (operation.sources[0].isPair)
    takePairs(statement, in);
  else
    takeHalves(statement, in);
}

void takeOutputModifiers(Statement &statement, Instruction &in) {
  bool isRealResult = in.operation->result.kind == Format::Real;
  if (isRealResult || in.operation->saturating)
    in.clamps = statement.takeFlag("clamp");
  if (isRealResult)
    in.outputScale = std::countr_zero(uint64_t(statement.takeNumber("mul", 1))) -
                     std::countr_zero(uint64_t(statement.takeNumber("div", 1)));
}

} // namespace

void VectorTable::insert(std::string_view name, VectorOperation operation, unsigned traits) {
  operation.traits = traits;
  emplace(name, operation);
}

void VectorTable::alias(std::string_view name, std::string_view original, unsigned traits) {
  insert(name, find(original)->second, traits);
}

bool decodeVector(Statement &statement, Instruction &in) {
  if (!statement.takePrefix("v_"))
    return false;
  std::optional<uint32_t> relations;
  bool writesExec = statement.takePrefix("cmpx_");
  if ((writesExec || statement.takePrefix("cmp_")) && !statement.name.starts_with("class"))
    relations = takeRelations(statement);
  in.operation = relations ? find(concat("cmp", statement.name)) : find(statement.name);
  if (!in.operation)
    return false;

  in.run = runVector;
  in.writesExec = writesExec;
  if (in.operation->result.kind != Format::None)
    in.result = statement.takeOperand(in.operation->result);
  if (in.operation->writesMask)
    in.mask = statement.takeOperand(formatOf<Flag>);
  if (statement.name.starts_with("fma_mix"))
    takeMixedSources(statement, in);
  else
    takeSources(statement, in, relations);
  if (!statement.isDone()) {
    takeSdwa(statement, in);
    takeOutputModifiers(statement, in);
    in.dpp = takeDpp(statement);
  }

  for (Operand &source : in.sources)
    source.isModified = source.fieldBits || source.absolute || source.negate ||
                        source.lowFromHigh || source.highFromLow || source.negateHigh;
  in.sources[0].isModified |= in.dpp.pattern != Dpp::None;
  in.result.isModified = in.result.fieldBits || in.clamps;
  return true;
}

} // namespace ompjit::mock::amdgpu
