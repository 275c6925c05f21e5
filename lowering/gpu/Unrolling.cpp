#include "lowering/gpu/Unrolling.h"

#include "lowering/ir/Analyses.h"
#include "lowering/ir/OwnMemory.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// A thread has about 1 KB of registers, and not all of its arrays are live at once.
constexpr uint64_t largestArray = 512, mostArrayBytes = 1536;
/// In instructions. The driver's time to assemble a kernel grows faster than its length.
constexpr uint64_t largestUnrolledNest = 4096;

using Loops = SmallSetVector<Loop *, 8>;

uint64_t sizeOf(const BasicBlock &block) {
  return count_if(block, [](const Instruction &instruction) {
    return !isa<PHINode, CastInst, GetElementPtrInst>(instruction) && !isHint(instruction);
  });
}

/// The size of `loop` once it and those inside it that are among `unrolled` are straight code.
uint64_t unrolledSize(Loop &loop, const Loops &unrolled, Analyses &analyses) {
  uint64_t size = 0;
  for (BasicBlock *block : loop.blocks())
    size += analyses.loops.getLoopFor(block) == &loop ? sizeOf(*block) : 0;
  for (Loop *inner : loop)
    size = SaturatingAdd(size, unrolledSize(*inner, unrolled, analyses));
  uint64_t trips =
      unrolled.contains(&loop) ? analyses.evolution.getSmallConstantTripCount(&loop) : 1;
  return SaturatingMultiply(size, trips);
}

/// Adds the loops on whose counters the indices of `array` depend. False if they depend on anything
/// else, or a loop has no constant trip count.
bool findIndexingLoops(AllocaInst &array, Analyses &analyses, Loops &loops) {
  auto staysVariable = [&](const SCEV *part) {
    if (const auto *counter = dyn_cast<SCEVAddRecExpr>(part)) {
      Loop *loop = analyses.loops.getLoopFor(counter->getLoop()->getHeader());
      loops.insert(loop);
      return !mayBeUnrolled(*loop) || !analyses.evolution.getSmallConstantTripCount(loop);
    }
    const auto *unknown = dyn_cast<SCEVUnknown>(part);
    return unknown && unknown->getValue() != &array;
  };
  MemoryUses uses(array);
  return uses.escapes.empty() && none_of(uses.accesses, [&](Instruction *access) {
           Value *address = getLoadStorePointerOperand(access);
           return address && SCEVExprContains(analyses.evolution.getSCEV(address), staysVariable);
         });
}

/// 0 leaves the choice to LLVM.
unsigned chooseCount(Loop &loop, Analyses &analyses) {
  constexpr unsigned usual = 4, forLongLoops = 8, longLoop = 64;
  constexpr uint64_t largestBody = 40, tinyBody = 12;
  const SCEV *repeats = analyses.evolution.getBackedgeTakenCount(&loop);
  // A count that follows an outer loop's counter may yet become a small constant.
  if (!loop.isInnermost() || !loop.getExitingBlock() || isa<SCEVCouldNotCompute>(repeats) ||
      SCEVExprContains(repeats, IsaPred<SCEVAddRecExpr>))
    return 0;
  SmallVector<Instruction *, 0> body = instructionsOf(loop);
  auto hidesMoreCode = [](Instruction *at) { return isa<CallInst>(at) && !isa<IntrinsicInst>(at); };
  uint64_t size = 0;
  for (BasicBlock *block : loop.blocks())
    size += sizeOf(*block);
  if (size > largestBody || any_of(body, hidesMoreCode) || none_of(body, IsaPred<LoadInst>) ||
      any_of(body, [](Instruction *at) { return at->isAtomic(); }))
    return 0;
  unsigned most = analyses.evolution.getSmallConstantMaxTripCount(&loop);
  if (most && most < longLoop)
    return 0;
  return isa<SCEVConstant>(repeats) && size <= tinyBody ? forLongLoops : usual;
}

/// Without a follow-up, LLVM would forbid the vendor's assembler to unroll the result further.
void requestUnrolling(Loop &loop, unsigned count) {
  addStringMetadataToLoop(&loop, "llvm.loop.unroll.count", count);
  LLVMContext &context = loop.getHeader()->getContext();
  MDNode *unrolled =
      MDNode::get(context, MDString::get(context, "llvm.loop.unroll.runtime.disable"));
  MDNode *followUp = MDNode::get(
      context, {MDString::get(context, "llvm.loop.unroll.followup_unrolled"), unrolled});
  loop.setLoopID(makePostTransformationMetadata(context, loop.getLoopID(), {}, followUp));
}

} // namespace

bool mayBeUnrolled(const Loop &loop) {
  return hasUnrollTransformation(&loop) == TM_Unspecified &&
         !getBooleanLoopAttribute(&loop, "llvm.loop.unroll.runtime.disable");
}

void unrollForRegisters(Function &function) {
  if (function.isDeclaration() || function.hasOptSize())
    return;
  Analyses analyses(function);
  Loops unrolled;
  uint64_t room = mostArrayBytes;
  for (Instruction &instruction : function.getEntryBlock()) {
    auto *array = dyn_cast<AllocaInst>(&instruction);
    if (!array || !array->isStaticAlloca())
      continue;
    uint64_t bytes = *array->getAllocationSize(function.getDataLayout());
    Loops wanted = unrolled;
    if (bytes > std::min(room, largestArray) || !findIndexingLoops(*array, analyses, wanted) ||
        any_of(wanted, [&](Loop *loop) {
          return unrolledSize(*loop, wanted, analyses) > largestUnrolledNest;
        }))
      continue;
    room -= bytes;
    unrolled = std::move(wanted);
  }
  for (Loop *loop : unrolled)
    addStringMetadataToLoop(loop, "llvm.loop.unroll.full");
}

void unrollShortLoops(Function &function) {
  if (function.isDeclaration() || function.hasOptSize())
    return;
  Analyses analyses(function);
  for (Loop *loop : analyses.loops.getLoopsInPreorder())
    if (unsigned count = mayBeUnrolled(*loop) ? chooseCount(*loop, analyses) : 0)
      requestUnrolling(*loop, count);
}

} // namespace ompjit::lowering
