#include "lowering/cpu/widen/Body.h"

#include "lowering/cpu/analysis/Vectorisable.h"
#include "lowering/ir/LoopMarkers.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Below this many vector instructions, running a block for no lane is cheaper than a branch.
constexpr unsigned cheapWork = 16;

/// Walks the control tree. An edge leaves its lanes and its phis' values in variables of its
/// target, which is emitted once all edges to it have been.
class BodyEmitter {
public:
  BodyEmitter(const CountedLoop &counted, LoopInfo &loops, Lanes &lanes, LaneMemory &memory)
      : counted(counted), loops(loops), lanes(lanes), memory(memory), emitter(lanes.emitter),
        shapes(lanes.shapes), tree(shapes.tree) {
    masks[counted.loop->getHeader()] = lanes.mask;
  }

  void emitBlock(BasicBlock *block) {
    lanes.mask = masks.at(shapes.maskOwner(block));
    for (Instruction &instruction : *block) {
      if (&instruction == counted.index || instruction.isTerminator() || isHint(instruction) ||
          isStackMark(instruction))
        continue;
      emitter.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (auto *phi = dyn_cast<PHINode>(&instruction))
        lanes.define(phi, emitter.read(variableOf(phi)));
      else if (isa<LoadInst, StoreInst>(instruction))
        memory.emit(instruction);
      else
        lanes.emit(instruction);
    }
    if (block == counted.loop->getLoopLatch())
      return;
    for_each(tree.childrenOf(block), [&](BasicBlock *child) { reset(child); });
    emitBranch(block);
    for (BasicBlock *child : tree.childrenOf(block))
      if (!isArmOf(block, child))
        emitWhenReached(child);
  }

private:
  bool hasOwnMask(BasicBlock *block) const { return shapes.maskOwner(block) == block; }
  Constant *noLanes() const { return Constant::getNullValue(lanes.widened(emitter.getInt1Ty())); }
  Value *orAll(Value *mask) const {
    return mask ? mask : Constant::getAllOnesValue(noLanes()->getType());
  }

  /// Whether `child` is one side of a real branch at the end of `block`, and nothing else.
  bool isArmOf(BasicBlock *block, BasicBlock *child) const {
    return block->getTerminator()->getNumSuccessors() == 2 && shapes.branchesUniformly(block) &&
           child->getSinglePredecessor() == block && is_contained(tree.childrenOf(block), child);
  }

  AllocaInst *variableOf(PHINode *phi) {
    AllocaInst *&variable = variables[phi];
    if (!variable)
      variable = emitter.variable(shapes.of(phi).isVarying() ? lanes.widened(phi->getType())
                                                             : phi->getType());
    return variable;
  }

  /// The lanes that have reached a block with a mask of its own; for any other, whether all have.
  AllocaInst *arrivalsAt(BasicBlock *block) {
    AllocaInst *&variable = variables[block];
    if (!variable)
      variable = emitter.variable(hasOwnMask(block) ? noLanes()->getType() : emitter.getInt1Ty());
    return variable;
  }

  void reset(BasicBlock *block) {
    AllocaInst *arrivals = arrivalsAt(block);
    emitter.CreateStore(Constant::getNullValue(arrivals->getAllocatedType()), arrivals);
    for (PHINode &phi : block->phis())
      emitter.CreateStore(PoisonValue::get(variableOf(&phi)->getAllocatedType()), variableOf(&phi));
  }

  void takeEdge(BasicBlock *from, BasicBlock *to, Value *mask) {
    for (PHINode &phi : to->phis()) {
      Value *incoming = phi.getIncomingValueForBlock(from);
      Value *value = shapes.of(&phi).isVarying() ? lanes.vector(incoming) : lanes.base(incoming);
      if (shapes.isDivergentJoin(to) && mask)
        value = lanes.blend(mask, value, emitter.read(variableOf(&phi)));
      emitter.CreateStore(value, variableOf(&phi));
    }
    AllocaInst *arrivals = arrivalsAt(to);
    emitter.CreateStore(hasOwnMask(to) ? emitter.CreateOr(orAll(mask), emitter.read(arrivals))
                                       : emitter.getTrue(),
                        arrivals);
    if (BasicBlock *header = uniformHeaders.lookup(to)) {
      markers::setProperty(*emitter.CreateBr(header), "llvm.loop.isvectorized", 1);
      emitter.SetInsertPoint(emitter.newBlock());
    }
  }

