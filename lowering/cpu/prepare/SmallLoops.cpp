#include "lowering/cpu/prepare/SmallLoops.h"

#include "lowering/cpu/analysis/Accesses.h"
#include "lowering/cpu/plan/Cost.h"
#include "lowering/cpu/plan/Unrolling.h"
#include "lowering/ir/LoopMarkers.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

constexpr unsigned mostTrips = 12;
/// LLVM makes good vectors of a shorter row by itself, and does not unroll a longer one.
constexpr unsigned shortestRow = 5, longestRow = 32;
/// In instructions after unrolling, before their subscripts have been folded.
constexpr size_t mostInRow = 600, mostInNest = 2500, mostInFunction = 10'000;

/// The most instructions that a nest becomes, or nothing if some loop of it is not short.
std::optional<size_t> unrolledSize(const Loop &loop, Analyses &analyses) {
  // A loop whose bounds come from the loop around it is as short as the array that it walks.
  unsigned trips = analyses.evolution.getSmallConstantMaxTripCount(&loop);
  if (!trips || trips > mostTrips || hasUnrollTransformation(&loop) & TM_Disable)
    return std::nullopt;
  size_t size = 0;
  for (BasicBlock *block : loop.blocks())
    if (analyses.loops.getLoopFor(block) == &loop)
      size += block->size();
  for (const Loop *inner : loop) {
    // One that stays a loop is copied as it is.
    std::optional<size_t> inside = unrolledSize(*inner, analyses);
    size += inside.value_or(instructionsOf(*inner).size() * mostTrips / 4);
  }
  return size * trips;
}

bool walksSmallArray(const Loop &loop, Analyses &analyses) {
  return any_of(accessesOf(loop), [&](Instruction *access) {
    Value *address = getLoadStorePointerOperand(access);
    auto *array = dyn_cast<AllocaInst>(getUnderlyingObject(address));
    std::optional<TypeSize> bytes =
        array ? array->getAllocationSize(access->getDataLayout()) : std::nullopt;
    return bytes && *bytes <= smallArrayBytes && !array->hasMetadata(markers::accumulators) &&
           !analyses.evolution.isLoopInvariant(analyses.evolution.getSCEV(address), &loop);
  });
}

bool storesRow(const Loop &loop, ScalarEvolution &evolution) {
  return any_of(make_filter_range(accessesOf(loop), IsaPred<StoreInst>), [&](Instruction *store) {
    const auto *series =
        dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(getLoadStorePointerOperand(store)));
    return series && series->getLoop() == &loop && isa<Instruction>(store->getOperand(0)) &&
           !isa<LoadInst>(store->getOperand(0)) && getLoadStoreType(store)->isFloatingPointTy() &&
           series->getOperand(1) ==
               evolution.getConstant(series->getOperand(1)->getType(), accessSize(*store));
  });
}

void mark(Loop &loop, Analyses &analyses, size_t &room) {
  std::optional<size_t> size = unrolledSize(loop, analyses);
  if (!size || *size > std::min(room, mostInNest) ||
      !analyses.evolution.getSmallConstantTripCount(&loop) || !loop.getParentLoop() ||
      analyses.isRare(loop.getHeader()) || !walksSmallArray(loop, analyses)) {
    for (Loop *inner : loop)
      mark(*inner, analyses, room);
    return;
  }
  room -= *size;
  for (Loop *part : loop.getLoopsInPreorder())
    if (part->getLoopLatch() && unrolledSize(*part, analyses))
      markers::setProperty(*part->getLoopLatch()->getTerminator(), "llvm.loop.unroll.full");
}

} // namespace

bool markSmallLoops(Function &function) {
  Analyses analyses(function);
  size_t room = mostInFunction;
  for (Loop *nest : analyses.loops)
    mark(*nest, analyses, room);
  return room < mostInFunction;
}

void keepShortRows(Function &function) {
  Analyses analyses(function);
  for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
    // Until a loop is rotated, its header runs once more than its body.
    unsigned trips = analyses.evolution.getSmallConstantTripCount(loop) - !loop->isRotatedForm();
    // Unrolled, such a row is a record, whose fields the lanes around it load side by side.
    Loop *around = loop->getParentLoop();
    bool isRecord = trips <= maxInterleaving && loop->isInnermost() && around &&
                    expectedTrips(*around, analyses) > 2 * longestRow;
    if (trips >= shortestRow && trips <= longestRow && !isRecord && loop->getLoopLatch() &&
        storesRow(*loop, analyses.evolution) && !walksSmallArray(*loop, analyses))
      markers::setProperty(*loop->getLoopLatch()->getTerminator(), "llvm.loop.unroll.disable");
  }
}

bool isKeptRow(const Loop &loop, Analyses &analyses) {
  unsigned trips = analyses.evolution.getSmallConstantTripCount(&loop);
  return trips && trips <= longestRow && hasUnrollTransformation(&loop) & TM_Disable &&
         !markers::isParallelOrSimd(loop) && loop.isInnermost() &&
         trips * instructionsOf(loop).size() <= mostInRow;
}

bool unrollRowsExcept(ArrayRef<BasicBlock *> chosen, Analyses &analyses) {
  auto rows = filter_to_vector(analyses.loops.getLoopsInPreorder(), [&](Loop *loop) {
    return isKeptRow(*loop, analyses) && !is_contained(chosen, loop->getHeader());
  });
  for (Loop *row : rows)
    unroll(*row, analyses.evolution.getSmallConstantTripCount(row), analyses);
  return !rows.empty();
}

} // namespace ompjit::lowering::cpu
