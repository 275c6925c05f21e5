#include "lowering/gpu/AddressAlgebra.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ompjit::lowering::gpu {
namespace {

using Sum = AddressAlgebra::Sum;

/// Beyond these, a value stays whole.
constexpr size_t mostTerms = 32, mostFactors = 4, mostDepth = 64;

Sum constantSum(uint64_t value) { return value ? Sum{{{}, value}} : Sum(); }

} // namespace

std::optional<Sum> AddressAlgebra::multiply(const Sum &left, const Sum &right) {
  if (left.size() * right.size() > mostTerms)
    return std::nullopt;
  Sum result;
  for (const auto &[leftProduct, leftScale] : left)
    for (const auto &[rightProduct, rightScale] : right) {
      AddressAlgebra::Product product(leftProduct);
      append_range(product, rightProduct);
      if (product.size() > mostFactors)
        return std::nullopt;
      sort(product);
      AddressAlgebra::add(result, {{product, leftScale}}, rightScale);
    }
  return result;
}

void AddressAlgebra::add(Sum &sum, const Sum &other, uint64_t scale) {
  for (const auto &[product, coefficient] : other) {
    sum[product] += scale * coefficient;
    if (sum[product] == 0)
      sum.erase(product);
  }
}

AddressAlgebra::Address AddressAlgebra::of(Value *pointer) {
  Sum sum;
  while (auto *element = dyn_cast<GEPOperator>(pointer)) {
    SmallMapVector<Value *, APInt, 4> indices;
    APInt constant(64, 0);
    if (!element->getType()->isPointerTy() ||
        layout.getIndexTypeSizeInBits(pointer->getType()) != 64 ||
        !element->collectOffset(layout, 64, indices, constant) ||
        any_of(make_first_range(indices),
               [](Value *index) { return index->getType()->getIntegerBitWidth() > 64; }))
      break;
    add(sum, constantSum(constant.getZExtValue()));
    for (const auto &[index, scale] : indices)
      add(sum, expand(index, Extension::Signed), scale.getZExtValue());
    pointer = element->getPointerOperand();
  }
  auto constant = sum.extract(Product());
  return {pointer, std::move(sum), constant ? int64_t(constant.mapped()) : 0};
}

Sum AddressAlgebra::expand(Value *value, Extension extension) {
  if (auto *constant = dyn_cast<ConstantInt>(value))
    return constantSum(extension == Extension::Signed ? constant->getSExtValue()
                                                      : constant->getZExtValue());
  bool isWide = value->getType()->isIntegerTy(64);
  if (isWide)
    extension = Extension::Signed;
  if (auto found = known.find({value, extension}); found != known.end())
    return found->second;
  if (extension == Extension::Unsigned && isKnownNonNegative(value, layout))
    return expand(value, Extension::OfNonNegative);

  SaveAndRestore deeper(depth, depth + 1);
  std::optional<Sum> sum = depth <= mostDepth ? takeApart(value, extension) : std::nullopt;
  if (!sum || sum->size() > mostTerms) {
    Factor whole{value, extension != Extension::Unsigned};
    auto [number, isNew] = numbers.try_emplace({value, whole.isSigned}, factors.size());
    if (isNew)
      factors.push_back(whole);
    sum = Sum{{{number->second}, 1}};
  }
  return known[{value, extension}] = *sum;
}

std::optional<Sum> AddressAlgebra::takeApart(Value *value, Extension extension) {
  if (auto *operation = dyn_cast<BinaryOperator>(value))
    return takeApart(*operation, extension);
  if (auto *wider = dyn_cast<ZExtInst>(value))
    return expand(wider->getOperand(0),
                  wider->hasNonNeg() ? Extension::OfNonNegative : Extension::Unsigned);
  if (auto *wider = dyn_cast<SExtInst>(value); wider && extension != Extension::Unsigned)
    return expand(wider->getOperand(0), extension);
  if (auto *narrower = dyn_cast<TruncInst>(value);
      narrower && narrower->getSrcTy()->isIntegerTy(64) &&
      ((narrower->hasNoSignedWrap() && extension != Extension::Unsigned) ||
       (narrower->hasNoUnsignedWrap() && extension != Extension::Signed)))
    return expand(narrower->getOperand(0), extension);
  return std::nullopt;
}

std::optional<Sum> AddressAlgebra::takeApart(BinaryOperator &operation, Extension extension) {
  if (Value *inverted = nullptr;
      extension != Extension::Unsigned &&
      match(&operation, PatternMatch::m_Not(PatternMatch::m_Value(inverted)))) {
    Sum sum = constantSum(-1);
    add(sum, expand(inverted, Extension::Signed), -1);
    return sum;
  }
  Instruction::BinaryOps opcode = operation.getOpcode();
  if (auto *bits = dyn_cast<PossiblyDisjointInst>(&operation); bits && bits->isDisjoint()) {
    opcode = Instruction::Add;
  } else if (!isa<OverflowingBinaryOperator>(operation)) {
    return std::nullopt;
  } else if (!operation.getType()->isIntegerTy(64)) {
    if (operation.hasNoUnsignedWrap() && extension != Extension::Signed)
      // An operand of a sum or product is no larger than the result, but that of a difference is.
      extension = opcode == Instruction::Sub ? Extension::Unsigned : extension;
    else if (operation.hasNoSignedWrap() && extension != Extension::Unsigned)
      extension = Extension::Signed;
    else
      return std::nullopt;
  }

  Sum left = expand(operation.getOperand(0), extension);
  if (opcode == Instruction::Shl) {
    auto *shift = dyn_cast<ConstantInt>(operation.getOperand(1));
    return shift && shift->getValue().ult(operation.getType()->getIntegerBitWidth())
               ? multiply(left, constantSum(uint64_t{1} << shift->getZExtValue()))
               : std::nullopt;
  }
  Sum right = expand(operation.getOperand(1), extension);
  if (opcode == Instruction::Mul)
    return multiply(left, right);
  add(left, right, opcode == Instruction::Sub ? -1 : 1);
  return left;
}

Value *AddressAlgebra::emit(IRBuilder<> &builder, const Sum &sum,
                            const std::map<Value *, Value *> &substitutes) const {
  Value *total = nullptr;
  for (const auto &[product, coefficient] : sum) {
    Value *term = nullptr;
    for (unsigned number : product) {
      auto [value, isSigned] = factors[number];
      if (auto other = substitutes.find(value); other != substitutes.end())
        value = other->second;
      value = builder.CreateIntCast(value, builder.getInt64Ty(), isSigned);
      term = term ? builder.CreateMul(term, value) : value;
    }
    if (!term)
      term = builder.getInt64(coefficient);
    else if (coefficient != 1)
      term = builder.CreateMul(term, builder.getInt64(coefficient));
    total = total ? builder.CreateAdd(total, term) : term;
  }
  return total ? total : builder.getInt64(0);
}

} // namespace ompjit::lowering::gpu
