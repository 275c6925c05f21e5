#include "lowering/cpu/widen/Arithmetic.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

Type *doublesLike(Value *value) {
  return value->getType()->getWithNewType(Type::getDoubleTy(value->getContext()));
}

/// The inverse is a little too large, by more than any rounding and less than one part in 2^32. So
/// the product truncates to the exact quotient.
Value *divideShort(IRBuilderBase &builder, Value *dividend, Value *divisor, bool isSigned) {
  auto toReal = [&](Value *value) {
    return builder.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP, value,
                              doublesLike(value));
  };
  Value *inverse =
      builder.CreateFDiv(ConstantFP::get(doublesLike(divisor), 1 + 0x1p-40), toReal(divisor));
  return builder.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI,
                            builder.CreateFMul(toReal(dividend), inverse), dividend->getType());
}

/// The quotient and the remainder of unsigned 64-bit integers. An estimate falls short by one part
/// in 2^49 at most, so that a second one, of what the first leaves, is off by no more than 1.
std::pair<Value *, Value *> divideLong(IRBuilderBase &builder, Value *rest, Value *divisor) {
  Type *type = rest->getType(), *real = doublesLike(rest);
  Value *inverse =
      builder.CreateFDiv(ConstantFP::get(real, 1 - 0x1p-50), builder.CreateUIToFP(divisor, real));
  const APInt *known = nullptr;
  bool isLarge = PatternMatch::match(divisor, PatternMatch::m_APInt(known)) && known->uge(1 << 16);
  Value *quotient = Constant::getNullValue(type);
  for (int estimates = isLarge ? 1 : 2; estimates > 0; --estimates) {
    Value *part =
        builder.CreateFPToUI(builder.CreateFMul(builder.CreateUIToFP(rest, real), inverse), type);
    quotient = builder.CreateAdd(quotient, part);
    rest = builder.CreateSub(rest, builder.CreateMul(part, divisor));
  }
  Value *isShort = builder.CreateICmpUGE(rest, divisor);
  return {builder.CreateAdd(quotient, builder.CreateZExt(isShort, type)),
          builder.CreateSelect(isShort, builder.CreateSub(rest, divisor), rest)};
}

Value *limitOf(Value *real, Type *integer, double sign) {
  return ConstantFP::get(real->getType(),
                         std::ldexp(sign, int(integer->getScalarSizeInBits()) - 1));
}

Value *convertSaturating(IRBuilderBase &builder, Value *real, Type *type) {
  unsigned bits = type->getScalarSizeInBits();
  Value *whole = builder.CreateFPToSI(real, type);
  whole = builder.CreateSelect(builder.CreateFCmpOGE(real, limitOf(real, type, 1)),
                               ConstantInt::get(type, APInt::getSignedMaxValue(bits)), whole);
  whole = builder.CreateSelect(builder.CreateFCmpOLE(real, limitOf(real, type, -1)),
                               ConstantInt::get(type, APInt::getSignedMinValue(bits)), whole);
  return builder.CreateSelect(builder.CreateFCmpUNO(real, real), Constant::getNullValue(type),
                              whole);
}

} // namespace

bool isSignedDivision(const Instruction &instruction) {
  return is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr},
                      instruction.getOpcode());
}

Value *divideLanes(IRBuilderBase &builder, BinaryOperator &division, Value *dividend,
                   Value *divisor, Value *mask, const Processor &processor) {
  using namespace PatternMatch;
  Type *type = dividend->getType();
  bool isLong = type->getScalarSizeInBits() > 32, isSigned = isSignedDivision(division);
  bool wantsQuotient = is_contained({Instruction::SDiv, Instruction::UDiv}, division.getOpcode());
  // The back end shifts, or multiplies by the inverse, where it has the high half of a product.
  if (isa<Constant>(divisor) && isSafeToSpeculativelyExecute(&division) &&
      (!isLong || match(divisor, m_Power2())))
    return builder.CreateBinOp(division.getOpcode(), dividend, divisor);
  // Only AVX-512 converts between doubles and integers of their size. Dividing as reals raises
  // exceptions, which the program must not be watching.
  bool asReals = (!isLong || processor.hasMaskRegisters) &&
                 !builder.GetInsertBlock()->getParent()->hasFnAttribute(Attribute::StrictFP);
  if (asReals && !isLong) {
    Value *quotient = divideShort(builder, dividend, divisor, isSigned);
    return wantsQuotient ? quotient
                         : builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
  }
  if (!asReals) {
    if (mask && !isSafeToSpeculativelyExecute(&division)) {
      dividend = builder.CreateFreeze(dividend);
      divisor = builder.CreateSelect(mask, divisor, ConstantInt::get(type, 1));
    }
    return builder.CreateBinOp(division.getOpcode(), dividend, divisor);
  }

  auto negateIf = [&](Value *sign, Value *value) {
    return isSigned
               ? builder.CreateSelect(builder.CreateIsNeg(sign), builder.CreateNeg(value), value)
               : value;
  };
  Value *magnitude = negateIf(dividend, dividend);
  auto [quotient, rest] = divideLong(builder, magnitude, negateIf(divisor, divisor));
  return wantsQuotient ? negateIf(builder.CreateXor(dividend, divisor), quotient)
                       : negateIf(dividend, rest);
}

