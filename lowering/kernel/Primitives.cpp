#include "lowering/kernel/Primitives.h"

#include "abi/KernelAbi.h"
#include "lowering/ir/Machine.h"
#include "lowering/targets/Math.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// Replaces each call of `name` with what `expand` builds. True if there was one.
bool replaceCalls(Module &module, StringRef name,
                  function_ref<Value *(IRBuilder<> &, CallInst &)> expand) {
  Function *function = module.getFunction(name);
  if (!function)
    return false;
  bool used = !function->use_empty();
  for (User *user : make_early_inc_range(function->users())) {
    auto &call = *cast<CallInst>(user);
    IRBuilder<> builder(&call);
    if (Value *result = expand(builder, call))
      call.replaceAllUsesWith(result);
    call.eraseFromParent();
  }
  function->eraseFromParent();
  return used;
}

bool fold(Module &module, StringRef name, unsigned value = 0) {
  return replaceCalls(module, name, [&](IRBuilder<> &, CallInst &call) -> Value * {
    return call.getType()->isVoidTy() ? nullptr : ConstantInt::get(call.getType(), value);
  });
}

/// Or may do so, through a pointer to a function.
bool recurses(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction); call && call->isIndirectCall())
        return true;
  CallGraph graph(module);
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
    if (component.hasCycle())
      return true;
  return false;
}

bool isOutside(const Function &function) {
  return function.isDeclaration() && !function.use_empty() && !function.isIntrinsic() &&
         !function.doesNotAccessMemory() && !function.getName().starts_with("__ompjit_") &&
         !findMathFunction(function);
}

} // namespace

void foldTargetConstants(Module &module, const Target &target) {
  fold(module, "__ompjit_is_gpu", target.traits.gpu);
  fold(module, "__ompjit_warp_width", target.traits.warpWidth);
  fold(module, "__ompjit_lockstep", target.traits.lockstep);
  if (!target.traits.lockstep)
    fold(module, "__ompjit_awaits_lane", true);
  if (!target.traits.gpu) {
    fold(module, "__ompjit_may_stop", false);
    return;
  }
  if (Function *mayStop = module.getFunction("__ompjit_may_stop")) {
    mayStop->setDoesNotAccessMemory();
    mayStop->setWillReturn();
  }
  for (Function &function : module)
    if (!function.isIntrinsic() && !findMathFunction(function) && !function.doesNotAccessMemory())
      function.setConvergent();
}

void noteNeeds(Function &entry, TargetMachine &machine, Image &image) {
  Module &module = *entry.getParent();
  Function *exit = module.getFunction("__ompjit_exit_thread");
  bool mayStop = exit && !exit->use_empty();
  if (fold(module, "__ompjit_may_stop", mayStop))
    runPasses(module, machine, "function(instsimplify,simplifycfg,adce)");
  image.usesHeap = fold(module, "__ompjit_uses_heap");
  image.usesLog = fold(module, "__ompjit_uses_log") || mayStop;
  image.usesState = !entry.getArg(1 + abi::StateSlot)->use_empty();
  image.callsHost = any_of(module, isOutside);
  image.unboundedStack = recurses(module);
}

void expandPrimitives(Module &module, Target &target) {
  auto expand = [&](StringRef name, void (Target::*build)(IRBuilder<> &, Value *)) {
    replaceCalls(module, name, [&](IRBuilder<> &builder, CallInst &call) {
      (target.*build)(builder, call.getArgOperand(0));
      return nullptr;
    });
  };
  expand("__ompjit_team_barrier", &Target::barrier);
  expand("__ompjit_pause", &Target::pause);
  expand("__ompjit_exit_thread", &Target::exitThread);
  expand("__ompjit_follow_stop", &Target::exitThread);
  replaceCalls(module, "__ompjit_shuffle_down", [&](IRBuilder<> &builder, CallInst &call) {
    return target.shuffleDown(builder, call.getArgOperand(0), call.getArgOperand(1),
                              call.getArgOperand(2));
  });
}

} // namespace ompjit::lowering
