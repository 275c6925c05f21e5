#include "lowering/cpu/math/Expr.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicsX86.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Gives `build` the operands as values of one type.
template <typename Build, typename... Operands>
Expr emit(Build build, Operands... operands) {
  std::array<Expr, sizeof...(operands)> all{operands...};
  const Expr &typed = *find_if(all, [](const Expr &operand) { return operand.value != nullptr; });
  Type *type = typed.value->getType();
  auto valueOf = [&](const Expr &operand) -> Value * {
    if (operand.value)
      return operand.value;
    return type->isFPOrFPVectorTy() ? ConstantFP::get(type, operand.literal)
                                    : ConstantInt::getSigned(type, int64_t(operand.literal));
  };
  return {*typed.formula, build(typed.formula->builder, valueOf(operands)...)};
}

Expr constantIn(Formula &formula, double number) {
  return {formula, ConstantFP::get(formula.type, number)};
}

bool isReal(Value *value) { return value->getType()->isFPOrFPVectorTy(); }

Expr binary(Instruction::BinaryOps onIntegers, Instruction::BinaryOps onReals, Expr a, Expr b) {
  return emit(
      [&](IRBuilder<> &builder, Value *left, Value *right) {
        return builder.CreateBinOp(isReal(left) ? onReals : onIntegers, left, right);
      },
      a, b);
}

Expr bitwise(Instruction::BinaryOps operation, Expr a, Expr b) {
  return binary(operation, operation, a, b);
}

Expr compare(CmpInst::Predicate onIntegers, CmpInst::Predicate onReals, Expr a, Expr b) {
  return emit(
      [&](IRBuilder<> &builder, Value *left, Value *right) {
        return builder.CreateCmp(isReal(left) ? onReals : onIntegers, left, right);
      },
      a, b);
}

template <typename... Operands>
Expr intrinsic(Intrinsic::ID id, Operands... operands) {
  return emit(
      [&](IRBuilder<> &builder, Value *first, auto... rest) {
        return builder.CreateIntrinsic(id, first->getType(), {first, rest...});
      },
      operands...);
}

/// AVX-512's `vscalef`.
Expr scaleInOneStep(Expr real, Expr exponent) {
  IRBuilder<> &builder = real.formula->builder;
  bool isDouble = real.width() == 64;
  auto call = [&](Intrinsic::ID id, ArrayRef<Value *> operands) {
    constexpr unsigned currentRounding = 4, narrowestMask = 8;
    Type *mask = builder.getIntNTy(std::max(narrowestMask, lanesOf(operands[0]->getType())));
    return builder.CreateIntrinsic(id, {},
                                   {operands[0], operands[1], operands[0],
                                    Constant::getAllOnesValue(mask),
                                    builder.getInt32(currentRounding)});
  };
  if (real.formula->type->isVectorTy())
    return {*real.formula, inRegisters(real, {real.value, exponent.value}, [&](auto parts) {
              return call(isDouble ? Intrinsic::x86_avx512_mask_scalef_pd_512
                                   : Intrinsic::x86_avx512_mask_scalef_ps_512,
                          parts);
            })};
  auto inFirstLane = [&](Expr scalar) {
    return builder.CreateInsertElement(FixedVectorType::get(real.formula->type, isDouble ? 2 : 4),
                                       scalar.value, uint64_t(0));
  };
  Value *result =
      call(isDouble ? Intrinsic::x86_avx512_mask_scalef_sd : Intrinsic::x86_avx512_mask_scalef_ss,
           {inFirstLane(real), inFirstLane(exponent)});
  return {*real.formula, builder.CreateExtractElement(result, uint64_t(0))};
}

/// a * b + c, where any of them may be a literal zero.
Expr addProduct(Expr a, Expr b, Expr c) {
  return a.isLiteralZero() || b.isLiteralZero() ? c : fma(a, b, c);
}

} // namespace

ArrayRef<double> Expr::operator[](const Constants &constants) const {
  return width() == 32 ? constants.forFloats : constants.forDoubles;
}

