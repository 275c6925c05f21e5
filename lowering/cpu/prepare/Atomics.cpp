#include "lowering/cpu/prepare/Atomics.h"

#include "lowering/cpu/analysis/Vectorisable.h"
#include "lowering/cpu/plan/Cost.h"
#include "lowering/ir/LoopMarkers.h"
#include "lowering/ir/SourceNames.h"
#include "lowering/support/Remarks.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <deque>

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

constexpr unsigned slotCount = 2048;
/// Each takes some 36 KB of stack.
constexpr unsigned maxCaches = 4;
/// Fewer additions do not pay for clearing the cache.
constexpr double fewestTrips = 100;

bool isCombinable(const Instruction &instruction) {
  const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
  return update && update->use_empty() && !update->isVolatile() &&
         update->getOrdering() == AtomicOrdering::Monotonic &&
         is_contained({AtomicRMWInst::Add, AtomicRMWInst::FAdd}, update->getOperation()) &&
         update->getType()->getPrimitiveSizeInBits() <= 64;
}

/// The loop's additions, if they can all wait until it ends.
SmallVector<AtomicRMWInst *> findDeferrable(Loop &loop, Analyses &analyses) {
  SmallVector<AtomicRMWInst *> updates;
  for (Instruction *instruction : instructionsOf(loop)) {
    if (isCombinable(*instruction) &&
        (instruction->getType()->isIntegerTy() || markers::isParallel(loop)))
      updates.push_back(cast<AtomicRMWInst>(instruction));
    else if (instruction->isAtomic() || instruction->isVolatile() ||
             (instruction->mayReadOrWriteMemory() && !isa<LoadInst, StoreInst>(instruction) &&
              !isHint(*instruction)))
      return {};
  }
  for (Instruction *access : accessesOf(loop))
    if (any_of(updates,
               [&](Instruction *update) { return analyses.mayOverlap(*access, *update, loop); }))
      return {};
  return updates;
}

class Cache {
public:
  /// Its four variables carry `tag`, by which the second step finds them again.
  Cache(Function &function, Type *type, MDNode *tag)
      : builder(&function.getEntryBlock().front()), type(type) {
    addresses = builder.CreateAlloca(ArrayType::get(builder.getPtrTy(), slotCount));
    sums = builder.CreateAlloca(ArrayType::get(type, slotCount));
    used = builder.CreateAlloca(ArrayType::get(builder.getInt16Ty(), slotCount));
    usedCount = builder.CreateAlloca(builder.getInt64Ty());
    for (AllocaInst *variable : {addresses, sums, used, usedCount})
      variable->setMetadata(markers::atomicCache, tag);
  }

  explicit Cache(ArrayRef<AllocaInst *> variables)
      : builder(variables[0]), type(elementOf(variables[1])), addresses(variables[0]),
        sums(variables[1]), used(variables[2]), usedCount(variables[3]) {
    assert(variables.size() == 4 && "a step between the two has changed the cache");
  }

  void clear(Instruction *before) {
    builder.SetInsertPoint(before);
    builder.CreateMemSet(addresses, builder.getInt8(0), slotCount * sizeof(void *), Align(8));
    builder.CreateStore(builder.getInt64(0), usedCount);
  }

  void flush(BasicBlock::iterator before) {
    builder.SetInsertPoint(before);
    Value *count = builder.CreateLoad(builder.getInt64Ty(), usedCount);
    Instruction *some = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), before, false);
    auto [inside, position] = SplitBlockAndInsertSimpleForLoop(count, some->getIterator());
    builder.SetInsertPoint(inside);
    Value *slot = builder.CreateZExt(load(used, position), builder.getInt64Ty());
    writeBack(load(addresses, slot), slot);
  }

  void replace(AtomicRMWInst &update) {
    builder.SetInsertPoint(&update);
    Value *address = update.getPointerOperand();
    Value *slot =
        builder.CreateAnd(builder.CreateLShr(builder.CreatePtrToInt(address, builder.getInt64Ty()),
                                             Log2(alignment())),
                          slotCount - 1);
    Value *held = load(addresses, slot);
    Instruction *miss =
        SplitBlockAndInsertIfThen(builder.CreateICmpNE(held, address), update.getIterator(), false,
                                  MDBuilder(update.getContext()).createBranchWeights(1, 7));
    builder.SetInsertPoint(miss);
    Instruction *whenEmpty = nullptr, *whenTaken = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateIsNull(held), miss->getIterator(), &whenEmpty,
                                  &whenTaken);

    builder.SetInsertPoint(whenEmpty);
    Value *count = builder.CreateLoad(builder.getInt64Ty(), usedCount);
    store(used, count, builder.CreateTrunc(slot, builder.getInt16Ty()));
    builder.CreateStore(builder.CreateAdd(count, builder.getInt64(1)), usedCount);
    builder.SetInsertPoint(whenTaken);
    writeBack(held, slot);
    builder.SetInsertPoint(miss);
    store(addresses, slot, address);
    store(sums, slot, ConstantExpr::getBinOpIdentity(addition(), type));

    builder.SetInsertPoint(&update);
    store(sums, slot, builder.CreateBinOp(addition(), load(sums, slot), update.getValOperand()));
    update.eraseFromParent();
  }

