#include "lowering/kernel/Exceptions.h"

#include "abi/LibraryFunctions.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// Whether LLVM has a constrained form of the operation, but its back end cannot compile that.
bool cannotBeConstrained(const Instruction &instruction) {
  auto isShortReal = [](const Value *value) {
    return value->getType()->getScalarType()->is16bitFPTy();
  };
  Intrinsic::ID id = getConstrainedIntrinsicID(instruction);
  return id != Intrinsic::not_intrinsic &&
         (id == Intrinsic::experimental_constrained_minimum ||
          id == Intrinsic::experimental_constrained_maximum || isShortReal(&instruction) ||
          any_of(instruction.operand_values(), isShortReal));
}

/// Moves an operation into a function of its own. Left in place, it would be constrained by the
/// inliner.
Value *outline(IRBuilder<> &builder, Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  SmallVector<Value *> operands(call ? call->args() : instruction.operands());
  auto types = map_to_vector(operands, [](Value *operand) { return operand->getType(); });
  Function *function =
      Function::Create(FunctionType::get(instruction.getType(), types, false),
                       Function::InternalLinkage, "operation", instruction.getModule());
  function->addFnAttr(Attribute::NoInline);
  IRBuilder<> inside(BasicBlock::Create(builder.getContext(), "", function));
  Instruction *copy = inside.Insert(instruction.clone());
  copy->setDebugLoc({});
  for (Argument &argument : function->args())
    copy->setOperand(argument.getArgNo(), &argument);
  inside.CreateRet(copy);
  return builder.CreateCall(function, operands);
}

Value *constrainedForm(IRBuilder<> &builder, Instruction &instruction) {
  if (cannotBeConstrained(instruction))
    return outline(builder, instruction);
  auto operand = [&](unsigned index) { return instruction.getOperand(index); };
  if (auto *comparison = dyn_cast<FCmpInst>(&instruction)) {
    FCmpInst::Predicate predicate = comparison->getPredicate();
    bool isConstant = predicate == FCmpInst::FCMP_TRUE || predicate == FCmpInst::FCMP_FALSE;
    return isConstant ? nullptr : builder.CreateFCmp(predicate, operand(0), operand(1));
  }
  Intrinsic::ID id = getConstrainedIntrinsicID(instruction);
  if (id == Intrinsic::not_intrinsic)
    return nullptr;
  if (isa<BinaryOperator>(instruction))
    return builder.CreateConstrainedFPBinOp(id, operand(0), operand(1));
  if (isa<CastInst>(instruction))
    return builder.CreateConstrainedFPCast(id, operand(0), instruction.getType());
  auto &call = cast<CallInst>(instruction);
  if (!is_contained({Intrinsic::sqrt, Intrinsic::fma, Intrinsic::nearbyint, Intrinsic::rint},
                    call.getIntrinsicID()))
    return nullptr;
  return builder.CreateConstrainedFPCall(
      Intrinsic::getOrInsertDeclaration(call.getModule(), id, call.getType()),
      SmallVector<Value *>(call.args()));
}

/// Holds a call in its place, though it has no constrained form.
void anchor(IRBuilder<> &builder, CallInst &call) {
  call.addFnAttr(Attribute::StrictFP);
  if (!isa<IntrinsicInst>(call) ||
      is_contained({Intrinsic::fabs, Intrinsic::copysign, Intrinsic::is_fpclass,
                    Intrinsic::arithmetic_fence},
                   call.getIntrinsicID()) ||
      !call.doesNotAccessMemory())
    return;
  // It cannot run before its argument is there. Multiplying by 1 raises an exception only for a
  // signalling NaN, as the call would.
  for (Use &argument : call.args())
    if (argument->getType()->isFPOrFPVectorTy() &&
        !argument->getType()->getScalarType()->is16bitFPTy())
      argument = builder.CreateFMul(argument, ConstantFP::get(argument->getType(), 1));
}

} // namespace

void constrainFloatingPoint(Module &module) {
  IRBuilder<> builder(module.getContext());
  builder.setIsFPConstrained(true);
  for (Function *function : to_vector(make_pointer_range(module))) {
    if (function->isDeclaration()) {
      // Its flags are an effect.
      if (abi::findLibraryFunction(function->getName()).effect == abi::Effect::Pure)
        function->setMemoryEffects(function->getMemoryEffects() |
                                   MemoryEffects::inaccessibleMemOnly());
      continue;
    }
    function->addFnAttr(Attribute::StrictFP);
    function->removeFnAttr(Attribute::Memory);
    function->removeFnAttr(Attribute::Speculatable);
    for (Instruction &instruction : make_early_inc_range(instructions(*function))) {
      if (isa<PHINode>(instruction))
        continue;
      builder.SetInsertPoint(&instruction);
      if (Value *constrained = constrainedForm(builder, instruction)) {
        instruction.replaceAllUsesWith(constrained);
        instruction.eraseFromParent();
      } else if (auto *call = dyn_cast<CallInst>(&instruction)) {
        if (!isa<IntrinsicInst>(call))
          call->removeFnAttr(Attribute::Memory);
        anchor(builder, *call);
      }
    }
  }
}

} // namespace ompjit::lowering