Expr operator+(Expr a, Expr b) { return binary(Instruction::Add, Instruction::FAdd, a, b); }
Expr operator-(Expr a, Expr b) { return binary(Instruction::Sub, Instruction::FSub, a, b); }
Expr operator*(Expr a, Expr b) { return binary(Instruction::Mul, Instruction::FMul, a, b); }
Expr operator/(Expr a, Expr b) { return binary(Instruction::UDiv, Instruction::FDiv, a, b); }
Expr operator-(Expr a) {
  return a.value ? Expr(*a.formula, a.formula->builder.CreateFNeg(a.value)) : Expr(-a.literal);
}
Expr fma(Expr a, Expr b, Expr c) { return intrinsic(Intrinsic::fma, a, b, c); }
Expr sqrt(Expr a) { return intrinsic(Intrinsic::sqrt, a); }
Expr abs(Expr a) { return intrinsic(Intrinsic::fabs, a); }

Expr operator<(Expr a, Expr b) { return compare(CmpInst::ICMP_ULT, CmpInst::FCMP_OLT, a, b); }
Expr equal(Expr a, Expr b) { return compare(CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ, a, b); }

Expr select(Expr condition, Expr chosen, Expr other) {
  if (!chosen.value && !other.value)
    chosen = constantIn(*condition.formula, chosen.literal);
  return emit([&](IRBuilder<> &builder, Value *first,
                  Value *second) { return builder.CreateSelect(condition.value, first, second); },
              chosen, other);
}

Expr operator&(Expr a, Expr b) { return bitwise(Instruction::And, a, b); }
Expr operator|(Expr a, Expr b) { return bitwise(Instruction::Or, a, b); }
Expr operator^(Expr a, Expr b) { return bitwise(Instruction::Xor, a, b); }
Expr operator~(Expr a) { return a ^ -1; }
Expr operator<<(Expr a, int count) { return bitwise(Instruction::Shl, a, count); }
Expr operator>>(Expr a, int count) { return bitwise(Instruction::AShr, a, count); }

Expr bitsOf(Expr real) {
  IRBuilder<> &builder = real.formula->builder;
  Type *integer = real.formula->type->getWithNewType(builder.getIntNTy(real.width()));
  return {*real.formula, builder.CreateBitCast(real.value, integer)};
}

Expr fromBits(Expr integer) {
  Formula &formula = *integer.formula;
  return {formula, formula.builder.CreateBitCast(integer.value, formula.type)};
}

Expr toReal(Expr integer) {
  Formula &formula = *integer.formula;
  return {formula, formula.builder.CreateSIToFP(integer.value, formula.type)};
}

Expr flipSign(Expr real, Expr integer) {
  if (!real.value)
    real = constantIn(*integer.formula, real.literal);
  return fromBits(bitsOf(real) ^ (integer & std::ldexp(-1, real.width() - 1)));
}

Expr scale(Expr real, Expr exponent) {
  if (real.formula->processor.hasMaskRegisters)
    return scaleInOneStep(real, exponent);
  // In two halves, which are both in range. Only the second product can round.
  double limit = 1.5 * real.maxExponent();
  Expr whole = intrinsic(Intrinsic::floor, atMost(atLeast(exponent, -limit), limit));
  // The low bits of this sum are those of the two exponent fields together.
  int digits = real.fractionBits();
  Expr both = bitsOf(whole + (std::ldexp(1, digits) + 2 * real.maxExponent()));
  Expr first = (both << (digits - 1)) & std::ldexp(-1, digits);
  return real * fromBits(first) * fromBits((both << digits) - first);
}

Rounded::Rounded(Expr x, Expr factor, int fractionBits) {
  // So large that its last bit is worth one multiple, whichever sign the product has.
  double shifter = std::ldexp(1.5, x.fractionBits() - fractionBits);
  Expr shifted = fma(x, factor, shifter);
  real = shifted - shifter;
  count = bitsOf(shifted);
}