private:
  Instruction::BinaryOps addition() const {
    return type->isIntegerTy() ? Instruction::Add : Instruction::FAdd;
  }
  Align alignment() const { return Align(type->getPrimitiveSizeInBits() / 8); }
  static Type *elementOf(AllocaInst *array) {
    return array->getAllocatedType()->getArrayElementType();
  }
  Value *load(AllocaInst *array, Value *index) {
    return builder.CreateLoad(elementOf(array),
                              builder.CreateInBoundsGEP(elementOf(array), array, index));
  }
  void store(AllocaInst *array, Value *index, Value *value) {
    builder.CreateStore(value, builder.CreateInBoundsGEP(elementOf(array), array, index));
  }
  void writeBack(Value *address, Value *slot) {
    builder.CreateAtomicRMW(type->isIntegerTy() ? AtomicRMWInst::Add : AtomicRMWInst::FAdd, address,
                            load(sums, slot), alignment(), AtomicOrdering::Monotonic);
  }

  IRBuilder<> builder;
  Type *type;
  AllocaInst *addresses, *sums, *used, *usedCount;
};

struct Site {
  BasicBlock *preheader, *exit;
  Type *type;
};

MDNode *tagOf(size_t cache, LLVMContext &context) {
  return MDNode::get(context,
                     ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), cache)));
}

void findSites(Loop &loop, Analyses &analyses, SmallVectorImpl<Site> &sites) {
  SmallVector<AtomicRMWInst *> updates;
  if (loop.isLoopSimplifyForm() && loop.getUniqueExitBlock())
    updates = findDeferrable(loop, analyses);
  if (updates.empty()) {
    for (Loop *inner : loop)
      findSites(*inner, analyses, sites);
    return;
  }
  if (loop.isInnermost() && expectedTrips(loop, analyses) < fewestTrips)
    return;
  // One cache for each type, so that additions to one address stay in order.
  size_t first = sites.size();
  for (AtomicRMWInst *update : updates) {
    auto isMine = [&](const Site &site) { return site.type == update->getType(); };
    size_t number = find_if(drop_begin(sites, first), isMine) - sites.begin();
    if (number == maxCaches)
      continue;
    if (number == sites.size())
      sites.push_back({loop.getLoopPreheader(), loop.getUniqueExitBlock(), update->getType()});
    Remarks::done(locationOf(loop), "its atomic additions to " +
                                        describeVariable(*update->getPointerOperand(), "an array") +
                                        " are gathered in a cache for each thread");
    update->setMetadata(markers::atomicCache, tagOf(number, update->getContext()));
  }
}

} // namespace

void planAtomicCaches(Function &function) {
  SmallVector<Site> sites;
  if (any_of(instructions(function), isCombinable)) {
    Analyses analyses(function);
    for (Loop *loop : analyses.loops)
      findSites(*loop, analyses, sites);
  }
  std::deque<Cache> caches;
  for (const Site &site : sites)
    caches.emplace_back(function, site.type, tagOf(caches.size(), function.getContext()))
        .clear(site.preheader->getTerminator());
  for (auto [cache, site] : zip(caches, sites))
    cache.flush(site.exit->getFirstInsertionPt());
}

void cacheAtomics(Function &function) {
  DenseMap<MDNode *, SmallVector<AllocaInst *>> caches;
  SmallVector<AtomicRMWInst *> additions;
  for (Instruction &instruction : instructions(function))
    if (MDNode *tag = instruction.getMetadata(markers::atomicCache)) {
      if (auto *variable = dyn_cast<AllocaInst>(&instruction))
        caches[tag].push_back(variable);
      else
        additions.push_back(cast<AtomicRMWInst>(&instruction));
    }
  for (AtomicRMWInst *addition : additions)
    Cache(caches.at(addition->getMetadata(markers::atomicCache))).replace(*addition);
}

} // namespace ompjit::lowering::cpu
