#include "lowering/cpu/prepare/Atomics.h"

#include "lowering/cpu/analysis/Vectorisable.h"
#include "lowering/cpu/plan/Cost.h"
#include "lowering/devicelib/AtomicCache.h"
#include "lowering/ir/LoopMarkers.h"
#include "lowering/ir/SourceNames.h"
#include "lowering/kernel/Library.h"
#include "lowering/support/Remarks.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

using device::AtomicCache;

/// Each takes 148 KB, or 404 KB if it keeps the order.
constexpr unsigned maxCaches = 4;
/// Fewer additions do not pay for clearing the cache.
constexpr double fewestTrips = 100;

bool isCombinable(const Instruction &instruction) {
  const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
  // A sum of some terms might raise an exception that the whole does not.
  if (update && update->isFloatingPointOperation() &&
      update->getFunction()->hasFnAttribute(Attribute::StrictFP))
    return false;
  return update && update->use_empty() && !update->isVolatile() &&
         update->getSyncScopeID() != SyncScope::SingleThread &&
         update->getOrdering() == AtomicOrdering::Monotonic &&
         is_contained({AtomicRMWInst::Add, AtomicRMWInst::FAdd}, update->getOperation()) &&
         !update->getType()->is16bitFPTy() && update->getType()->getPrimitiveSizeInBits() <= 64 &&
         8 * update->getAlign().value() >= update->getType()->getPrimitiveSizeInBits();
}

/// The loop's additions, if they can all wait until it ends.
SmallVector<AtomicRMWInst *> findDeferrable(Loop &loop, Analyses &analyses) {
  SmallVector<AtomicRMWInst *> updates;
  for (Instruction *instruction : instructionsOf(loop)) {
    if (isCombinable(*instruction))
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

/// Calls a routine of devicelib/AtomicCache.cpp, on elements of `type`.
void callCache(IRBuilder<> &builder, StringRef action, Type *type, ArrayRef<Value *> arguments) {
  std::string name = ("ompjit_" + action + (type->isIntegerTy() ? "_i" : "_f") +
                      Twine(type->getScalarSizeInBits()))
                         .str();
  CallInst *call = callRoutine(builder, name, arguments);
  call->addParamAttr(0, Attribute::getWithCaptureInfo(call->getContext(), CaptureInfo::none()));
}

/// `counter` counts the additions that have come to the cache.
void addToCache(AtomicRMWInst &update, AllocaInst &cache, AllocaInst &counter) {
  IRBuilder<> builder(&update);
  Type *type = update.getType(), *word = builder.getInt64Ty();
  auto at = [&](uint64_t field, Value *offset) {
    return builder.CreatePtrAdd(builder.CreatePtrAdd(&cache, builder.getInt64(field)), offset);
  };
  Value *address = builder.CreatePtrToInt(update.getPointerOperand(), word);
  Value *line = builder.CreateLShr(address, AtomicCache::lineBits);
  Value *wraps = builder.CreateLShr(line, AtomicCache::slotBits);
  Value *slot = builder.CreateAnd(
      builder.CreateAdd(line, builder.CreateMul(wraps, builder.getInt64(AtomicCache::skew))),
      AtomicCache::slots - 1);
  Value *held = builder.CreateLoad(word, builder.CreateGEP(word, &cache, slot));
  Value *additions = builder.CreateAdd(builder.CreateLoad(word, &counter), builder.getInt64(1));
  builder.CreateStore(additions, &counter);
  Instruction *miss =
      SplitBlockAndInsertIfThen(builder.CreateICmpNE(held, line), update.getIterator(), false,
                                MDBuilder(update.getContext()).createUnlikelyBranchWeights());
  BasicBlock *after = SplitBlock(update.getParent(), update.getNextNode());
  builder.SetInsertPoint(miss);
  Value *rests = builder.CreateICmpULT(
      additions,
      builder.CreateLoad(word, at(offsetof(AtomicCache, restsUntil), builder.getInt64(0))));
  Instruction *bypass = SplitBlockAndInsertIfThen(rests, miss->getIterator(), false);
  bypass->setSuccessor(0, after);
  builder.SetInsertPoint(miss);
  callCache(builder, "claim", type, {&cache, slot, line, additions});

  builder.SetInsertPoint(&update);
  Value *offset = builder.CreateAdd(builder.CreateShl(slot, AtomicCache::lineBits),
                                    builder.CreateAnd(address, AtomicCache::lineBytes - 1));
  for (uint64_t field : {offsetof(AtomicCache, sums), offsetof(AtomicCache, latest)})
    if (field < *cache.getAllocationSize(cache.getDataLayout())) {
      Value *place = at(field, offset);
      builder.CreateStore(
          builder.CreateBinOp(type->isIntegerTy() ? Instruction::Add : Instruction::FAdd,
                              builder.CreateLoad(type, place), update.getValOperand()),
          place);
    }
  update.setMetadata(markers::atomicCache, nullptr);
  update.moveBefore(bypass->getIterator());
}

struct Site {
  BasicBlock *preheader, *exit;
  Type *type;
  bool keepsOrder;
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
      sites.push_back({loop.getLoopPreheader(), loop.getUniqueExitBlock(), update->getType(),
                       update->isFloatingPointOperation() && !markers::isParallel(loop)});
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
  for (auto [number, site] : enumerate(sites)) {
    IRBuilder<> builder(&function.getEntryBlock().front());
    AllocaInst *cache = builder.CreateAlloca(
        ArrayType::get(builder.getInt8Ty(),
                       site.keepsOrder ? sizeof(AtomicCache) : offsetof(AtomicCache, latest)));
    cache->setAlignment(Align(alignof(AtomicCache)));
    cache->setMetadata(markers::atomicCache, tagOf(number, function.getContext()));

    builder.SetInsertPoint(site.preheader->getTerminator());
    uint64_t flag = offsetof(AtomicCache, keepsOrder);
    builder.CreateMemSet(cache, builder.getInt8(0), flag, cache->getAlign());
    builder.CreateStore(builder.getInt8(site.keepsOrder),
                        builder.CreatePtrAdd(cache, builder.getInt64(flag)));
    builder.SetInsertPoint(site.exit->getFirstInsertionPt());
    callCache(builder, "flush", site.type, cache);
  }
}

void cacheAtomics(Function &function) {
  DenseMap<MDNode *, AllocaInst *> caches;
  SmallVector<AtomicRMWInst *> additions;
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *update = dyn_cast<AtomicRMWInst>(&instruction);
        update && update->getSyncScopeID() == SyncScope::SingleThread) {
      lowerAtomicRMWInst(update);
    } else if (MDNode *tag = instruction.getMetadata(markers::atomicCache)) {
      if (auto *cache = dyn_cast<AllocaInst>(&instruction))
        caches[tag] = cache;
      else
        additions.push_back(cast<AtomicRMWInst>(&instruction));
    }
  DenseMap<AllocaInst *, AllocaInst *> counters;
  for (AtomicRMWInst *addition : additions) {
    AllocaInst *cache = caches.at(addition->getMetadata(markers::atomicCache));
    AllocaInst *&counter = counters[cache];
    if (!counter) {
      IRBuilder<> builder(cache);
      counter = builder.CreateAlloca(builder.getInt64Ty());
      builder.SetInsertPointPastAllocas(&function);
      builder.CreateStore(builder.getInt64(0), counter);
    }
    addToCache(*addition, *cache, *counter);
  }
}

} // namespace ompjit::lowering::cpu
