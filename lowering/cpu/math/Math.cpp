#include "lowering/cpu/math/Math.h"

#include "abi/LibraryFunctions.h"
#include "lowering/cpu/math/Guards.h"
#include "lowering/cpu/math/Libm.h"
#include "lowering/cpu/math/Routines.h"
#include "lowering/ir/Machine.h"
#include "lowering/ir/Markers.h"
#include "lowering/targets/Math.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/VFABIDemangler.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <map>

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

bool isPureOnNumbers(const CallInst &call) {
  const Function *callee = call.getCalledFunction();
  return callee && callee->isDeclaration() && call.getType()->isFloatingPointTy() &&
         abi::findLibraryFunction(callee->getName()).effect == abi::Effect::Pure &&
         none_of(call.args(),
                 [](const Use &argument) { return argument->getType()->isPointerTy(); });
}

SmallVector<CallInst *> mathCallsOf(Function &function) {
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction); call && isMathCall(*call))
      calls.push_back(call);
  return calls;
}

/// The calls that are worth the time to compile a formula in their place: those in loops, from the
/// most often run one down.
SmallPtrSet<CallInst *, 16> chooseForInlining(Function &function, SmallVector<CallInst *> calls,
                                              const Processor &processor) {
  // Counts each register of a result. One takes about a millisecond to compile.
  int budget = 16;
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  erase_if(calls, [&](CallInst *call) {
    return !loops.getLoopFor(call->getParent()) || !hasFormula(mathName(*call), processor);
  });
  SmallPtrSet<CallInst *, 16> chosen;
  if (calls.empty())
    return chosen;
  BranchProbabilityInfo probabilities(function, loops, nullptr, &dominators);
  BlockFrequencyInfo frequencies(function, probabilities, loops);
  std::multimap<BlockFrequency, CallInst *, std::greater<>> hottestFirst;
  for (CallInst *call : calls)
    hottestFirst.emplace(frequencies.getBlockFreq(call->getParent()), call);
  for (CallInst *call : make_second_range(hottestFirst)) {
    uint64_t bytes = call->getType()->getPrimitiveSizeInBits() / 8;
    budget -= int(divideCeil(bytes, processor.registerBytes));
    if (budget < 0)
      break;
    chosen.insert(call);
  }
  return chosen;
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
      std::optional<int> quarters = pinnedQuarters(*call);
      call->replaceAllUsesWith(
          quarters ? createMathCall(builder, quarterPowerName(*quarters), call->getArgOperand(0))
                   : createMathCall(builder, math.name, SmallVector<Value *>(call->args())));
      call->eraseFromParent();
    } else if (isPureOnNumbers(*call)) {
      // It runs lane by lane, but `errno` need not keep a loop from having lanes.
      call->setDoesNotAccessMemory();
    }
  }
}

void offerVectorMath(Module &module, const Processor &processor) {
  SmallVector<GlobalValue *> offered;
  for (Function *scalar : to_vector(make_pointer_range(module))) {
    Type *type = scalar->getReturnType();
    if (!isMath(*scalar) || scalar->use_empty() || type->isVectorTy())
      continue;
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

void lowerMathCalls(Module &module, TargetMachine &machine) {
  if (none_of(module, isMath))
    return;
  removeFromUsedLists(module, [](Constant *used) { return isMath(*used); });
  Processor processor(machine);
  bool anyInlined = false;
  for (Function *function : to_vector(make_pointer_range(module))) {
    SmallVector<CallInst *> calls = mathCallsOf(*function);
    for (CallInst *call : calls)
      if (isSlowUnlessPositive(mathName(*call)))
        spareDroppedLanes(*call);
    SmallPtrSet<CallInst *, 16> inlined;
    if (!calls.empty() && !function->hasOptNone() && machine.getOptLevel() != CodeGenOptLevel::None)
      inlined = chooseForInlining(*function, calls, processor);
    anyInlined |= !inlined.empty();
    for (CallInst *call : calls) {
      call->replaceAllUsesWith(
          computeMath(*call, mathName(*call), SmallVector<Value *>(call->args()), processor,
                      inlined.contains(call) ? Placement::InPlace : Placement::OutOfLine));
      call->eraseFromParent();
    }
  }
  for (Function &function : make_early_inc_range(make_filter_range(module, isMath))) {
    function.removeDeadConstantUsers();
    function.eraseFromParent();
  }
  // A sine and a cosine share most of their work, and the logarithm in c**x leaves the loop.
  if (anyInlined)
    runPasses(module, machine, "function(early-cse,loop-mssa(licm))");
}

} // namespace ompjit::lowering::cpu
