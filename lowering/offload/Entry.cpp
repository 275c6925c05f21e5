#include "lowering/offload/Entry.h"

#include "lowering/support/Layout.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Whether `op` gives the same on the host, and is safe there without the kernel's guards.
bool isPlainArithmetic(Operation *op) {
  if (isa<LLVM::SDivOp, LLVM::UDivOp, LLVM::SRemOp, LLVM::URemOp>(op))
    return constantOf(op->getOperand(1)).value_or(0) > 0;
  return isa<LLVM::ConstantOp>(op) ||
         (isa<LLVM::LLVMDialect>(op->getDialect()) && isPure(op) && op->getNumOperands() > 0);
}

} // namespace

Value Entry::add(Slot slot, std::function<Parameter()> bind) {
  Type type =
      slot.role == SlotRole::Address ? site.builder.pointerType() : site.builder.getI64Type();
  Value argument = block.addArgument(type, site.builder.getLoc());
  arguments[argument] = {std::move(slot), std::move(bind)};
  return argument;
}

Value Entry::addAddress(uint32_t map) {
  std::string name = site.site.maps[map].name;
  return add({.role = SlotRole::Address, .name = name}, [=] {
    return Parameter{.source = Parameter::Address, .index = map, .variable = name};
  });
}

Value Entry::addValue(Slot slot, Operand operand) {
  return add(std::move(slot), [=] { return Parameter{.operand = operand}; });
}

const Parameter &Entry::parameterOf(Argument &argument) {
  if (!argument.parameter)
    argument.parameter = argument.bind();
  return *argument.parameter;
}

Value Entry::computeOnHost(Value value, unsigned depth) {
  constexpr unsigned deepest = 32;
  if (auto known = mirrors.find(value); known != mirrors.end())
    return known->second;
  if (!value.getType().isInteger() || depth > deepest)
    return {};

  Value host;
  if (auto argument = arguments.find(value); argument != arguments.end()) {
    if (const Parameter &source = parameterOf(argument->second); source.source == Parameter::Value)
      host = site.load(source.operand);
  } else if (Operation *op = value.getDefiningOp(); op && isPlainArithmetic(op)) {
    IRMapping operands;
    if (llvm::all_of(op->getOperands(), [&](Value operand) {
          operands.map(operand, computeOnHost(operand, depth + 1));
          return operands.lookupOrNull(operand) != nullptr;
        }))
      host = site.builder.clone(*op, operands)->getResult(cast<OpResult>(value).getResultNumber());
  }
  return mirrors[value] = host;
}

std::optional<Operand> Entry::hoist(Value value) {
  Value host = computeOnHost(value, 0);
  return host ? std::optional(site.add(host)) : std::nullopt;
}

void Entry::finish(Kernel &kernel) {
  llvm::BitVector unused(block.getNumArguments(), true);
  for (BlockArgument value : block.getArguments()) {
    if (value.use_empty())
      continue;
    unused.reset(value.getArgNumber());
    Argument &argument = arguments.find(value)->second;
    site.site.parameters.push_back(parameterOf(argument));
    kernel.slots.push_back(std::move(argument.slot));
  }
  block.eraseArguments(unused);
}

} // namespace ompjit::lowering
