#include "lowering/gpu/Traffic.h"

#include "lowering/ir/Markers.h"
#include "lowering/targets/Math.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/MemoryLocation.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace ompjit::lowering::gpu {
namespace {

constexpr double far = 1e6, farthest = 1e100;

/// How much each value of an iteration changes when one counter grows by one.
class Strides {
public:
  /// `blocks` come in an order in which only a loop's phis precede their operands.
  Strides(ArrayRef<BasicBlock *> blocks, const Value *counter) : strides{{counter, 1}} {
    for (BasicBlock *block : blocks)
      for (Instruction &instruction : *block)
        if (&instruction != counter)
          if (double stride = derive(instruction); stride > 0)
            strides[&instruction] = std::min(stride, farthest);
  }

  double of(const Value *value) const { return strides.lookup(value); }

private:
  double derive(Instruction &instruction) const {
    using namespace PatternMatch;
    double largest = 0;
    for (Value *operand : instruction.operand_values())
      largest = std::max(largest, of(operand));
    if (largest == 0)
      return 0;

    if (auto *element = dyn_cast<GetElementPtrInst>(&instruction)) {
      SmallMapVector<Value *, APInt, 4> terms;
      APInt constant(64, 0);
      element->collectOffset(element->getDataLayout(), 64, terms, constant);
      double stride = of(element->getPointerOperand());
      for (const auto &[index, scale] : terms)
        stride += of(index) * scale.abs().roundToDouble();
      return stride;
    }
    const APInt *factor = nullptr;
    if (match(&instruction, m_Mul(m_Value(), m_APInt(factor))))
      return largest * factor->abs().roundToDouble();
    if (match(&instruction, m_Shr(m_Value(), m_APInt(factor))))
      return std::ldexp(largest, -int(factor->getLimitedValue(64)));
    if (match(&instruction, m_Shl(m_Value(), m_APInt(factor))))
      return std::ldexp(largest, int(factor->getLimitedValue(64)));
    if (auto *select = dyn_cast<SelectInst>(&instruction))
      return std::max(of(select->getTrueValue()), of(select->getFalseValue()));
    // Sums, and the ways to halve, clamp or wrap an index, keep neighbours close.
    bool staysClose = isa<CastInst, PHINode, FreezeInst, MinMaxIntrinsic>(instruction) ||
                      (instruction.isBinaryOp() && instruction.getOpcode() != Instruction::Mul &&
                       instruction.getOpcode() != Instruction::Shl);
    return staysClose ? largest : std::max(largest, 1.0) * far;
  }

  DenseMap<const Value *, double> strides;
};

unsigned estimateSize(const Instruction &instruction) {
  constexpr unsigned mathCall = 40, division = 10;
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (call && isMathRoutine(*call))
    return mathCall;
  bool divides = instruction.getOpcode() == Instruction::FDiv || instruction.isIntDivRem() ||
                 (call && call->getIntrinsicID() == Intrinsic::sqrt);
  return divides ? division : !isa<CastInst, PHINode, GetElementPtrInst>(instruction);
}

bool isPlain(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return !call || isa<IntrinsicInst>(call) || isMathRoutine(*call) ||
         call->onlyAccessesInaccessibleMemory();
}

Traffic describe(Loop &loop, LoopInfo &loops, ArrayRef<CallInst *> counters) {
  constexpr double innerTrips = 8;
  LoopBlocksRPO walk(&loop);
  walk.perform(&loops);
  SmallVector<BasicBlock *> blocks(walk.begin(), walk.end());
  auto strides =
      map_to_vector<4>(counters, [&](Value *counter) { return Strides(blocks, counter); });

  Traffic traffic{.isPlain = loop.isInnermost()};
  if (auto *total = dyn_cast<ConstantInt>(counters[0]->getArgOperand(1)))
    traffic.iterations = total->getZExtValue();
  auto note = [&](Instruction &at, const Value *address, uint64_t size, bool isStore) {
    const Value *array = getUnderlyingObject(address, /*MaxLookup=*/0);
    if (isa<AllocaInst>(array))
      return;
    unsigned depth = loops.getLoopDepth(at.getParent()) - loop.getLoopDepth();
    traffic.accesses.push_back(
        {array, std::min(double(size), 32.0), isStore, at.getParent() == counters[0]->getParent(),
         std::pow(innerTrips, depth),
         map_to_vector<4>(strides, [&](const Strides &one) { return one.of(address); })});
  };
  for (BasicBlock *block : blocks)
    for (Instruction &at : *block) {
      traffic.instructions += estimateSize(at);
      traffic.isPlain &= isPlain(at);
      if (auto *copy = dyn_cast<MemTransferInst>(&at)) {
        note(at, copy->getSource(), 32, false);
        note(at, copy->getDest(), 32, true);
      } else if (std::optional<MemoryLocation> location = MemoryLocation::getOrNone(&at)) {
        note(at, location->Ptr, location->Size.getValue(), !isa<LoadInst>(at));
      }
    }
  return traffic;
}

} // namespace

std::map<unsigned, Traffic> findTraffic(Module &module) {
  std::map<unsigned, Traffic> found;
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    for (BasicBlock &block : function) {
      // A nest's markers stand together, in the order of its loops.
      SmallVector<CallInst *> counters;
      for (Instruction &instruction : block)
        if (auto *call = dyn_cast<CallInst>(&instruction);
            call && call->getCalledOperand()->getName() == markers::probeCounter)
          counters.push_back(call);
      if (counters.empty() || !loops.getLoopFor(&block))
        continue;
      unsigned id = cast<ConstantInt>(counters[0]->getArgOperand(0))->getZExtValue();
      found.try_emplace(id, describe(*loops.getLoopFor(&block), loops, counters));
    }
  }
  return found;
}

} // namespace ompjit::lowering::gpu
