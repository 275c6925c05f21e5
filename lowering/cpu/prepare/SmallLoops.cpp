#include "lowering/cpu/prepare/SmallLoops.h"

#include "lowering/ir/Analyses.h"
#include "lowering/ir/LoopMarkers.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

constexpr unsigned mostTrips = 12;
constexpr uint64_t smallArrayBytes = 512;
/// In instructions after unrolling, before their subscripts have been folded.
constexpr size_t mostInNest = 2500, mostInFunction = 10'000;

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

} // namespace ompjit::lowering::cpu
