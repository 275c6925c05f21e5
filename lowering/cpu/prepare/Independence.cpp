#include "lowering/cpu/prepare/Independence.h"

#include "lowering/cpu/analysis/Accesses.h"
#include "lowering/cpu/prepare/Reductions.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Bounds the pairs that are compared.
constexpr size_t maxAccesses = 128;

bool isAccumulator(const Instruction &access, const Loop &loop) {
  const auto *memory =
      dyn_cast<AllocaInst>(getUnderlyingObject(getLoadStorePointerOperand(&access)));
  return memory && accumulatorsFor(*memory, loop);
}

} // namespace

bool provesIndependent(Loop &loop, Analyses &analyses) {
  SmallVector<Instruction *> accesses;
  bool trustScopes = true;
  for (Instruction *instruction : instructionsOf(loop)) {
    trustScopes &= !isa<NoAliasScopeDeclInst>(instruction);
    if (!isa<LoadInst, StoreInst>(instruction)) {
      if (instruction->mayReadOrWriteMemory() &&
          !isa<AssumeInst, NoAliasScopeDeclInst>(instruction))
        return false;
    } else if (!isAccumulator(*instruction, loop)) {
      accesses.push_back(instruction);
    }
  }
  if (accesses.size() > maxAccesses)
    return false;

  ScalarEvolution &evolution = analyses.evolution;
  for (Instruction *store : make_filter_range(accesses, IsaPred<StoreInst>)) {
    const auto *series =
        dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(getLoadStorePointerOperand(store)));
    if (!series || series->getLoop() != &loop || !series->isAffine())
      return false;
    const auto *step = dyn_cast<SCEVConstant>(series->getOperand(1));
    if (!step)
      return false;
    int64_t stride = step->getAPInt().abs().getSExtValue();
    for (Instruction *other : accesses) {
      // Two fields of one element never meet in different iterations.
      std::optional<int64_t> distance = bytesBetween(*store, *other, analyses);
      if (distance
              ? *distance > stride - accessSize(*other) || *distance < accessSize(*store) - stride
              : analyses.mayOverlap(*store, *other, trustScopes))
        return false;
    }
  }
  return true;
}

} // namespace ompjit::lowering::cpu
