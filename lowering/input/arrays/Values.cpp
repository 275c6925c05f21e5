#include "lowering/input/arrays/Values.h"

#include "flang/Optimizer/HLFIR/HLFIROps.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace ompjit::lowering::arrays {
namespace {

/// A scalar or descriptor that Flang made for one statement. The names of variables are mangled.
bool isTemporary(Value address) {
  if (auto declare = address.getDefiningOp<hlfir::DeclareOp>())
    return !declare.getUniqName().strref().starts_with("_Q") && isTemporary(declare.getMemref());
  auto variable = address.getDefiningOp<fir::AllocaOp>();
  return variable && !variable.getBindcName() && !isa<fir::SequenceType>(variable.getInType());
}

/// Whether a call is of a pure function or of `MOD`, or reports a subscript that is out of bounds.
bool onlyComputes(fir::CallOp call) {
  using Flags = fir::FortranProcedureFlagsEnum;
  StringRef name = call.getCallee() ? call.getCallee()->getRootReference().strref() : "";
  return name.starts_with("_FortranAMod") || name == "_FortranAReportFatalUserError" ||
         (call.getNumResults() != 0 &&
          bitEnumContainsAny(call.getProcedureAttrs().value_or(Flags::none), Flags::pure));
}

bool writes(Operation *op) {
  if (auto call = dyn_cast<fir::CallOp>(op))
    return !onlyComputes(call);
  // Other threads may write meanwhile.
  if (isa_and_present<omp::OpenMPDialect>(op->getDialect()))
    return true;
  if (op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() || op->hasTrait<OpTrait::IsTerminator>())
    return false;
  auto interface = dyn_cast<MemoryEffectOpInterface>(op);
  if (!interface)
    return true;
  SmallVector<MemoryEffects::EffectInstance> effects;
  interface.getEffects(effects);
  return llvm::any_of(effects, [](const MemoryEffects::EffectInstance &effect) {
    return isa<MemoryEffects::Write, MemoryEffects::Free>(effect.getEffect()) &&
           !(effect.getValue() && isTemporary(effect.getValue()));
  });
}

} // namespace

void Sum::add(Value value, int64_t factor) {
  // Small enough that no product or sum below overflows.
  constexpr unsigned bits = 24;
  Operation *op = value.getDefiningOp();
  APInt number;
  if (!op || !llvm::isInt<bits>(factor)) {
    terms.emplace_back(value, factor);
    return;
  }
  if (matchPattern(value, m_ConstantInt(&number)) && number.isSignedIntN(bits)) {
    constant += number.getSExtValue() * factor;
  } else if (isa<fir::ConvertOp, hlfir::NoReassocOp>(op) &&
             op->getOperand(0).getType().isSignlessIntOrIndex() &&
             !op->getOperand(0).getType().isInteger(1)) {
    add(op->getOperand(0), factor);
  } else if (isa<arith::AddIOp, arith::SubIOp>(op)) {
    add(op->getOperand(0), factor);
    add(op->getOperand(1), isa<arith::AddIOp>(op) ? factor : -factor);
  } else if (isa<arith::MulIOp>(op) && matchPattern(op->getOperand(1), m_ConstantInt(&number)) &&
             number.isSignedIntN(bits)) {
    add(op->getOperand(0), factor * number.getSExtValue());
  } else {
    terms.emplace_back(value, factor);
  }
}

std::optional<int64_t> constantOf(Value value) {
  Sum sum;
  sum.add(value, 1);
  return sum.terms.empty() ? std::optional(sum.constant) : std::nullopt;
}

bool mayWrite(Operation *op) {
  return op->walk([](Operation *inner) { return WalkResult(failure(writes(inner))); })
      .wasInterrupted();
}

bool LoopValues::isInvariant(Value value) const {
  if (!nest->isAncestor(value.getParentBlock()->getParentOp()))
    return true;
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions() != 0)
    return false;
  auto load = dyn_cast<fir::LoadOp>(op);
  return (load ? !isTemporary(load.getMemref()) : isMemoryEffectFree(op)) &&
         llvm::all_of(op->getOperands(), [&](Value operand) { return isInvariant(operand); });
}

bool LoopValues::areEqual(Value a, Value b) const {
  if (a == b)
    return true;
  auto x = dyn_cast<OpResult>(a), y = dyn_cast<OpResult>(b);
  if (!x || !y || x.getResultNumber() != y.getResultNumber() || a.getType() != b.getType())
    return false;
  Operation *first = x.getOwner(), *second = y.getOwner();
  if (first->getName() != second->getName() || first->getNumRegions() != 0 ||
      first->getAttrDictionary() != second->getAttrDictionary() ||
      !llvm::equal(first->getOperands(), second->getOperands(),
                   [&](Value left, Value right) { return areEqual(left, right); }))
    return false;
  if (auto load = dyn_cast<fir::LoadOp>(first))
    return !isTemporary(load.getMemref()) && isUnchangedBetween(first, second);
  return isMemoryEffectFree(first);
}

bool LoopValues::isUnchangedBetween(Operation *a, Operation *b) const {
  if (nest->isAncestor(a) && nest->isAncestor(b))
    return true;
  while (a && !(a->getBlock() && a->getBlock()->findAncestorOpInBlock(*b)))
    a = a->getParentOp();
  if (!a)
    return false;
  b = a->getBlock()->findAncestorOpInBlock(*b);
  if (b->isBeforeInBlock(a))
    std::swap(a, b);
  return llvm::none_of(llvm::make_range(a->getIterator(), std::next(b->getIterator())),
                       [&](Operation &op) { return &op != nest && mayWrite(&op); });
}

} // namespace ompjit::lowering::arrays
