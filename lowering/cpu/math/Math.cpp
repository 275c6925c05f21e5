#include "lowering/cpu/math/Math.h"

#include "abi/LibraryFunctions.h"
#include "lowering/cpu/math/Routines.h"
#include "lowering/ir/Markers.h"
#include "lowering/targets/Math.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/VFABIDemangler.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

Function *declareMath(Module &module, StringRef name, Type *type, unsigned arguments) {
  return declarePure(module, markers::mathPrefix + name + "." + typeSuffix(type), type, arguments);
}

bool isMath(const Value &function) { return function.getName().starts_with(markers::mathPrefix); }

/// Fortran's NINT would otherwise be a call of the C library for each lane.
void expandRounding(Function &function) {
  for (Instruction &call : make_early_inc_range(instructions(function))) {
    auto *intrinsic = dyn_cast<IntrinsicInst>(&call);
    if (!intrinsic ||
        !is_contained({Intrinsic::lround, Intrinsic::llround}, intrinsic->getIntrinsicID()))
      continue;
    IRBuilder<> builder(&call);
    Value *whole = builder.CreateUnaryIntrinsic(Intrinsic::round, call.getOperand(0));
    call.replaceAllUsesWith(builder.CreateFreeze(builder.CreateFPToSI(whole, call.getType())));
    call.eraseFromParent();
  }
}

} // namespace

void claimMathCalls(Function &function) {
  if (function.hasFnAttribute(Attribute::StrictFP))
    return;
  expandRounding(function);
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (!call)
      continue;
    const abi::LibraryFunction &math = realFunctionOf(*call);
    if (math.has(abi::LibraryFunction::HasVectorForm)) {
      IRBuilder<> builder(call);
      call->replaceAllUsesWith(
          createMathCall(builder, math.name, SmallVector<Value *>(call->args())));
      call->eraseFromParent();
    } else if (math.has(abi::LibraryFunction::OnGpus)) {
      // It runs lane by lane, but `errno` need not keep a loop from having lanes.
      call->setDoesNotAccessMemory();
    }
  }
}

void offerVectorMath(Module &module, const Processor &processor) {
  SmallVector<GlobalValue *> offered;
  for (Function *scalar : to_vector(make_pointer_range(module))) {
    if (!isMath(*scalar) || scalar->use_empty())
      continue;
    Type *type = scalar->getReturnType();
    StringRef name = mathName(*cast<CallInst>(scalar->user_back()));
    SmallVector<std::string> forms;
    for (unsigned lanes = 2; lanes * type->getScalarSizeInBits() <= 8 * processor.registerBytes;
         lanes *= 2) {
      offered.push_back(
          declareMath(module, name, FixedVectorType::get(type, lanes), scalar->arg_size()));
      forms.push_back(("_ZGV_LLVM_N" + Twine(lanes) + std::string(scalar->arg_size(), 'v') + "_" +
                       scalar->getName() + "(" + offered.back()->getName() + ")")
                          .str());
    }
    for (User *call : scalar->users())
      VFABI::setVectorVariantNames(cast<CallInst>(call), forms);
  }
  // Nothing calls them until the vectorisers run.
  if (!offered.empty())
    appendToCompilerUsed(module, offered);
}

bool isMathCall(const CallInst &call) { return isMath(*call.getCalledOperand()); }

StringRef mathName(const CallInst &call) {
  return call.getCalledOperand()->getName().drop_front(markers::mathPrefix.size()).split('.').first;
}

Value *createMathCall(IRBuilderBase &builder, StringRef name, ArrayRef<Value *> arguments) {
  Type *type = arguments.front()->getType();
  return builder.CreateCall(
      declareMath(*builder.GetInsertBlock()->getModule(), name, type, arguments.size()), arguments);
}

void lowerMathCalls(Module &module, const Processor &processor) {
  if (any_of(module, isMath))
    removeFromUsedLists(module, [](Constant *used) { return isMath(*used); });
  for (Function &function : make_early_inc_range(module)) {
    if (!isMath(function))
      continue;
    function.removeDeadConstantUsers();
    for (User *user : make_early_inc_range(function.users())) {
      auto *call = cast<CallInst>(user);
      call->replaceAllUsesWith(
          computeMath(*call, mathName(*call), SmallVector<Value *>(call->args()), processor));
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

} // namespace ompjit::lowering::cpu
