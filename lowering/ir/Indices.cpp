#include "lowering/ir/Indices.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ompjit::lowering {
namespace {

class IndexExtender {
public:
  explicit IndexExtender(ScalarEvolution *evolution) : evolution(evolution) {}

  /// `sext(narrow)`, computed where `narrow` is, or null if that is no better than the extension.
  Value *extend(Value *narrow) {
    if (auto known = extensions.find(narrow); known != extensions.end())
      return known->second;
    Value *wide = compute(narrow);
    return extensions[narrow] = wide;
  }

private:
  ConstantRange rangeOf(Value *value) const {
    return evolution ? evolution->getSignedRange(evolution->getSCEV(value))
                     : ConstantRange::getFull(value->getType()->getIntegerBitWidth());
  }

  bool cannotWrap(BinaryOperator &operation) const {
    if (!isa<OverflowingBinaryOperator>(operation))
      return false;
    return operation.hasNoSignedWrap() ||
           (evolution && ConstantRange::makeGuaranteedNoWrapRegion(
                             operation.getOpcode(), rangeOf(operation.getOperand(1)),
                             OverflowingBinaryOperator::NoSignedWrap)
                             .contains(rangeOf(operation.getOperand(0))));
  }

  Value *compute(Value *narrow) {
    Value *source = nullptr;
    if (match(narrow, m_Trunc(m_Value(source))) && source->getType()->isIntegerTy(64) &&
        (match(narrow, m_NSWTrunc(m_Value())) || rangeOf(source).getMinSignedBits() <= 32))
      return source;
    auto *operation = dyn_cast<BinaryOperator>(narrow);
    if (!operation)
      return nullptr;
    Instruction::BinaryOps opcode = operation->getOpcode();
    if (match(operation, m_DisjointOr(m_Value(), m_Value())))
      opcode = Instruction::Add;
    else if (!cannotWrap(*operation))
      return nullptr;

    IRBuilder<> builder(operation);
    auto extended = [&](Value *operand) {
      Value *wide = extend(operand);
      return wide ? wide : builder.CreateSExt(operand, builder.getInt64Ty());
    };
    Value *left = extended(operation->getOperand(0)), *right = extended(operation->getOperand(1));
    BinaryOperator *wide = builder.Insert(BinaryOperator::Create(opcode, left, right));
    wide->setHasNoSignedWrap();
    return wide;
  }

  ScalarEvolution *evolution;
  DenseMap<Value *, Value *> extensions;
};

/// Undoes the combiner's spelling of an extension as two shifts, whose stride is out of range.
void restoreExtension(Instruction &instruction) {
  Value *source = nullptr;
  const APInt *offset = nullptr;
  uint64_t shift = 0;
  auto raised = m_Shl(m_Value(source), m_SpecificInt(32));
  if (!instruction.getType()->isIntegerTy(64) ||
      !match(&instruction,
             m_AShr(m_CombineOr(raised, m_Add(raised, m_APInt(offset))), m_ConstantInt(shift))) ||
      shift > 32 || (offset && offset->countr_zero() < 32))
    return;
  IRBuilder<> builder(&instruction);
  Value *narrow = builder.CreateTrunc(source, builder.getInt32Ty());
  if (offset)
    narrow = builder.CreateAdd(narrow, builder.getInt(offset->extractBits(32, 32)));
  instruction.replaceAllUsesWith(
      builder.CreateShl(builder.CreateSExt(narrow, instruction.getType()), 32 - shift));
}

} // namespace

void extendIndices(Function &function, ScalarEvolution *evolution) {
  IndexExtender extender(evolution);
  SmallVector<WeakTrackingVH> unused;
  for (Instruction &instruction : instructions(function)) {
    restoreExtension(instruction);
    Value *narrow = nullptr;
    if (instruction.getType()->isIntegerTy(64) &&
        match(&instruction, m_SExtLike(m_Value(narrow))) && narrow->getType()->isIntegerTy(32))
      if (Value *wide = extender.extend(narrow))
        instruction.replaceAllUsesWith(wide);
    if (instruction.use_empty())
      unused.push_back(&instruction);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
}

} // namespace ompjit::lowering
