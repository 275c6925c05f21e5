#include "lowering/kernel/team/Waits.h"

#include "lowering/ir/Allocas.h"
#include "lowering/ir/Callers.h"
#include "lowering/ir/Inline.h"
#include "lowering/ir/Machine.h"
#include "lowering/ir/Markers.h"
#include "lowering/ir/Simplify.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

StringRef calleeName(const Instruction &instruction) {
  Function *callee = calleeOf(instruction);
  return callee ? callee->getName() : "";
}

/// Whether `load` only starts the compare-and-swap loop of an update whose values nothing captures.
bool startsUpdate(const LoadInst &load) {
  const auto *expected = load.hasOneUse() ? dyn_cast<PHINode>(load.user_back()) : nullptr;
  if (!expected)
    return false;
  auto swap = find_if(expected->users(), IsaPred<AtomicCmpXchgInst>);
  if (swap == expected->user_end())
    return false;
  const BasicBlock *attempt[] = {expected->getParent(), cast<Instruction>(*swap)->getParent()};
  auto isInside = [&](const User *user) {
    return is_contained(attempt, cast<Instruction>(user)->getParent());
  };
  return all_of(llvm::concat<const Instruction>(*attempt[0], *attempt[1]),
                [&](const Instruction &at) { return all_of(at.users(), isInside); });
}

/// Whether `instruction` is one of the ways to learn what another thread has written.
bool polls(const Instruction &instruction) {
  if (const auto *load = dyn_cast<LoadInst>(&instruction))
    return load->isVolatile() || (load->isAtomic() && !startsUpdate(*load));
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
    const auto *step = dyn_cast<ConstantInt>(update->getValOperand());
    bool takesTicket = update->getOperation() == AtomicRMWInst::Add && step && !step->isZero();
    return !update->use_empty() && !takesTicket;
  }
  return isa<FenceInst>(instruction) ||
         is_contained({"ompjit_lock", "omp_set_lock", "omp_test_lock"}, calleeName(instruction));
}

/// False if only counters and the loop's schedule decide when it ends.
bool endsByMemory(const Loop &loop) {
  SmallVector<BasicBlock *> exiting;
  loop.getExitingBlocks(exiting);
  SetVector<const Instruction *> deciding;
  for (BasicBlock *block : exiting)
    deciding.insert(block->getTerminator());
  for (size_t next = 0; next < deciding.size(); ++next) {
    const Instruction &at = *deciding[next];
    if (calleeName(at).starts_with("ompjit_"))
      continue;
    // Any branch may have chosen the value of such a phi.
    if (at.mayReadFromMemory() || (isa<PHINode>(at) && at.getParent() != loop.getHeader()))
      return true;
    for (const Value *operand : at.operand_values())
      if (const auto *source = dyn_cast<Instruction>(operand); source && loop.contains(source))
        deciding.insert(source);
  }
  return exiting.empty();
}

void markLoops(Function &function, const SetVector<Function *> &polling) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Loop *loop : loops.getLoopsInPreorder()) {
    SmallVector<BasicBlock *> latches;
    loop->getLoopLatches(latches);
    bool mayPoll = false;
    for (BasicBlock *block : loop->blocks())
      for (Instruction &instruction : *block) {
        mayPoll |= polls(instruction) || polling.contains(calleeOf(instruction));
        // A trip that passes a barrier has let all other threads run.
        if (calleeName(instruction) == "ompjit_barrier")
          erase_if(latches, [&](BasicBlock *latch) { return dominators.dominates(block, latch); });
      }
    if (!mayPoll || !endsByMemory(*loop))
      continue;
    for (BasicBlock *latch : latches) {
      IRBuilder<> builder(latch->getTerminator());
      builder.CreateCall(
          function.getParent()->getOrInsertFunction("ompjit_wait", builder.getVoidTy()));
    }
  }
}

} // namespace

void markWaitingLoops(Module &module, TargetMachine &host) {
  if (findFunctionsReaching(module, polls).empty())
    return;
  hoistAllocas(module);
  runPasses(module, host, "function(sroa)");
  SetVector<Function *> polling = findFunctionsReaching(module, polls);
  for (Function *function : polling)
    markLoops(*function, polling);
}

void inlineWaits(Function &entry, TargetMachine &host) {
  constexpr size_t inliningBudget = 200'000; // In instructions.
  Module &module = *entry.getParent();
  SetVector<Function *> waiting = findFunctionsReaching(module, [](const Instruction &at) {
    return is_contained({"__ompjit_team_barrier", "__ompjit_shuffle_down", "__ompjit_pause"},
                        calleeName(at));
  });
  SmallVector<CallBase *> calls;
  for (Instruction &instruction : instructions(entry))
    if (waiting.contains(calleeOf(instruction)))
      calls.push_back(cast<CallBase>(&instruction));
  if (!calls.empty()) {
    inlineWithinBudget(calls, inliningBudget,
                       [&](Function &callee) { return waiting.contains(&callee); });
    simplify(module, host);
  }

  Function *awaitsLane = module.getFunction("__ompjit_awaits_lane");
  if (!awaitsLane)
    return;
  for (User *user : make_early_inc_range(awaitsLane->users())) {
    auto &call = *cast<CallInst>(user);
    bool isInEntry = call.getFunction() == &entry;
    if (isInEntry)
      entry.addFnAttr(markers::lanesAwaitLanes);
    call.replaceAllUsesWith(ConstantInt::getBool(call.getType(), isInEntry));
    call.eraseFromParent();
  }
  runPasses(module, host, "function(simplifycfg),globaldce");
}

} // namespace ompjit::lowering