Value *raiseLanes(Emitter &emitter, Value *base, Value *exponent, Value *mask) {
  Type *integer = exponent->getType();
  auto any = [&](Value *holds) {
    return integer->isVectorTy() ? emitter.CreateOrReduce(holds) : holds;
  };
  exponent = emitter.CreateFreeze(exponent);
  if (mask && integer->isVectorTy())
    exponent = emitter.CreateSelect(mask, exponent, Constant::getNullValue(integer));
  auto startWith = [&](Value *first) {
    AllocaInst *variable = emitter.variable(first->getType());
    emitter.CreateStore(first, variable);
    return variable;
  };
  Constant *one = ConstantFP::get(base->getType(), 1);
  AllocaInst *power = startWith(one), *square = startWith(base);
  AllocaInst *bits =
      startWith(emitter.CreateBinaryIntrinsic(Intrinsic::abs, exponent, emitter.getFalse()));
  emitter.repeat("each.bit", [&] {
    Value *factor = emitter.read(square), *product = emitter.read(power),
          *left = emitter.read(bits);
    Value *isOdd = emitter.CreateTrunc(left, integer->getWithNewBitWidth(1));
    emitter.CreateStore(emitter.CreateSelect(isOdd, emitter.CreateFMul(product, factor), product),
                        power);
    emitter.CreateStore(emitter.CreateFMul(factor, factor), square);
    left = emitter.CreateLShr(left, 1);
    emitter.CreateStore(left, bits);
    return any(emitter.CreateIsNotNull(left));
  });
  Value *isNegative = emitter.CreateIsNeg(exponent);
  emitter.ifThen(any(isNegative), [&] {
    Value *product = emitter.read(power);
    emitter.CreateStore(emitter.CreateSelect(isNegative, emitter.CreateFDiv(one, product), product),
                        power);
  });
  return emitter.read(power);
}

void speedUpConversions(Function &function) {
  SmallVector<IntrinsicInst *> conversions;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call && call->getIntrinsicID() == Intrinsic::fptosi_sat)
      conversions.push_back(call);
  for (IntrinsicInst *clamped : conversions) {
    IRBuilder<> builder(clamped);
    Value *real = clamped->getArgOperand(0);
    Type *type = clamped->getType();
    Value *plain = builder.CreateFPToSI(real, type);
    Value *isOutside = builder.CreateFCmpUGE(builder.CreateUnaryIntrinsic(Intrinsic::fabs, real),
                                             limitOf(real, type, 1));
    isOutside = builder.CreateFreeze(isOutside);
    if (type->isVectorTy())
      isOutside = builder.CreateOrReduce(isOutside);
    BasicBlock *usual = clamped->getParent();
    Instruction *rare =
        SplitBlockAndInsertIfThen(isOutside, clamped->getIterator(), false,
                                  MDBuilder(function.getContext()).createUnlikelyBranchWeights());
    builder.SetInsertPoint(clamped);
    PHINode *result = builder.CreatePHI(type, 2);
    clamped->replaceAllUsesWith(result);
    clamped->eraseFromParent();
    builder.SetInsertPoint(rare);
    result->addIncoming(plain, usual);
    result->addIncoming(convertSaturating(builder, real, type), rare->getParent());
  }
}

} // namespace ompjit::lowering::cpu
