#include "lowering/targets/lockstep/Scheduler.h"

#include "lowering/targets/lockstep/Waits.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace ompjit::lowering::lockstep {
namespace {

/// What a lane is doing when it comes to the end of a trip.
enum LaneState : uint32_t { Running, AtShuffle, AtBarrier, Ended };

/// A place where a lane goes back to the scheduler, and the block in which it goes on later.
struct Cut {
  BasicBlock *resume;
  LaneState state;
};

class Scheduler {
public:
  Scheduler(Function &entry, unsigned warpWidth)
      : entry(entry), builder(entry.getContext()), warpWidth(warpWidth) {}

  void run() {
    for (AllocaInst **variable : {&state, &position, &shuffleSource, &shuffleValue})
      *variable = addVariable(builder.getInt32Ty());
    cutAtWaits();
    SmallVector<Instruction *, 0> values;
    for (BasicBlock &block : drop_begin(entry))
      for (Instruction &instruction : block)
        if (instruction.isUsedOutsideOfBlock(&block))
          values.push_back(&instruction);
    for (Instruction *value : values)
      keepAcrossCuts(*value);
    buildLoop();
    DominatorTree dominators(entry);
    PromoteMemToReg({state, position, shuffleSource, shuffleValue}, dominators);
  }

private:
  AllocaInst *addVariable(Type *type) {
    return IRBuilder<>(&entry.front().front()).CreateAlloca(type);
  }
  Value *read(AllocaInst *variable) {
    return builder.CreateLoad(variable->getAllocatedType(), variable);
  }
  void write(AllocaInst *variable, uint32_t value) {
    builder.CreateStore(builder.getInt32(value), variable);
  }
  BasicBlock *addBlock(const Twine &name) {
    return BasicBlock::Create(entry.getContext(), name, &entry);
  }

  void cutBefore(Instruction &next, LaneState waiting) {
    BasicBlock *resume = next.getParent()->splitBasicBlock(&next, "resume");
    resume->splitBasicBlock(&next);
    cuts.push_back({resume, waiting});
    resumes.insert(resume);
  }

  void cutAtWaits() {
    Waits waits(*entry.getParent());
    SmallVector<Instruction *> waiting;
    for (Instruction &instruction : make_early_inc_range(instructions(entry))) {
      // The new paths would lead into a variable's lifetime from outside it.
      if (isa<LifetimeIntrinsic, NoAliasScopeDeclInst>(instruction))
        instruction.eraseFromParent();
      else if (waits.kindOf(instruction) != Wait::None)
        waiting.push_back(&instruction);
    }
    // What precedes the first wait in the entry block stays outside the loop, and in registers.
    Instruction &first = *find_if(entry.front(), [&](Instruction &instruction) {
      return instruction.isTerminator() || waits.kindOf(instruction) != Wait::None;
    });
    start = entry.front().splitBasicBlock(&first, "start");

    for (Instruction *wait : waiting) {
      Wait kind = waits.kindOf(*wait);
      builder.SetInsertPoint(wait);
      if (kind == Wait::Shuffle) {
        builder.CreateStore(wait->getOperand(0), shuffleSource);
        builder.CreateStore(wait->getOperand(1), shuffleValue);
      }
      // A shuffle gathers the wavefront, which is all that a call needs.
      cutBefore(*wait, kind == Wait::Pause     ? Running
                       : kind == Wait::Barrier ? AtBarrier
                                               : AtShuffle);
      builder.SetInsertPoint(wait);
      if (kind == Wait::Shuffle)
        wait->replaceAllUsesWith(read(shuffleValue));
      if (isa<IntrinsicInst>(wait))
        wait->eraseFromParent();
    }
  }

  /// Stores `value` where it is defined, and loads it again after each cut that it outlives.
  void keepAcrossCuts(Instruction &value) {
    BasicBlock *home = value.getParent();
    df_iterator_default_set<BasicBlock *> seen;
    seen.insert(home);
    SmallVector<Use *> distantUses;
    SmallVector<BasicBlock *> crossed;
    for (Use &use : value.uses()) {
      auto *phi = dyn_cast<PHINode>(use.getUser());
      BasicBlock *block =
          phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent();
      if (block == home)
        continue;
      distantUses.push_back(&use);
      copy_if(inverse_depth_first_ext(block, seen), std::back_inserter(crossed),
              [&](BasicBlock *live) { return resumes.contains(live); });
    }
    if (crossed.empty())
      return;

    AllocaInst *slot = addVariable(value.getType());
    builder.SetInsertPoint(*value.getInsertionPointAfterDef());
    builder.CreateStore(&value, slot);
    SSAUpdater updater;
    updater.Initialize(value.getType(), value.getName());
    updater.AddAvailableValue(home, &value);
    for (BasicBlock *resume : crossed) {
      builder.SetInsertPoint(resume->getTerminator());
      updater.AddAvailableValue(resume, read(slot));
    }
    for (Use *use : distantUses)
      updater.RewriteUse(*use);
  }

