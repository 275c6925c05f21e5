#include "lowering/cpu/prepare/Reductions.h"

#include "lowering/cpu/Markers.h"
#include "lowering/cpu/analysis/OwnMemory.h"
#include "lowering/cpu/analysis/Turn.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <deque>

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// A number on a loop. The accumulators that belong to it have that number and their count.
constexpr StringLiteral accumulatorsTag = "ompjit.accumulators";

struct Reduction {
  CallInst *start, *end;
  /// In the header of the nest's innermost loop: the value, or each of its fields.
  SmallVector<PHINode *, 2> running;
};

struct ArrayReduction {
  CallInst *start, *end;
  Instruction *memory;
  SmallVector<Instruction *> accesses; ///< In the nest.
};

struct Reductions {
  SmallVector<Reduction> values;
  SmallVector<ArrayReduction> arrays;
};

bool canTakeTurns(const Loop &loop, const CallInst &start) {
  bool isSerial = markers::isReductionMarker(start, markers::serialReductionStart);
  return markers::isIndependent(loop) != isSerial && loop.isLoopSimplifyForm() &&
         loop.getExitingBlock() == loop.getHeader() && loop.getNumBlocks() > 1 &&
         !loop.contains(&start);
}

/// Follows `first` to the phi of the innermost marked loop that is alone in accumulating it, and
/// gives that with the one instruction that uses the outcome.
std::pair<PHINode *, User *> findRunning(Instruction &first, CallInst &start, LoopInfo &loops) {
  SetVector<Instruction *> carriers;
  carriers.insert(&first);
  for (size_t next = 0; next < carriers.size(); ++next)
    for (User *user : carriers[next]->users())
      if (isa<PHINode>(user))
        carriers.insert(cast<PHINode>(user));

  std::pair<PHINode *, User *> found;
  for (Instruction *candidate : carriers) {
    Loop *loop = loops.getLoopFor(candidate->getParent());
    if (!isa<PHINode>(candidate) || !loop || loop->getHeader() != candidate->getParent() ||
        !canTakeTurns(*loop, start))
      continue;
    SmallVector<User *> outside;
    for (Instruction *carrier : carriers)
      for (User *user : carrier->users())
        if (!isa<PHINode>(user) && !loop->contains(cast<Instruction>(user)))
          outside.push_back(user);
    if (outside.size() == 1 &&
        (!found.first || loop->getLoopDepth() > loops.getLoopDepth(found.first->getParent())))
      found = {cast<PHINode>(candidate), outside.front()};
  }
  return found;
}

std::optional<Reduction> findReduction(CallInst &start, LoopInfo &loops) {
  SmallVector<Instruction *, 2> firsts{&start};
  // The optimiser may have taken a structure apart.
  if (start.getType()->isStructTy() && all_of(start.users(), IsaPred<ExtractValueInst>) &&
      start.hasNUses(start.getType()->getStructNumElements())) {
    firsts.assign(start.getNumUses(), nullptr);
    for (User *field : start.users())
      firsts[cast<ExtractValueInst>(field)->getIndices()[0]] = cast<Instruction>(field);
  }
  Reduction found{&start};
  for (Instruction *first : firsts) {
    auto [running, last] =
        first ? findRunning(*first, start, loops) : std::pair<PHINode *, User *>();
    while (isa_and_present<InsertValueInst>(last) && last->hasOneUse())
      last = last->user_back();
    if (!running || !markers::isReductionMarker(*last, markers::reductionEnd) ||
        (found.end && (last != found.end || running->getParent() != found.running[0]->getParent())))
      return std::nullopt;
    found.end = cast<CallInst>(last);
    found.running.push_back(running);
  }
  return found;
}

