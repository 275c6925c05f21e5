#include "lowering/cpu/analysis/Shapes.h"

#include "lowering/cpu/analysis/CopyIndex.h"
#include "lowering/cpu/analysis/Vectorisable.h"
#include "lowering/cpu/prepare/Strides.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Keeps a stride times a lane number, and the product of two strides, far from overflow.
constexpr int64_t maxStride = int64_t(1) << 30;
/// Boundaries that come more often than this are not worth testing for.
constexpr int64_t shortestRow = 32;

std::optional<int64_t> smallConstant(const Value *value) {
  const auto *constant = dyn_cast<ConstantInt>(value);
  if (!constant || constant->getValue().abs().uge(maxStride))
    return std::nullopt;
  return constant->getSExtValue();
}

Shape scaled(Shape shape, int64_t factor) {
  if (shape.isVarying() || std::abs(factor) >= maxStride ||
      std::abs(shape.stride * factor) >= maxStride)
    return Shape::varying();
  return {shape.kind, shape.stride * factor};
}

Shape sum(Shape left, Shape right) {
  return scaled({std::max(left.kind, right.kind), left.stride + right.stride}, 1);
}

/// The shape after an operation that keeps to `stride` until its operand crosses a boundary.
Shape likely(Shape operand, int64_t stride) {
  return operand.isVarying() ? operand : Shape{Shape::Likely, stride};
}

} // namespace

Shapes::Shapes(Loop &loop, Analyses &analyses, ArrayRef<PrivateArray> privates)
    : loop(loop), tree(loop, analyses), loops(analyses.loops) {
  SmallPtrSet<const Instruction *, 8> given;
  for (const PrivateArray &array : privates) {
    given.insert(array.memory);
    spreadAddress(*array.memory,
                  array.elementSize ? Shape{Shape::Strided, array.elementSize} : Shape::varying());
  }
  BasicBlock *header = loop.getHeader();
  owners[header] = header;
  shapes[&header->front()] = {Shape::Strided, 1};

  // Optimistic: inner loops are uniform, and their phis keep their first shape, until shown wrong.
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock *block : tree.blocks()) {
      if (block != header)
        findOwner(block);
      for (Instruction &instruction : drop_begin(*block, block == header)) {
        Shape shape = given.contains(&instruction) ? of(&instruction) : derive(instruction);
        auto [known, isNew] = shapes.try_emplace(&instruction, shape);
        changed |= isNew || known->second != shape;
        known->second = shape;
      }
    }
    changed |= findDivergentLoops();
  }
}

/// Addresses that are computed before the loop have the shape of their memory.
void Shapes::spreadAddress(const Instruction &address, Shape shape) {
  shapes[&address] = shape;
  for (const User *user : address.users())
    if (const auto *part = dyn_cast<GetElementPtrInst>(user); part && !loop.contains(part))
      spreadAddress(*part, shape);
}

bool Shapes::branchesUniformly(BasicBlock *block) const {
  const Instruction *branch = block->getTerminator();
  return branch->getNumSuccessors() == 1 || of(branch->getOperand(0)).isUniform();
}

bool Shapes::keepsLanesTogether(BasicBlock *from, BasicBlock *to) const {
  for (Loop *left = loops.getLoopFor(from); !left->contains(to); left = left->getParentLoop())
    if (isDivergent(*left))
      return false;
  return branchesUniformly(from);
}

void Shapes::findOwner(BasicBlock *block) {
  BasicBlock *inherited = maskOwner(tree.sourceOf(block));
  if (loops.isLoopHeader(block)) {
    owners[block] = isDivergent(*loops.getLoopFor(block)) ? block : inherited;
    return;
  }
  if (any_of(predecessors(block), [&](BasicBlock *from) {
        return !keepsLanesTogether(from, block) || maskOwner(from) != inherited;
      }))
    divergentJoins.insert(block);
  owners[block] = !isDivergentJoin(block) || tree.alwaysFollows(block) ? inherited : block;
}

bool Shapes::findDivergentLoops() {
  bool found = false;
  for (Loop *inner : loopsInside(loop)) {
    SmallVector<Loop::Edge> edges{{inner->getLoopLatch(), inner->getHeader()}};
    inner->getExitEdges(edges);
    if (any_of(edges, [&](const Loop::Edge &edge) {
          return !keepsLanesTogether(edge.first, edge.second) ||
                 maskOwner(edge.first) != maskOwner(inner->getHeader());
        }))
      found |= divergentLoops.insert(inner).second;
  }
  return found;
}

Shape Shapes::derivePhi(const PHINode &phi) const {
  if (divergentJoins.contains(phi.getParent()))
    return Shape::varying();
  std::optional<Shape> common;
  if (shapes.contains(&phi))
    common = of(&phi);
  for (const Value *incoming : phi.incoming_values()) {
    if (isa<UndefValue>(incoming) ||
        (!loop.isLoopInvariant(incoming) && !shapes.contains(incoming)))
      continue;
    Shape shape = of(incoming);
    if (shape.kind != Shape::Strided || shape != common.value_or(shape))
      return Shape::varying();
    common = shape;
  }
  return common.value_or(Shape{});
}

Value *Shapes::likelyChoice(const Instruction &choice) const {
  unsigned first = isa<SelectInst>(choice);
  Value *one = choice.getOperand(first), *other = choice.getOperand(first + 1);
  if (of(one).isUniform() != of(other).isUniform())
    return of(one).isUniform() ? other : one;
  if (!first || of(one).isUniform())
    return nullptr;
  // Of `i` and `i - n`, the one that is not corrected.
  const auto *corrected = dyn_cast<BinaryOperator>(other);
  return corrected && is_contained(corrected->operands(), one) ? one : other;
}