Expr polynomial(Expr x, ArrayRef<Expr> coefficients) {
  auto horner = [&](Expr power, size_t first, size_t step) {
    size_t at = first + (coefficients.size() - 1 - first) / step * step;
    Expr sum = coefficients[at];
    for (; at > first; at -= step)
      sum = fma(sum, power, coefficients[at - step]);
    return sum;
  };
  constexpr size_t longestChain = 5;
  if (coefficients.size() <= longestChain)
    return horner(x, 0, 1);
  // Two chains halve the latency. The largest term still comes last, and so is rounded once.
  Expr square = x * x, odd = horner(square, 1, 2), even = horner(square, 2, 2);
  return fma(fma(even, x, odd), x, coefficients[0]);
}

Expr polynomial(Expr x, const Constants &coefficients) {
  return polynomial(x, to_vector_of<Expr>(x[coefficients]));
}

Pair exactSum(Expr large, Expr small) {
  Expr sum = large + small;
  return {sum, (large - sum) + small};
}

Pair anyExactSum(Expr a, Expr b) {
  Expr sum = a + b, fromB = sum - a;
  return {sum, (a - (sum - fromB)) + (b - fromB)};
}

Pair exactFma(Expr a, Expr b, Expr large) {
  Expr sum = fma(a, b, large);
  return {sum, fma(a, b, large - sum)};
}

Pair operator*(Pair a, Pair b) {
  Expr product = a.high * b.high;
  return {product,
          addProduct(a.low, b.high, addProduct(a.high, b.low, fma(a.high, b.high, -product)))};
}

Pair operator/(Pair a, Pair b) {
  Expr inverse = 1 / b.high, quotient = a.high * inverse;
  Expr rest = addProduct(-quotient, b.low, fma(-quotient, b.high, a.high));
  return {quotient, Pair{rest, a.low}.rounded() * inverse};
}

Pair root(Pair square) {
  Expr high = sqrt(square.high);
  // A real's bits are nearly its logarithm, so this is within 6% of 1 / (2 * high).
  constexpr double centring = 0.1;
  Expr slope = fromBits(std::ldexp(2 * high.maxExponent() - 1 - centring, high.fractionBits()) -
                        bitsOf(high));
  return {high, Pair{fma(-high, high, square.high), square.low}.rounded() * slope};
}

Pair select(Expr condition, Pair chosen, Pair other) {
  return {select(condition, chosen.high, other.high), select(condition, chosen.low, other.low)};
}

Value *inParts(Instruction &at, ArrayRef<Value *> operands, unsigned lanes,
               function_ref<Value *(ArrayRef<Value *>)> operation) {
  unsigned count = lanesOf(operands.front()->getType());
  if (count == lanes)
    return operation(operands);
  SmallVector<Value *> parts;
  for (unsigned first = 0; first < count; first += lanes) {
    auto chosen =
        map_to_vector(seq(lanes), [&](unsigned lane) { return int((first + lane) % count); });
    // The operation may move `at` to another block.
    parts.push_back(operation(map_to_vector(operands, [&](Value *operand) {
      return IRBuilder<>(&at).CreateShuffleVector(operand, chosen);
    })));
  }
  IRBuilder<> builder(&at);
  Value *all = parts.size() > 1 ? concatenateVectors(builder, parts) : parts[0];
  return lanesOf(all->getType()) == count
             ? all
             : builder.CreateShuffleVector(all, createSequentialMask(0, count, 0));
}

Value *inRegisters(const Expr &like, ArrayRef<Value *> operands,
                   function_ref<Value *(ArrayRef<Value *>)> operation) {
  Formula &formula = *like.formula;
  return inParts(*formula.builder.GetInsertPoint(), operands,
                 8 * formula.processor.registerBytes / like.width(), operation);
}

unsigned lanesOf(Type *type) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

unsigned lanesInPart(Type *vector, unsigned widestBytes) {
  unsigned bytes = vector->getScalarSizeInBits() / 8;
  return std::clamp(std::bit_ceil(lanesOf(vector)) * bytes, narrowestBytes, widestBytes) / bytes;
}

} // namespace ompjit::lowering::cpu