/// Gives the innermost marked loop that holds all the nest's accesses, if they are plain to see.
Loop *findArrayReduction(ArrayReduction &found, LoopInfo &loops, DominatorTree &dominators) {
  found.memory = dyn_cast<Instruction>(found.start->getArgOperand(0));
  if (!found.memory || !isOwnMemory(*found.memory))
    return nullptr;
  for (User *user : found.memory->users())
    if (markers::isReductionMarker(*user, markers::arrayReductionEnd) &&
        dominators.dominates(found.start, cast<CallInst>(user)) &&
        (!found.end || dominators.dominates(cast<CallInst>(user), found.end)))
      found.end = cast<CallInst>(user);
  MemoryUses uses(*found.memory);
  if (!found.end || !all_of(uses.escapes, [&](Instruction *escape) {
        return dominators.dominates(found.end, escape);
      }))
    return nullptr;

  Loop *loop = nullptr;
  for (Instruction *access : uses.accesses) {
    if (!dominators.dominates(found.start, access) || dominators.dominates(found.end, access))
      continue;
    if (found.accesses.empty())
      loop = loops.getLoopFor(access->getParent());
    while (loop && (!loop->contains(access) || !canTakeTurns(*loop, *found.start)))
      loop = loop->getParentLoop();
    if (!loop || !isa<LoadInst, StoreInst>(access) ||
        getLoadStoreType(access)->getPrimitiveSizeInBits() !=
            found.start->getArgOperand(2)->getType()->getPrimitiveSizeInBits())
      return nullptr;
    found.accesses.push_back(access);
  }
  return loop;
}

/// Whether an ordinary loop carries more than counters and sums. Then only the loop around it can
/// have lanes, which its accumulators would slow.
bool carriesOtherState(const Loop &loop, ArrayRef<Reduction> reductions,
                       ScalarEvolution &evolution) {
  return !markers::isIndependent(loop) && any_of(loop.getHeader()->phis(), [&](PHINode &phi) {
    bool counts =
        evolution.isSCEVable(phi.getType()) && isa<SCEVAddRecExpr>(evolution.getSCEV(&phi));
    return !counts && none_of(reductions, [&](const Reduction &reduction) {
      return is_contained(reduction.running, &phi);
    });
  });
}

/// One array for each scalar in the reduced value, so that each is contiguous across lanes.
class Accumulators {
public:
  Accumulators(Function &function, Type *type, unsigned count, unsigned tag, uint64_t elements = 1)
      : type(type) {
    IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
    for (Type *field : type->isStructTy() ? type->subtypes() : ArrayRef(type)) {
      AllocaInst *array =
          builder.CreateAlloca(ArrayType::get(field, count * elements), nullptr, "parts");
      array->setAlignment(Align(64));
      array->setMetadata(
          accumulatorsTag,
          MDNode::get(function.getContext(), {ConstantAsMetadata::get(builder.getInt32(tag)),
                                              ConstantAsMetadata::get(builder.getInt32(count))}));
      arrays.push_back(array);
    }
  }

  Value *memory() const { return arrays.front(); }

  Value *load(IRBuilder<> &builder, Value *turn) const {
    Value *whole = PoisonValue::get(type);
    for (auto [position, array] : enumerate(arrays)) {
      Value *field = builder.CreateLoad(fieldType(array), address(builder, array, turn));
      whole = type->isStructTy() ? builder.CreateInsertValue(whole, field, position) : field;
    }
    return whole;
  }

  void store(IRBuilder<> &builder, Value *turn, Value *whole) const {
    for (auto [position, array] : enumerate(arrays))
      builder.CreateStore(type->isStructTy() ? builder.CreateExtractValue(whole, position) : whole,
                          address(builder, array, turn));
  }

private:
  static Type *fieldType(AllocaInst *array) {
    return array->getAllocatedType()->getArrayElementType();
  }
  static Value *address(IRBuilder<> &builder, AllocaInst *array, Value *turn) {
    return builder.CreateInBoundsGEP(fieldType(array), array, turn);
  }

  Type *type;
  SmallVector<AllocaInst *, 2> arrays;
};

