#include "lowering/targets/lockstep/Waits.h"

#include "lowering/ir/Callers.h"

#include "llvm/IR/IntrinsicsAMDGPU.h"

using namespace llvm;

namespace ompjit::lowering::lockstep {
namespace {

Wait kindOfIntrinsic(const Instruction &instruction) {
  Function *callee = calleeOf(instruction);
  switch (callee ? callee->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::amdgcn_s_sleep:
    return Wait::Pause;
  case Intrinsic::amdgcn_ds_bpermute:
    return Wait::Shuffle;
  case Intrinsic::amdgcn_s_barrier:
    return Wait::Barrier;
  default:
    return Wait::None;
  }
}

bool isPause(const Instruction &instruction) { return kindOfIntrinsic(instruction) == Wait::Pause; }

bool isMeeting(const Instruction &instruction) {
  return is_contained({Wait::Shuffle, Wait::Barrier}, kindOfIntrinsic(instruction));
}

} // namespace

Waits::Waits(Module &module)
    : meeting(findFunctionsReaching(module, isMeeting)),
      pausing(findFunctionsReaching(module, isPause)) {}

Wait Waits::kindOf(const Instruction &instruction) const {
  Function *callee = calleeOf(instruction);
  if (meeting.contains(callee))
    return Wait::Call;
  return pausing.contains(callee) ? Wait::Pause : kindOfIntrinsic(instruction);
}

bool Waits::has(const BasicBlock &block, Wait kind) const {
  return any_of(block, [&](const Instruction &instruction) { return kindOf(instruction) == kind; });
}

} // namespace ompjit::lowering::lockstep