  void leave(BasicBlock &block, LaneState next, uint32_t resumeAt, BasicBlock *endOfTrip) {
    block.getTerminator()->eraseFromParent();
    builder.SetInsertPoint(&block);
    write(state, next);
    write(position, resumeAt);
    builder.CreateBr(endOfTrip);
  }

  Value *isIn(LaneState wanted) {
    return builder.CreateICmpEQ(read(state), builder.getInt32(wanted));
  }

  /// If any lane is in the state `wanted`, runs `serve`, sets those lanes running and goes to
  /// `again`.
  void serveIfAny(LaneState wanted, BasicBlock *again, function_ref<void()> serve) {
    Value *isWanted = isIn(wanted);
    Value *lanes =
        builder.CreateIntrinsic(builder.getIntNTy(warpWidth), Intrinsic::amdgcn_ballot, isWanted);
    BasicBlock *some = addBlock("serve"), *none = addBlock("idle");
    builder.CreateCondBr(builder.CreateIsNotNull(lanes), some, none);
    builder.SetInsertPoint(some);
    serve();
    builder.CreateStore(builder.CreateSelect(isWanted, builder.getInt32(Running), read(state)),
                        state);
    builder.CreateBr(again);
    builder.SetInsertPoint(none);
  }

  void buildLoop() {
    builder.SetCurrentDebugLocation({});
    SmallVector<BasicBlock *> ends;
    for (BasicBlock &block : entry)
      if (succ_empty(&block))
        ends.push_back(&block);
    BasicBlock *trip = addBlock("trip"), *choose = addBlock("choose");
    BasicBlock *endOfTrip = addBlock("end_of_trip"), *again = addBlock("again");
    for (BasicBlock *block : ends)
      leave(*block, Ended, 0, endOfTrip);
    for (auto [index, cut] : enumerate(cuts))
      leave(*cut.resume->getSinglePredecessor(), cut.state, index + 1, endOfTrip);
    leave(entry.front(), Running, 0, trip);

    builder.SetInsertPoint(trip);
    builder.CreateCondBr(isIn(Running), choose, endOfTrip);
    builder.SetInsertPoint(choose);
    SwitchInst *choice = builder.CreateSwitch(read(position), start, cuts.size());
    for (auto [index, cut] : enumerate(cuts))
      choice->addCase(builder.getInt32(index + 1), cut.resume);

    builder.SetInsertPoint(endOfTrip);
    serveIfAny(Running, again,
               [&] { builder.CreateIntrinsic(Intrinsic::amdgcn_s_sleep, builder.getInt32(1)); });
    serveIfAny(AtShuffle, again, [&] {
      Value *source = builder.CreateFreeze(read(shuffleSource));
      Value *value = builder.CreateFreeze(read(shuffleValue));
      builder.CreateStore(builder.CreateIntrinsic(Intrinsic::amdgcn_ds_bpermute, {source, value}),
                          shuffleValue);
    });
    // Each lane has its own fences, on both sides of its cut.
    serveIfAny(AtBarrier, again, [&] { builder.CreateIntrinsic(Intrinsic::amdgcn_s_barrier, {}); });
    builder.CreateRetVoid();
    builder.SetInsertPoint(again);
    builder.CreateBr(trip);
  }

  Function &entry;
  IRBuilder<> builder;
  unsigned warpWidth;
  AllocaInst *state = nullptr, *position = nullptr;
  AllocaInst *shuffleSource = nullptr, *shuffleValue = nullptr;
  BasicBlock *start = nullptr;
  SmallVector<Cut> cuts;
  SmallPtrSet<BasicBlock *, 16> resumes;
};

} // namespace

void scheduleLanes(Function &entry, unsigned warpWidth) { Scheduler(entry, warpWidth).run(); }

} // namespace ompjit::lowering::lockstep
