#include "lowering/kernel/team/Spmdise.h"

#include "lowering/ir/Markers.h"
#include "lowering/kernel/Entry.h"
#include "lowering/kernel/Library.h"
#include "lowering/kernel/team/Forks.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/IteratedDominanceFrontier.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// A block that all threads run, with one wide call or one branch in it.
struct TeamPoint {
  Instruction *action = nullptr; ///< Null for the prologue and the exit.
  SmallVector<Use *> broadcast;

  bool isRegion() const { return isa_and_present<CallInst>(action); }
  bool isBranch() const { return action && !isRegion(); }
  bool synchronises() const { return isRegion() || !broadcast.empty(); }
};

/// An edge from a team point into the leader's code, and the next point, where that code ends.
struct LeadersPath {
  Instruction *branch;
  unsigned successor;
  BasicBlock *meeting;
};

class Spmdiser {
public:
  Spmdiser(Function &entry, Target &target, CallInst &start)
      : entry(entry), target(target), prologue(start.getParent()), context(start.getArgOperand(1)) {
    IRBuilder<> builder(&start);
    isLeader = builder.CreateIsNull(start.getArgOperand(0), "is_leader");
    prologue->splitBasicBlock(&start, "sequential");
    start.eraseFromParent();
  }

  void run() {
    findRegionPoints();
    findBranchPoints();
    for (auto &[block, point] : points)
      if (point.action)
        replicateOperands(point);
    insertBroadcastsAndBarriers();
    // The new edges break dominance, so values go through memory while they are added.
    SmallVector<AllocaInst *> slots = demoteValues();
    if (target.traits.lockstep &&
        any_of(make_second_range(points), std::mem_fn(&TeamPoint::isBranch)))
      slots.push_back(guardEachPoint());
    else
      guardEachEdge();
    DominatorTree dominators(entry);
    PromoteMemToReg(slots, dominators);
  }

private:
  void findRegionPoints() {
    exit = BasicBlock::Create(entry.getContext(), "exit", &entry);
    for (BasicBlock &block : entry)
      if (auto *leave = dyn_cast_if_present<ReturnInst>(block.getTerminator())) {
        IRBuilder<>(leave).CreateBr(exit);
        leave->eraseFromParent();
      }
    IRBuilder<>(exit).CreateRetVoid();
    points[prologue] = {};
    points[exit] = {};
    for (CallInst *call : wideCalls(entry)) {
      points[call->getParent()->splitBasicBlock(call, "region")] = {call};
      call->getParent()->splitBasicBlock(call->getNextNode(), "sequential");
      call->getCalledFunction()->removeFnAttr(Attribute::NoInline);
      call->getCalledFunction()->addFnAttr(Attribute::AlwaysInline);
    }
  }

  /// The branches on which a region is control dependent. A path that can only end in a stop does
  /// not count, as the others need not follow the leader there.
  void findBranchPoints() {
    df_iterator_default_set<BasicBlock *> live;
    SmallPtrSet<BasicBlock *, 16> meetings;
    for (BasicBlock *block : make_first_range(points)) {
      meetings.insert(block);
      for_each(inverse_depth_first_ext(block, live), [](BasicBlock *) {});
    }
    SmallVector<std::pair<Use *, Value *>> hidden;
    for (BasicBlock *block : live) {
      auto onward =
          find_if(successors(block), [&](BasicBlock *next) { return live.contains(next); });
      for (Use &edge : block->getTerminator()->operands())
        if (auto *next = dyn_cast<BasicBlock>(edge);
            next && !live.contains(next) && onward != succ_end(block)) {
          hidden.emplace_back(&edge, next);
          edge.set(*onward);
        }
    }
    PostDominatorTree postDominators(entry);
    ReverseIDFCalculator frontier(postDominators);
    frontier.setDefiningBlocks(meetings);
    SmallVector<BasicBlock *> deciders;
    frontier.calculate(deciders);
    for (auto [edge, next] : hidden)
      edge->set(next);

    for (BasicBlock *block : deciders)
      if (Instruction *branch = block->getTerminator(); branch->getNumSuccessors() > 1)
        points[block->splitBasicBlock(branch, "decision")] = {branch};
  }

