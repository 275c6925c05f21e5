#include "lowering/cpu/prepare/Scratch.h"

#include "lowering/cpu/prepare/SmallLoops.h"
#include "lowering/ir/LoopMarkers.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Whether `carried` starts undefined, but for what earlier runs of its own loop have left.
bool startsUndefined(PHINode &carried, const Loop &loop, const LoopInfo &loops) {
  SetVector<Value *> sources;
  sources.insert(carried.getIncomingValueForBlock(loop.getLoopPredecessor()));
  for (size_t next = 0; next < sources.size(); ++next) {
    Value *source = sources[next];
    if (isa<UndefValue>(source) || source == &carried ||
        (source == carried.getIncomingValueForBlock(loop.getLoopLatch()) &&
         !loop.isLoopInvariant(source)))
      continue;
    auto *phi = dyn_cast<PHINode>(source);
    // The runs of a `simd` loop may pass values on, unless their own loop is marked too.
    if (!phi || (loops.isLoopHeader(phi->getParent()) && !markers::isParallel(loop) &&
                 !markers::isIndependent(*loops.getLoopFor(phi->getParent()))))
      return false;
    sources.insert_range(phi->incoming_values());
  }
  return true;
}

/// Whether the code after `loop` reads what `carried` passes on, as it does a lastprivate variable.
bool isReadAfter(const Loop &loop, PHINode &carried) {
  SetVector<Value *> copies;
  copies.insert(&carried);
  copies.insert(carried.getIncomingValueForBlock(loop.getLoopLatch()));
  for (size_t next = 0; next < copies.size(); ++next)
    if (!loop.isLoopInvariant(copies[next]) || isa<PHINode, SelectInst>(copies[next]))
      for (User *user : copies[next]->users()) {
        if (isa<PHINode, SelectInst>(user))
          copies.insert(user);
        else if (!loop.contains(cast<Instruction>(user)))
          return true;
      }
  return false;
}

} // namespace

bool resetScratchScalars(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  SmallVector<PHINode *> scratch;
  for (Loop *loop : loops.getLoopsInPreorder())
    if (markers::isIndependent(*loop) && loop->getLoopPredecessor() && loop->getLoopLatch())
      for (PHINode &phi : loop->getHeader()->phis())
        if (startsUndefined(phi, *loop, loops) && !isReadAfter(*loop, phi))
          scratch.push_back(&phi);
  for (PHINode *phi : scratch) {
    phi->replaceAllUsesWith(Constant::getNullValue(phi->getType()));
    phi->eraseFromParent();
  }
  return !scratch.empty();
}

void markUnsetLocals(Function &function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  for (Instruction &start : instructions(function)) {
    auto *marker = dyn_cast<LifetimeIntrinsic>(&start);
    if (!marker || marker->getIntrinsicID() != Intrinsic::lifetime_start)
      continue;
    auto *array = dyn_cast<AllocaInst>(marker->getArgOperand(0));
    std::optional<TypeSize> bytes =
        array ? array->getAllocationSize(function.getDataLayout()) : std::nullopt;
    const Loop *loop = loops.getLoopFor(start.getParent());
    while (loop && !findOptionMDForLoop(loop, markers::provableLoop))
      loop = loop->getParentLoop();
    if (!loop || !bytes || *bytes > smallArrayBytes)
      continue;
    IRBuilder<> builder(start.getNextNode());
    CallInst *unset = builder.CreateCall(
        function.getParent()->getOrInsertFunction(markers::unset, builder.getInt8Ty()));
    Function &callee = *unset->getCalledFunction();
    callee.setDoesNotAccessMemory();
    callee.setDoesNotThrow();
    callee.setWillReturn();
    builder.CreateMemSet(array, unset, *bytes, array->getAlign());
  }
}

void unmarkUnsetLocals(Module &module) {
  Function *marker = module.getFunction(markers::unset);
  if (!marker)
    return;
  for (User *user : make_early_inc_range(marker->users())) {
    auto *unset = cast<CallInst>(user);
    for (User *fill : make_early_inc_range(unset->users()))
      if (isa<MemSetInst>(fill))
        cast<Instruction>(fill)->eraseFromParent();
    unset->replaceAllUsesWith(Constant::getNullValue(unset->getType()));
    unset->eraseFromParent();
  }
  marker->eraseFromParent();
}

} // namespace ompjit::lowering::cpu
