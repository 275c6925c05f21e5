#include "lowering/gpu/LeadingLoads.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace ompjit::lowering::gpu {
namespace {

/// Whether the address comes from a parameter, or from a record or descriptor that one leads to.
bool isMapped(const Value *address) {
  const Value *object = getUnderlyingObject(address, /*MaxLookup=*/0);
  const auto *pointer = dyn_cast<LoadInst>(object);
  return pointer ? isMapped(pointer->getPointerOperand()) : isa<Argument>(object);
}

} // namespace

SmallVector<LoadInst *> findLeadingLoads(CallInst &marker, Analyses &analyses) {
  SmallVector<LoadInst *> loads;
  SmallVector<Instruction *> writes;
  for (Instruction &instruction : make_range(++marker.getIterator(), marker.getParent()->end())) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if ((call && call->getCalledOperand() == marker.getCalledOperand()) ||
        !isGuaranteedToTransferExecutionToSuccessor(&instruction))
      break;
    auto *load = dyn_cast<LoadInst>(&instruction);
    if (load && load->isSimple() && isMapped(load->getPointerOperand()) &&
        none_of(writes, [&](Instruction *write) {
          return isModSet(analyses.aliases.getModRefInfo(write, MemoryLocation::get(load)));
        }))
      loads.push_back(load);
    else if (instruction.mayWriteToMemory())
      writes.push_back(&instruction);
  }
  return loads;
}

bool Hoister::makeAvailable(Value *value) {
  auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || dominators.dominates(instruction, &place))
    return true;
  bool isPure = !isa<PHINode>(instruction) && !instruction->mayReadFromMemory() &&
                !instruction->mayHaveSideEffects();
  if (!isPure || !stuck.insert(instruction).second ||
      !all_of(instruction->operand_values(), [&](Value *part) { return makeAvailable(part); }))
    return false;
  instruction->moveBefore(place.getIterator());
  return true;
}

void eraseMarker(Module &module, StringRef name) {
  Function *marker = module.getFunction(name);
  if (!marker)
    return;
  for (User *call : make_early_inc_range(marker->users()))
    cast<Instruction>(call)->eraseFromParent();
  marker->eraseFromParent();
}

} // namespace ompjit::lowering::gpu