  bool isReplicable(Value *value) {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction)
      return true;
    if (isa<AllocaInst>(instruction))
      return instruction->hasMetadata(markers::ownAlloca);
    if (auto known = replicable.find(value); known != replicable.end())
      return known->second;
    bool isPure = instruction->hasMetadata(LLVMContext::MD_invariant_load) ||
                  (!instruction->mayReadOrWriteMemory() && !instruction->mayHaveSideEffects() &&
                   !isa<PHINode>(instruction) &&
                   (!isa<CallInst>(instruction) || isa<IntrinsicInst>(instruction)));
    bool result = isPure && all_of(instruction->operand_values(),
                                   [&](Value *operand) { return isReplicable(operand); });
    return replicable[value] = result;
  }

  Value *replicate(Value *value, Instruction *before, DenseMap<Value *, Value *> &copies) {
    auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction || instruction->getParent() == prologue)
      return value;
    if (Value *copy = copies.lookup(value))
      return copy;
    Instruction *copy = instruction->clone();
    for (Use &operand : copy->operands())
      operand.set(replicate(operand, before, copies));
    copy->insertBefore(before->getIterator());
    return copies[value] = copy;
  }

  void replicateOperands(TeamPoint &point) {
    DenseMap<Value *, Value *> copies;
    auto *call = dyn_cast<CallInst>(point.action);
    for (Use &operand : call ? call->args() : point.action->operands()) {
      if (isReplicable(operand))
        operand.set(replicate(operand, point.action, copies));
      else if (call && call->getCalledFunction()->getArg(operand.getOperandNo())->use_empty())
        operand.set(Constant::getNullValue(operand->getType()));
      else
        point.broadcast.push_back(&operand);
    }
  }

  /// Whether the leader may access memory between `from` and the nearest barriers in one direction.
  /// Going forward, meeting such a barrier counts too, since the leader writes broadcasts before
  /// it.
  bool leaderAccessesMemory(BasicBlock *from, bool forward) {
    SmallPtrSet<BasicBlock *, 16> seen;
    SmallVector<BasicBlock *> pending{from};
    while (!pending.empty()) {
      BasicBlock *block = pending.pop_back_val();
      for (BasicBlock *next : forward ? to_vector_of<BasicBlock *, 4>(successors(block))
                                      : to_vector_of<BasicBlock *, 4>(predecessors(block))) {
        auto *point = points.find(next);
        bool isPoint = point != points.end();
        if (isPoint ? forward && point->second.synchronises() : any_of(*next, accessesMemory))
          return true;
        if (!(isPoint && point->second.synchronises()) && seen.insert(next).second)
          pending.push_back(next);
      }
    }
    return false;
  }

  static bool accessesMemory(const Instruction &instruction) {
    return instruction.mayReadOrWriteMemory() &&
           !isa<AssumeInst, NoAliasScopeDeclInst>(instruction) &&
           !instruction.hasMetadata(LLVMContext::MD_invariant_load);
  }

  void insertBroadcastsAndBarriers() {
    const DataLayout &layout = entry.getDataLayout();
    struct Plan {
      TeamPoint *point;
      StructType *cells;
      bool before, after;
    };
    SmallVector<Plan> plans;
    uint64_t size = 0;
    for (auto &[block, point] : points) {
      if (!point.synchronises())
        continue;
      auto *cells = StructType::get(
          entry.getContext(),
          map_to_vector(point.broadcast, [](Use *use) { return use->get()->getType(); }));
      size = std::max<uint64_t>(size, layout.getTypeAllocSize(cells));
      // A CPU's threads go straight on to another team, in the same team memory.
      plans.push_back(
          {&point, cells, !point.broadcast.empty() || leaderAccessesMemory(block, false),
           !point.isRegion() || !target.traits.gpu || leaderAccessesMemory(block, true)});
    }

    IRBuilder<> builder(prologue->getTerminator());
    Value *area =
        size ? target.reserveTeamMemory(builder, entry.getArg(0), size, Align(64), "broadcast")
             : nullptr;
    for (auto [point, cells, before, after] : plans) {
      BasicBlock *block = point->action->getParent();
      auto moveTo = [&](Instruction *position) {
        builder.SetInsertPoint(position);
        builder.SetCurrentDebugLocation(point->action->getDebugLoc());
      };
      moveTo(block->getSinglePredecessor()->getTerminator());
      for (auto [index, use] : enumerate(point->broadcast))
        builder.CreateStore(*use, builder.CreateStructGEP(cells, area, index));
      moveTo(point->action);
      if (before)
        callRoutine(builder, "ompjit_sync_team", context);
      for (auto [index, use] : enumerate(point->broadcast))
        use->set(builder.CreateLoad(cells->getElementType(index),
                                    builder.CreateStructGEP(cells, area, index)));
      moveTo(block->getTerminator());
      if (after)
        callRoutine(builder, "ompjit_sync_team", context);
    }
  }

  SmallVector<AllocaInst *> demoteValues() {
    SmallVector<AllocaInst *> slots;
    SmallVector<Instruction *> chosen;
    auto choose = [&](function_ref<bool(Instruction &)> isChosen) {
      chosen.clear();
      for (Instruction &instruction : instructions(entry))
        if (instruction.getParent() != prologue && isChosen(instruction))
          chosen.push_back(&instruction);
      return chosen;
    };
    for (Instruction *phi : choose([](Instruction &at) { return isa<PHINode>(at); }))
      slots.push_back(DemotePHIToStack(cast<PHINode>(phi)));
    for (Instruction *value :
         choose([](Instruction &at) { return at.isUsedOutsideOfBlock(at.getParent()); }))
      slots.push_back(DemoteRegToStack(*value));
    erase(slots, nullptr);
    return slots;
  }

  SmallVector<LeadersPath> findLeadersPaths() {
    auto nextPoint = [&](BasicBlock *from) {
      for (BasicBlock *block : depth_first(from))
        if (points.contains(block))
          return block;
      return exit;
    };
    SmallVector<LeadersPath> paths;
    for (BasicBlock *block : make_first_range(points))
      for (auto [index, next] : enumerate(successors(block)))
        paths.push_back({block->getTerminator(), unsigned(index), nextPoint(next)});
    return paths;
  }

  BasicBlock *addBlock(const Twine &name, BasicBlock *before) {
    return BasicBlock::Create(entry.getContext(), name, &entry, before);
  }

  /// Lets the other threads skip each of the leader's paths.
  void guardEachEdge() {
    for (auto [branch, successor, meeting] : findLeadersPaths()) {
      BasicBlock *leaders = branch->getSuccessor(successor), *guard = addBlock("guard", leaders);
      IRBuilder<>(guard).CreateCondBr(isLeader, leaders, meeting);
      branch->setSuccessor(successor, guard);
    }
  }

  /// The same, with one guard for all paths to a point. Gives the variable that tells them apart.
  AllocaInst *guardEachPoint() {
    IRBuilder<> builder(&prologue->front());
    AllocaInst *way = builder.CreateAlloca(builder.getInt32Ty(), nullptr, "way");
    DenseMap<BasicBlock *, SwitchInst *> choices;
    for (auto [branch, successor, meeting] : findLeadersPaths()) {
      BasicBlock *leaders = branch->getSuccessor(successor);
      SwitchInst *&choice = choices[meeting];
      if (choice) {
        choice->addCase(builder.getInt32(choice->getNumCases() + 1), leaders);
      } else {
        BasicBlock *guard = addBlock("guard", leaders), *chooser = addBlock("leader", leaders);
        builder.SetInsertPoint(&meeting->front());
        target.gatherLanes(builder);
        builder.SetInsertPoint(guard);
        target.gatherLanes(builder);
        builder.CreateCondBr(isLeader, chooser, meeting);
        builder.SetInsertPoint(chooser);
        choice = builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), way), leaders);
      }
      builder.SetInsertPoint(addBlock("way", leaders));
      builder.CreateStore(builder.getInt32(choice->getNumCases()), way);
      builder.CreateBr(choice->getParent()->getSinglePredecessor());
      branch->setSuccessor(successor, builder.GetInsertBlock());
    }
    return way;
  }

  Function &entry;
  Target &target;
  BasicBlock *prologue, *exit = nullptr;
  Value *context, *isLeader;
  MapVector<BasicBlock *, TeamPoint> points;
  DenseMap<Value *, bool> replicable;
};

} // namespace

void spmdiseEntry(Function &entry, Target &target) {
  if (CallInst *start = findSequentialStart(entry))
    Spmdiser(entry, target, *start).run();
}

} // namespace ompjit::lowering