Shape Shapes::derive(const Instruction &instruction) const {
  if (const auto *phi = dyn_cast<PHINode>(&instruction))
    return derivePhi(*phi);
  if (runsPerLane(instruction))
    return Shape::varying();
  if (all_of(instruction.operands(), [&](const Value *operand) { return of(operand).isUniform(); }))
    return {};
  if (copyCount(instruction))
    return {Shape::Strided, 1};
  Type *type = instruction.getType();
  // Narrow integers wrap too often for their strides to be of use.
  if (!type->isPointerTy() && !type->isIntegerTy(32) && !type->isIntegerTy(64))
    return Shape::varying();

  if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction)) {
    Shape shape = of(address->getPointerOperand());
    for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
      Shape index = of(step.getOperand());
      if (index.isUniform())
        continue;
      if (!step.getOperand()->getType()->isIntegerTy(64))
        return Shape::varying();
      shape = sum(shape, scaled(index, step.getSequentialElementStride(address->getDataLayout())));
    }
    return shape;
  }
  if (const auto *select = dyn_cast<SelectInst>(&instruction);
      select && of(select->getCondition()).isUniform()) {
    Shape shape = of(select->getTrueValue());
    return shape == of(select->getFalseValue()) ? shape : Shape::varying();
  }
  if (isa<SelectInst, MinMaxIntrinsic>(instruction)) {
    // A choice that depends on the position, not on data, mostly goes one way.
    const auto *test = isa<SelectInst>(instruction)
                           ? dyn_cast<Instruction>(instruction.getOperand(0))
                           : &instruction;
    auto isPositional = [&](auto &self, const Value *value) -> bool {
      const auto *logic = dyn_cast<Instruction>(value);
      if (!of(value).isVarying())
        return true;
      return isa<ICmpInst, BinaryOperator>(logic) && logic->getType()->isIntegerTy(1) &&
             self(self, logic->getOperand(0)) && self(self, logic->getOperand(1));
    };
    const Value *choice = likelyChoice(instruction);
    if (!choice || !isa_and_nonnull<ICmpInst, BinaryOperator, MinMaxIntrinsic>(test) ||
        !isPositional(isPositional, test->getOperand(0)) ||
        !isPositional(isPositional, test->getOperand(1)))
      return Shape::varying();
    return likely(of(choice), of(choice).stride);
  }
  return deriveArithmetic(instruction);
}

Shape Shapes::deriveArithmetic(const Instruction &instruction) const {
  Shape left = of(instruction.getOperand(0));
  switch (instruction.getOpcode()) {
  case Instruction::Trunc:
  case Instruction::PtrToInt:
    return left;
  case Instruction::SExt:
  case Instruction::ZExt:
    return likely(left, left.stride);
  default:
    if (!isa<BinaryOperator>(instruction))
      return Shape::varying();
  }

  const Value *second = instruction.getOperand(1);
  Shape right = of(second);
  std::optional<int64_t> constant = smallConstant(second);
  int64_t power = constant && *constant >= 0 && *constant < 62 ? int64_t(1) << *constant : 0;
  switch (instruction.getOpcode()) {
  case Instruction::Or:
    if (!cast<PossiblyDisjointInst>(instruction).isDisjoint())
      break;
    [[fallthrough]];
  case Instruction::Add:
    return sum(left, right);
  case Instruction::Sub:
    return sum(left, scaled(right, -1));
  case Instruction::Xor:
    return constant == -1 ? scaled(left, -1) : Shape::varying();
  case Instruction::Mul:
    if (constant)
      return scaled(left, *constant);
    if (std::optional<int64_t> factor = smallConstant(instruction.getOperand(0)))
      return scaled(right, *factor);
    for (auto [stride, index] : {std::pair(0, right), std::pair(1, left)})
      if (std::optional<int64_t> usual = expectedStride(*instruction.getOperand(stride));
          usual && of(instruction.getOperand(stride)).isUniform())
        return scaled(likely(index, index.stride), *usual);
    return left.stride == 0 && right.stride == 0 ? sum(left, right) : Shape::varying();
  case Instruction::Shl:
    return power ? scaled(left, power) : Shape::varying();
  case Instruction::And:
    // A remainder by a power of two.
    if (const auto *mask = dyn_cast<ConstantInt>(second);
        mask && mask->getValue().isMask() && left.stride >= 0 && left.stride <= shortestRow &&
        mask->getValue().uge(left.stride * shortestRow - 1))
      return likely(left, left.stride);
    break;
  case Instruction::SRem:
  case Instruction::URem:
  case Instruction::SDiv:
  case Instruction::UDiv:
  case Instruction::LShr:
  case Instruction::AShr: {
    // The column and the row of a flattened index, unless the rows are known to be short.
    std::optional<int64_t> row = instruction.isShift() ? power : constant;
    bool isRemainder =
        is_contained({Instruction::SRem, Instruction::URem}, instruction.getOpcode());
    if (right.isUniform() && row.value_or(shortestRow) >= shortestRow &&
        (left.stride == 0 || left.stride == 1))
      return likely(left, isRemainder ? left.stride : 0);
    break;
  }
  default:
    break;
  }
  return Shape::varying();
}

} // namespace ompjit::lowering::cpu
