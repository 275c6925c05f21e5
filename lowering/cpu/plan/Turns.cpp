#include "lowering/cpu/plan/Turns.h"

#include "lowering/cpu/plan/Plan.h"
#include "lowering/cpu/prepare/Recurrences.h"
#include "lowering/cpu/proof/Independence.h"
#include "lowering/ir/Indices.h"
#include "lowering/ir/LoopMarkers.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// A short body of cheap operations is little but its recurrence.
bool hasMoreToDo(const Loop &loop) {
  constexpr size_t fewestInstructions = 16;
  SmallVector<Instruction *, 0> body = instructionsOf(loop);
  return body.size() >= fewestInstructions || any_of(body, [](Instruction *instruction) {
           return instruction->getOpcode() == Instruction::FDiv || isa<CallInst>(instruction);
         });
}

} // namespace

TurnCosts weighTurns(Function &function, const Processor &processor, Analyses &analyses) {
  SmallVector<BasicBlock *> headers;
  for (Loop *loop : analyses.loops.getLoopsInPreorder())
    if (loop->isInnermost() && !markers::isIndependent(*loop) &&
        !getBooleanLoopAttribute(loop, "llvm.loop.isvectorized") &&
        !analyses.isRare(loop->getHeader()) && hasMoreToDo(*loop) &&
        hasOnlyPlainRecurrences(*loop, analyses))
      headers.push_back(loop->getHeader());
  if (headers.empty())
    return TurnCosts();

  ValueToValueMapTy copies;
  Function *trial = CloneFunction(&function, copies);
  auto copied =
      map_to_vector(headers, [&](BasicBlock *header) { return cast<BasicBlock>(copies[header]); });
  prepareTurns(*trial, copied);
  TurnCosts costs;
  {
    Analyses ofTrial(*trial);
    for (auto [header, copy] : zip(headers, copied))
      if (auto candidate = planLanes(*ofTrial.loops.getLoopFor(copy), processor, ofTrial))
        costs[header] = candidate->cost;
  }
  trial->eraseFromParent();
  return costs;
}

void prepareTurns(Function &function, ArrayRef<BasicBlock *> headers) {
  Analyses analyses(function);
  for (BasicBlock *header : headers) {
    Loop &loop = *analyses.loops.getLoopFor(header);
    Proof proof;
    if (outlineRecurrences(loop, analyses) && !findDependence(loop, analyses, &proof) &&
        proof.scratch.empty() && CountedLoop::normalise(loop, analyses))
      markers::markProven(loop, markers::provenRegion, {});
  }
  extendIndices(function, &analyses.evolution);
}

} // namespace ompjit::lowering::cpu
