#include "lowering/kernel/team/Forks.h"

#include "lowering/ir/Allocas.h"
#include "lowering/ir/Inline.h"
#include "lowering/ir/LoopMarkers.h"
#include "lowering/kernel/Entry.h"
#include "lowering/kernel/Translate.h"
#include "lowering/kernel/constructs/Regions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// In instructions. Bounds the growth when many call paths lead to a region.
constexpr size_t inliningBudget = 200'000;

bool isRegion(const Function *function) {
  return function && function->getName().starts_with(markers::regionPrefix);
}

SmallVector<CallInst *> callsIn(Function &function, function_ref<bool(Function *)> isWanted) {
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction); call && isWanted(call->getCalledFunction()))
      calls.push_back(call);
  return calls;
}

/// The body, and the functions from which a region is reached without passing through another.
SetVector<Function *> findOpeners(Module &module) {
  SetVector<Function *> openers;
  auto addCallers = [&](Function &callee) {
    for (User *user : callee.users())
      if (auto *call = dyn_cast<CallInst>(user); call && !isRegion(call->getFunction()))
        openers.insert(call->getFunction());
  };
  for (Function &function : module)
    if (isRegion(&function))
      addCallers(function);
  for (size_t i = 0; i < openers.size(); ++i)
    addCallers(*openers[i]);
  openers.insert(module.getFunction(markers::body));
  return openers;
}

void inlineOpeners(Function &entry) {
  SetVector<Function *> openers = findOpeners(*entry.getParent());
  // The body must be inlined, however large it is.
  size_t budget =
      inliningBudget + entry.getParent()->getFunction(markers::body)->getInstructionCount();
  inlineWithinBudget(to_vector_of<CallBase *>(callsIn(entry, [](Function *) { return true; })),
                     budget, [&](Function &callee) { return openers.contains(&callee); });
}

/// What a region captures, and what its opener allocates, is shared for its loops, even when it has
/// one thread.
void markCaptured(CallInst &call) {
  LLVMContext &context = call.getContext();
  unsigned id = 0;
  call.getCalledFunction()
      ->getName()
      .drop_front(markers::regionPrefix.size())
      .consumeInteger(10, id);
  MDNode *region = MDNode::get(
      context, ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), id)));
  auto mark = [&](Instruction &memory) {
    memory.setMetadata(markers::sharedMemory,
                       MDNode::concatenate(memory.getMetadata(markers::sharedMemory), region));
  };
  for (Value *captured : drop_begin(call.args(), regionParameters))
    if (auto *variable = dyn_cast<AllocaInst>(getUnderlyingObject(captured)))
      mark(*variable);
  for (Instruction &instruction : instructions(*call.getFunction()))
    if (isa<CallInst>(instruction) && instruction.getType()->isPointerTy())
      mark(instruction);
}

void makeTeamWide(CallInst &call, Value *ownContext) {
  ValueToValueMapTy mapping;
  Function *region = CloneFunction(call.getCalledFunction(), mapping);
  region->setName(call.getCalledFunction()->getName() + ".wide");
  region->getArg(RegionIsWide)->replaceAllUsesWith(ConstantInt::getTrue(call.getContext()));
  region->removeFnAttr(Attribute::AlwaysInline);
  region->addFnAttr(Attribute::NoInline);
  region->addFnAttr(markers::teamWide);
  call.setCalledFunction(region);
  call.setArgOperand(RegionContext, ownContext);
}

} // namespace

void chooseWideRegions(Function &entry) {
  hoistAllocas(*entry.getParent());
  inlineOpeners(entry);
  for (Function &function : *entry.getParent()) {
    if (isRegion(&function))
      function.addFnAttr(Attribute::AlwaysInline);
    for (CallInst *call : callsIn(function, isRegion))
      markCaptured(*call);
  }
  CallInst *start = findSequentialStart(entry);
  if (start && !isa<Constant>(start->getArgOperand(0)))
    for (CallInst *call : callsIn(entry, isRegion))
      makeTeamWide(*call, start->getArgOperand(1));
}

SmallVector<CallInst *> wideCalls(Function &entry) {
  return callsIn(
      entry, [](Function *callee) { return callee && callee->hasFnAttribute(markers::teamWide); });
}

CallInst *findSequentialStart(Function &entry) {
  Function *marker = entry.getParent()->getFunction(markers::sequentialStart);
  assert((!marker || !marker->hasNUsesOrMore(2)) &&
         "a pass has copied the start of the leader's code");
  return marker && !marker->use_empty() ? cast<CallInst>(marker->user_back()) : nullptr;
}

} // namespace ompjit::lowering
