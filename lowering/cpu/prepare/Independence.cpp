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

std::optional<Refusal> findDependence(Loop &loop, Analyses &analyses) {
  SmallVector<Instruction *> accesses;
  for (Instruction *instruction : instructionsOf(loop)) {
    if (!isa<LoadInst, StoreInst>(instruction)) {
      if (instruction->mayReadOrWriteMemory() &&
          !isa<AssumeInst, NoAliasScopeDeclInst>(instruction))
        return Refusal{isa<CallInst>(instruction) ? "it calls {0}" : "it has an atomic operation",
                       instruction};
    } else if (!isAccumulator(*instruction, loop)) {
      accesses.push_back(instruction);
    }
  }
  if (accesses.size() > maxAccesses)
    return Refusal{"it has too many accesses to compare"};

  ScalarEvolution &evolution = analyses.evolution;
  for (Instruction *store : make_filter_range(accesses, IsaPred<StoreInst>)) {
    const auto *series =
        dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(getLoadStorePointerOperand(store)));
    if (!series || series->getLoop() != &loop || !series->isAffine())
      return Refusal{"two iterations may store to the same element of {0}", store};
    const auto *step = dyn_cast<SCEVConstant>(series->getOperand(1));
    if (!step)
      return Refusal{"the stride of its store to {0} is not known", store};
    int64_t stride = step->getAPInt().abs().getSExtValue();
    for (Instruction *other : accesses) {
      // Two fields of one element never meet in different iterations.
      std::optional<int64_t> distance = bytesBetween(*store, *other, analyses);
      if (distance
              ? *distance > stride - accessSize(*other) || *distance < accessSize(*store) - stride
              : analyses.mayOverlap(*store, *other, loop))
        return Refusal{"one iteration may touch the element of {0} that another stores", other};
    }
  }
  return std::nullopt;
}

} // namespace ompjit::lowering::cpu
