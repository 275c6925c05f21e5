#include "lowering/gpu/Batches.h"

#include "lowering/ir/Analyses.h"
#include "lowering/ir/Machine.h"
#include "lowering/ir/Markers.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

class Gatherer {
public:
  Gatherer(Analyses &analyses, Instruction &start) : analyses(analyses), start(start) {}

  /// Goes as far as the iteration is sure to get.
  void gatherFrom(Instruction &marker) {
    SmallVector<Instruction *> writes;
    for (Instruction &instruction :
         make_early_inc_range(make_range(++marker.getIterator(), marker.getParent()->end()))) {
      if (is_contained(start.users(), &instruction) ||
          !isGuaranteedToTransferExecutionToSuccessor(&instruction))
        return;
      if (auto *load = dyn_cast<LoadInst>(&instruction); load && isFree(*load, writes)) {
        if (makeAvailable(load->getPointerOperand()))
          load->moveBefore(start.getIterator());
      } else if (instruction.mayWriteToMemory()) {
        writes.push_back(&instruction);
      }
    }
  }

private:
  bool isFree(LoadInst &load, ArrayRef<Instruction *> writes) {
    return load.isSimple() &&
           isa<Argument>(getUnderlyingObject(load.getPointerOperand(), /*MaxLookup=*/0)) &&
           none_of(writes, [&](Instruction *write) {
             return isModSet(analyses.aliases.getModRefInfo(write, MemoryLocation::get(&load)));
           });
  }

  /// Moves the arithmetic that gives `value` before the batch, if it needs nothing from within.
  bool makeAvailable(Value *value) {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || analyses.dominators.dominates(instruction, &start))
      return true;
    // Nothing is speculated: a batch runs all of its iterations.
    bool isPure = !isa<PHINode>(instruction) && !instruction->mayReadFromMemory() &&
                  !instruction->mayHaveSideEffects();
    if (!isPure || !stuck.insert(instruction).second ||
        !all_of(instruction->operand_values(), [&](Value *part) { return makeAvailable(part); }))
      return false;
    instruction->moveBefore(start.getIterator());
    return true;
  }

  Analyses &analyses;
  Instruction &start;
  SmallPtrSet<Instruction *, 16> stuck; ///< Tried before, and still in the batch.
};

} // namespace

void gatherLoads(Function &entry, TargetMachine &host) {
  Module &module = *entry.getParent();
  if (!module.getFunction(markers::batchStart))
    return;
  runPasses(module, host, straightening);
  Analyses analyses(entry);
  for (User *batch : module.getFunction(markers::batchStart)->users()) {
    auto &start = *cast<Instruction>(batch);
    if (start.getFunction() != &entry)
      continue;
    auto iterations =
        map_to_vector(start.users(), [](User *user) { return cast<Instruction>(user); });
    // Each dominates the next, unless a pass has copied some.
    auto follows = [&](Instruction *marker) {
      return count_if(iterations, [&](Instruction *other) {
        return analyses.dominators.dominates(other, marker);
      });
    };
    sort(iterations,
         [&](Instruction *left, Instruction *right) { return follows(left) < follows(right); });
    Gatherer gatherer(analyses, start);
    for (Instruction *marker : iterations)
      gatherer.gatherFrom(*marker);
  }
  for (StringRef name : {markers::batchIteration, markers::batchStart})
    if (Function *marker = module.getFunction(name)) {
      for (User *call : make_early_inc_range(marker->users()))
        cast<Instruction>(call)->eraseFromParent();
      marker->eraseFromParent();
    }
}

} // namespace ompjit::lowering
