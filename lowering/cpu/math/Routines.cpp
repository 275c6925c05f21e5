#include "lowering/cpu/math/Routines.h"

#include "lowering/cpu/math/Formulas.h"
#include "lowering/cpu/math/Libm.h"
#include "lowering/cpu/math/Sleef.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

constexpr StringLiteral quarterPowerPrefix = "quarters";

std::optional<int> quartersOf(StringRef name) {
  int quarters = 0;
  if (!name.consume_front(quarterPowerPrefix) || name.getAsInteger(10, quarters))
    return std::nullopt;
  return quarters;
}

/// Adds the exponent that the name of such a power stands for.
SmallVector<Value *> withExponent(StringRef name, ArrayRef<Value *> arguments) {
  SmallVector<Value *> all(arguments);
  if (std::optional<int> quarters = quartersOf(name))
    all.push_back(ConstantFP::get(all.front()->getType(), *quarters / 4.0));
  return all;
}

Value *writeFormula(Instruction &at, StringRef name, ArrayRef<Value *> arguments,
                    const Processor &processor) {
  Formula formula(at, arguments.front()->getType(), processor);
  // An argument indexes tables and decides a branch, even if its result is not used.
  auto frozen = map_to_vector(arguments, [&](Value *argument) {
    return isGuaranteedNotToBeUndefOrPoison(argument) ? argument
                                                      : formula.builder.CreateFreeze(argument);
  });
  Expr x(formula, frozen.front()), y(formula, frozen.back());
  std::optional<int> quarters = quartersOf(name);
  const MathFormula &function = *findFormula(quarters ? "pow" : name);
  Outcome outcome = quarters ? raiseToQuarters(x, *quarters) : function.write(x, y);
  if (!outcome.isUncovered.value)
    return outcome.value.value;
  return recomputeWithLibm(at, outcome.isUncovered.value, outcome.value.value, function.otherwise,
                           withExponent(name, frozen));
}

Value *callFormula(Instruction &at, StringRef name, ArrayRef<Value *> arguments,
                   const Processor &processor) {
  Type *type = arguments.front()->getType();
  Function *function =
      declarePure(*at.getModule(), "math." + name + "." + typeSuffix(type), type, arguments.size());
  if (function->isDeclaration()) {
    function->setLinkage(Function::InternalLinkage);
    function->addFnAttr(Attribute::NoInline);
    ReturnInst *end = IRBuilder<>(BasicBlock::Create(at.getContext(), "", function))
                          .CreateRet(PoisonValue::get(type));
    SmallVector<Value *> own(make_pointer_range(function->args()));
    end->setOperand(0, writeFormula(*end, name, own, processor));
  }
  return IRBuilder<>(&at).CreateCall(function, arguments);
}

} // namespace

std::string quarterPowerName(int quarters) { return (quarterPowerPrefix + Twine(quarters)).str(); }

bool hasFormula(StringRef name, const Processor &processor) {
  return fuses(processor) && (findFormula(name) || quartersOf(name));
}

bool isSlowUnlessPositive(StringRef name) {
  return is_contained({"log", "log10", "log2", "pow", "tgamma"}, name) || quartersOf(name);
}

Value *computeMath(Instruction &at, StringRef name, ArrayRef<Value *> arguments,
                   const Processor &processor, Placement placement) {
  Type *type = arguments.front()->getType();
  if (!hasFormula(name, processor))
    return callSleef(at, quartersOf(name) ? "pow" : name, withExponent(name, arguments), processor);
  if (placement == Placement::InPlace)
    return writeFormula(at, name, arguments, processor);
  // As many as a function can return. Their chains hide each other's latency.
  constexpr unsigned mostRegisters = 4;
  unsigned lanes =
      type->isVectorTy() ? lanesInPart(type, mostRegisters * processor.registerBytes) : 1;
  return inParts(at, arguments, lanes,
                 [&](ArrayRef<Value *> part) { return callFormula(at, name, part, processor); });
}

} // namespace ompjit::lowering::cpu