/// Four registers of doubles hide the latency of an addition. The loop's other reductions must not
/// matter here, since specialisation can fold one away.
unsigned accumulatorCount(const Processor &processor) { return processor.registerBytes / 2; }

bool isFlat(Type *type) {
  auto isScalar = [](Type *field) { return field->isIntOrPtrTy() || field->isFloatingPointTy(); };
  return type->isStructTy() ? all_of(type->subtypes(), isScalar) : isScalar(type);
}

class Spreader {
public:
  Spreader(BasicBlock *header, BasicBlock *body, Instruction *closer, unsigned count, unsigned tag)
      : builder(header, header->begin()), closer(closer), count(count), tag(tag) {
    PHINode *iteration = builder.CreatePHI(builder.getInt64Ty(), 2);
    // Not in the header, which loop rotation copies.
    builder.SetInsertPoint(SplitEdge(header, body)->getFirstInsertionPt());
    turn = createTurn(builder, iteration, count);
    builder.SetInsertPoint(closer);
    Value *next = builder.CreateAdd(iteration, builder.getInt64(1), "", true, true);
    for (BasicBlock *from : predecessors(header))
      iteration->addIncoming(from == closer->getParent() ? next : builder.getInt64(0), from);
  }

  void spread(const Reduction &reduction) {
    Accumulators parts(*turn->getFunction(), reduction.start->getType(), count, tag);
    builder.SetInsertPoint(reduction.start);
    forEachPart(count, [&](Value *part) {
      parts.store(builder, part,
                  builder.CreateSelect(builder.CreateIsNull(part),
                                       reduction.start->getArgOperand(0),
                                       reduction.start->getArgOperand(1)));
    });

    bool isWhole = reduction.running.front()->getType() == reduction.start->getType();
    builder.SetInsertPoint(closer);
    Value *next = PoisonValue::get(reduction.start->getType());
    for (auto [field, running] : enumerate(reduction.running)) {
      Value *value = running->getIncomingValueForBlock(closer->getParent());
      next = isWhole ? value : builder.CreateInsertValue(next, value, field);
    }
    parts.store(builder, turn, next);

    builder.SetInsertPoint(turn->getNextNode());
    Value *own = parts.load(builder, turn);
    DominatorTree dominators(*turn->getFunction());
    for (auto [field, running] : enumerate(reduction.running)) {
      // What is left after the loop leads only to the marker.
      running->replaceUsesWithIf(isWhole ? own : builder.CreateExtractValue(own, field),
                                 [&](Use &use) { return dominators.dominates(turn, use); });
      running->replaceAllUsesWith(PoisonValue::get(running->getType()));
      running->eraseFromParent();
    }

    builder.SetInsertPoint(reduction.end);
    reduction.end->replaceAllUsesWith(fold(parts, builder.getInt64(0), *reduction.end));
    reduction.end->eraseFromParent();
  }

  void spread(const ArrayReduction &reduction) {
    Value *identity = reduction.start->getArgOperand(2);
    Type *type = identity->getType();
    uint64_t elements = cast<ConstantInt>(reduction.start->getArgOperand(1))->getZExtValue();
    Accumulators parts(*turn->getFunction(), type, count, tag, elements);
    builder.SetInsertPoint(reduction.start);
    forEachPart(count * elements, [&](Value *part) { parts.store(builder, part, identity); });
    for (Instruction *access : reduction.accesses)
      interleaveAccess(*access, *reduction.memory, parts.memory(), count, turn);

    auto [inside, element] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(elements), reduction.end->getIterator());
    builder.SetInsertPoint(inside);
    Value *total = fold(parts, builder.CreateMul(element, builder.getInt64(count)), *reduction.end);
    Value *address = builder.CreateGEP(type, reduction.memory, element);
    builder.CreateStore(combine(builder.CreateLoad(type, address), total, *reduction.end), address);
  }

  SmallVector<CallInst *> combines;