  void emitBranch(BasicBlock *block) {
    auto *branch = cast<BranchInst>(block->getTerminator());
    Value *mask = lanes.mask;
    if (branch->isUnconditional())
      return takeEdge(block, branch->getSuccessor(0), mask);
    if (!shapes.branchesUniformly(block)) {
      Value *condition = lanes.vector(branch->getCondition());
      takeEdge(block, branch->getSuccessor(0), lanes.active(condition));
      takeEdge(block, branch->getSuccessor(1), lanes.active(emitter.CreateNot(condition)));
      return;
    }
    auto emitSide = [&](BasicBlock *target) {
      lanes.mask = mask;
      takeEdge(block, target, mask);
      if (isArmOf(block, target))
        emitBlock(target);
    };
    emitter.ifThen(
        lanes.base(branch->getCondition()), [&] { emitSide(branch->getSuccessor(0)); },
        [&] { emitSide(branch->getSuccessor(1)); });
  }

  void emitWhenReached(BasicBlock *block) {
    if (loops.isLoopHeader(block))
      return emitLoop(*loops.getLoopFor(block));
    Value *guard = nullptr;
    if (hasOwnMask(block)) {
      masks[block] = emitter.read(arrivalsAt(block));
      if (workUnder(block) >= cheapWork)
        guard = lanes.any(masks[block]);
    } else if (!tree.alwaysFollows(block)) {
      guard = emitter.read(arrivalsAt(block));
    }
    if (guard)
      emitter.ifThen(guard, [&] { emitBlock(block); });
    else
      emitBlock(block);
  }

  void emitLoop(Loop &inner) {
    BasicBlock *header = inner.getHeader();
    for_each(tree.after(inner), [&](BasicBlock *block) { reset(block); });
    if (shapes.isDivergent(inner)) {
      emitter.repeat("divergent", [&] {
        masks[header] = emitter.read(arrivalsAt(header));
        emitter.CreateStore(noLanes(), arrivalsAt(header));
        emitBlock(header);
        return lanes.any(emitter.read(arrivalsAt(header)));
      });
    } else {
      // The back edge jumps here, and every exit falls off the end.
      emitter.enter(uniformHeaders[header] = emitter.newBlock("uniform"));
      emitBlock(header);
    }
    for (BasicBlock *block : tree.after(inner))
      emitWhenReached(block);
  }

  /// Roughly the instructions in the tree below `block`. Scalar code that needs an active lane,
  /// since it can fault or has an effect, never counts as cheap.
  unsigned workUnder(BasicBlock *block) const {
    if (loops.isLoopHeader(block) ||
        (block->getTerminator()->getNumSuccessors() == 2 && shapes.branchesUniformly(block)))
      return cheapWork;
    unsigned work = 0;
    for (Instruction &instruction : *block) {
      if (isa<PHINode, BranchInst>(instruction) || isHint(instruction))
        continue;
      bool isCostly = false;
      if (isa<LoadInst, StoreInst>(instruction))
        isCostly = layoutOf(instruction, shapes) != Layout::Contiguous;
      else if (shapes.of(&instruction).isUniform())
        isCostly = !isSafeToSpeculativelyExecute(&instruction);
      else if (auto *call = dyn_cast<CallInst>(&instruction))
        isCostly = !isa<IntrinsicInst>(call) ||
                   is_contained({Intrinsic::sqrt, Intrinsic::ldexp}, call->getIntrinsicID());
      else
        isCostly = runsPerLane(instruction) || instruction.isIntDivRem() ||
                   is_contained({Instruction::FDiv, Instruction::FRem}, instruction.getOpcode());
      work += isCostly ? cheapWork : shapes.of(&instruction).isVarying();
    }
    for (BasicBlock *child : tree.childrenOf(block))
      if (work < cheapWork)
        work += workUnder(child);
    return work;
  }

  const CountedLoop &counted;
  LoopInfo &loops;
  Lanes &lanes;
  LaneMemory &memory;
  Emitter &emitter;
  const Shapes &shapes;
  const ControlTree &tree;
  DenseMap<BasicBlock *, Value *> masks; ///< By owner.
  DenseMap<Value *, AllocaInst *> variables;
  DenseMap<BasicBlock *, BasicBlock *> uniformHeaders;
};

} // namespace

void emitBody(const CountedLoop &counted, LoopInfo &loops, Lanes &lanes, LaneMemory &memory) {
  BodyEmitter(counted, loops, lanes, memory).emitBlock(counted.loop->getHeader());
}

} // namespace ompjit::lowering::cpu