private:
  Value *combine(Value *one, Value *other, const CallInst &end) {
    return combines.emplace_back(
        builder.CreateCall(cast<Function>(end.getArgOperand(1)), {one, other}));
  }

  /// Folds the accumulators from `first` on, in halves.
  Value *fold(const Accumulators &parts, Value *first, const CallInst &end) {
    for (unsigned half = count / 2; half > 0; half /= 2)
      forEachPart(half, [&](Value *part) {
        Value *own = builder.CreateAdd(first, part, "", true, true);
        Value *partner = builder.CreateAdd(own, builder.getInt64(half), "", true, true);
        Value *mine = parts.load(builder, own);
        parts.store(builder, own, combine(mine, parts.load(builder, partner), end));
      });
    return parts.load(builder, first);
  }

  /// A marked loop, so that it becomes one vector operation.
  void forEachPart(unsigned parts, function_ref<void(Value *)> body) {
    Instruction *after = &*builder.GetInsertPoint();
    auto [inside, part] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(parts), after->getIterator());
    markers::setProperty(*inside->getParent()->getTerminator(), markers::independentLoop,
                         markers::noRegion);
    markers::setProperty(*inside->getParent()->getTerminator(), accumulatorsTag, tag);
    builder.SetInsertPoint(inside);
    body(part);
    builder.SetInsertPoint(after);
  }

  IRBuilder<> builder;
  Instruction *closer, *turn;
  unsigned count, tag;
};

} // namespace

void spreadReductions(Function &function, const Processor &processor) {
  Analyses analyses(function);
  LoopInfo &loops = analyses.loops;
  MapVector<Loop *, Reductions> byLoop;
  for (Instruction &start : instructions(function))
    if (markers::isReductionMarker(start, markers::arrayReductionStart)) {
      ArrayReduction reduction{cast<CallInst>(&start)};
      if (Loop *loop = findArrayReduction(reduction, loops, analyses.dominators))
        byLoop[loop].arrays.push_back(std::move(reduction));
    } else if (markers::isReductionMarker(start, markers::reductionStart) &&
               isFlat(start.getType())) {
      if (std::optional<Reduction> reduction = findReduction(cast<CallInst>(start), loops))
        byLoop[loops.getLoopFor(reduction->running[0]->getParent())].values.push_back(*reduction);
    }

  byLoop.remove_if([&](auto &entry) {
    return carriesOtherState(*entry.first, entry.second.values, analyses.evolution);
  });

  // The loop analysis goes stale with the first new block.
  auto edges = map_to_vector(byLoop, [](auto &entry) {
    Loop &loop = *entry.first;
    Instruction *test = loop.getHeader()->getTerminator();
    return std::tuple(loop.getHeader(), test->getSuccessor(!loop.contains(test->getSuccessor(0))),
                      loop.getLoopLatch()->getTerminator());
  });
  std::deque<Spreader> spreaders;
  for (auto [tag, edge] : enumerate(edges)) {
    auto [header, body, closer] = edge;
    markers::setProperty(*closer, accumulatorsTag, tag);
    spreaders.emplace_back(header, body, closer, accumulatorCount(processor), tag);
  }
  for (auto [spreader, entry] : zip(spreaders, byLoop)) {
    for (const Reduction &reduction : entry.second.values)
      spreader.spread(reduction);
    for (const ArrayReduction &reduction : entry.second.arrays)
      spreader.spread(reduction);
  }
  for (Spreader &spreader : spreaders)
    for (CallInst *combine : spreader.combines) {
      InlineFunctionInfo unused;
      InlineFunction(*combine, unused);
    }
}

unsigned accumulatorsFor(const Instruction &memory, const Loop &loop) {
  const MDNode *tag = memory.getMetadata(accumulatorsTag);
  if (!tag || getOptionalIntLoopAttribute(&loop, accumulatorsTag) !=
                  mdconst::extract<ConstantInt>(tag->getOperand(0))->getSExtValue())
    return 0;
  return mdconst::extract<ConstantInt>(tag->getOperand(1))->getZExtValue();
}

} // namespace ompjit::lowering::cpu
