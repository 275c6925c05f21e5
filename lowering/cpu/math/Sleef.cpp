#include "lowering/cpu/math/Sleef.h"

#include "lowering/cpu/math/Expr.h"
#include "lowering/cpu/math/Libm.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Where a function is so close to its argument that it rounds to it.
enum class NearZero : uint8_t {
  Unneeded,
  Quadratic, ///< x + O(x^2)
  Cubic,     ///< x + O(x^3)
};

/// The results that SLEEF may have got wrong.
enum class Doubt : uint8_t {
  None,
  Infinite,      ///< It overflows before the true result does.
  NearUnderflow, ///< The low half of its intermediate values underflows.
  Vanishing,     ///< The same, and a zero may have the wrong sign.
  NotANumber,    ///< The formula does not cover the arguments.
};

/// How a routine of SLEEF's differs from the rest, or falls short at the ends of its range.
struct Quirks {
  StringLiteral name;
  /// SLEEF is off by an ulp or more for some tiny arguments, so those are passed through.
  NearZero nearZero = NearZero::Unneeded;
  Doubt doubt = Doubt::None;
  /// The function of libm that computes a doubtful result again. It is the one for long doubles,
  /// where that for doubles errs by more than 1 ulp.
  StringLiteral again = "";
  StringLiteral bound = "u10"; ///< As SLEEF's names state it, in tenths of an ulp.
};

constexpr Quirks allQuirks[] = {{"acosh", NearZero::Unneeded, Doubt::Infinite, "acoshl"},
                                {"asinh", NearZero::Cubic, Doubt::Infinite, "asinhl"},
                                {"atan2", NearZero::Unneeded, Doubt::NearUnderflow, "atan2"},
                                {"atanh", NearZero::Cubic},
                                {"cosh", NearZero::Unneeded, Doubt::Infinite, "coshl"},
                                {"erf", NearZero::Unneeded, Doubt::NearUnderflow, "erfl"},
                                {"erfc", NearZero::Unneeded, Doubt::NearUnderflow, "erfcl", "u15"},
                                {"exp", NearZero::Unneeded, Doubt::Infinite, "exp"},
                                {"expm1", NearZero::Quadratic},
                                {"hypot", NearZero::Unneeded, Doubt::NearUnderflow, "hypot", "u05"},
                                {"log1p", NearZero::Quadratic, Doubt::Infinite, "log1pl"},
                                {"pow", NearZero::Unneeded, Doubt::Infinite, "pow"},
                                {"sinh", NearZero::Cubic, Doubt::Infinite, "sinhl"},
                                {"tan", NearZero::Cubic},
                                {"tanh", NearZero::Cubic},
                                {"tgamma", NearZero::Unneeded, Doubt::Vanishing, "tgammal"}};

Quirks quirksOf(StringRef name, Type *element) {
  const auto *found = find_if(allQuirks, [&](const Quirks &quirks) { return quirks.name == name; });
  bool isSound = found == std::end(allQuirks) || (name == "exp" && element->isFloatTy());
  return isSound ? Quirks{""} : *found;
}

StringRef instructionSet(Type *type, const Processor &processor) {
  if (!type->isVectorTy())
    return fuses(processor) ? "purecfma" : "purec";
  if (!fuses(processor))
    return "sse2";
  uint64_t bits = type->getPrimitiveSizeInBits();
  return bits == 512 ? "avx512f" : bits == 256 ? "avx2" : "avx2128";
}

Value *isDoubtful(IRBuilderBase &builder, Doubt doubt, Value *result) {
  Type *type = result->getType();
  Value *size = builder.CreateUnaryIntrinsic(Intrinsic::fabs, result);
  if (doubt == Doubt::NotANumber)
    return builder.CreateFCmpUNO(result, result);
  if (doubt == Doubt::Infinite)
    return builder.CreateFCmpOEQ(size, ConstantFP::getInfinity(type));
  // From this many binades above the smallest normal number on, the loss is a small part of an ulp.
  constexpr int margin = 8;
  APFloat limit = scalbn(APFloat::getSmallestNormalized(type->getScalarType()->getFltSemantics()),
                         margin, APFloat::rmNearestTiesToEven);
  Value *isSmall = builder.CreateFCmpOLT(size, ConstantFP::get(type, limit));
  return doubt == Doubt::Vanishing
             ? isSmall
             : builder.CreateAnd(isSmall, builder.CreateFCmpOGT(size, ConstantFP::getZero(type)));
}

Value *mend(Instruction &at, const Quirks &quirks, Value *result, ArrayRef<Value *> arguments) {
  IRBuilder<> builder(&at);
  return recomputeWithLibm(at, isDoubtful(builder, quirks.doubt, result), result, quirks.again,
                           arguments);
}

Value *passTiny(IRBuilder<> &builder, NearZero nearZero, Value *result, Value *argument) {
  // Below this, the second term of the series is less than half an ulp of the first.
  int digits = argument->getType()->getScalarType()->getFPMantissaWidth() + 1;
  double limit = std::ldexp(1, nearZero == NearZero::Cubic ? -digits / 2 : 1 - digits);
  Value *isTiny = builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, argument),
                                        ConstantFP::get(argument->getType(), limit));
  return builder.CreateSelect(isTiny, argument, result);
}

/// The arguments are scalars, or fill one register.
Value *callRoutine(Instruction &at, StringRef name, ArrayRef<Value *> arguments,
                   const Processor &processor) {
  Type *type = arguments.front()->getType(), *element = type->getScalarType();
  Quirks quirks = quirksOf(name, element);
  Function *routine = declarePure(*at.getModule(),
                                  (fuses(processor) ? "Sleef_finz_" : "Sleef_cinz_") + name +
                                      (element->isFloatTy() ? "f" : "d") + Twine(lanesOf(type)) +
                                      "_" + quirks.bound + instructionSet(type, processor),
                                  type, arguments.size());
  Value *result = IRBuilder<>(&at).CreateCall(routine, arguments);
  if (quirks.doubt != Doubt::None)
    result = mend(at, quirks, result, arguments);
  IRBuilder<> builder(&at);
  return quirks.nearZero == NearZero::Unneeded
             ? result
             : passTiny(builder, quirks.nearZero, result, arguments.front());
}

/// SLEEF's `erfcf` can be off by more than 1 ulp. Its `powf` and `tanhf` carry pairs of floats to
/// get their last bit, where the plain formulas on doubles are both closer and faster.
Value *computeInDoubles(Instruction &at, StringRef name, ArrayRef<Value *> arguments,
                        const Processor &processor) {
  Type *type = arguments[0]->getType();
  Type *wide = type->getWithNewType(Type::getDoubleTy(at.getContext()));
  auto here = [&] { return IRBuilder<>(&at); }; // A routine may move `at` to another block.
  Value *x = here().CreateFPExt(arguments[0], wide);
  if (name == "erfc") {
    Value *result = callSleef(at, name, x, processor);
    return here().CreateFPTrunc(result, type);
  }
  if (name == "pow") {
    Value *logarithm = callSleef(at, "log2", x, processor);
    Value *product = here().CreateFMul(here().CreateFPExt(arguments[1], wide), logarithm);
    Value *power = callSleef(at, "exp2", product, processor);
    // Every special case then gives a NaN, but for a base of -0.
    Value *result =
        here().CreateSelect(here().createIsFPClass(arguments[0], fcNegZero),
                            ConstantFP::getNaN(type), here().CreateFPTrunc(power, type));
    return mend(at, {"pow", NearZero::Unneeded, Doubt::NotANumber, "pow"}, result, arguments);
  }
  // tanh x = 1 - 2 / (e^2x + 1), which cancels at most 13 bits before the argument counts as tiny.
  auto constant = [&](double value) { return ConstantFP::get(wide, value); };
  Value *size = here().CreateUnaryIntrinsic(Intrinsic::fabs, x);
  Value *growth =
      callSleef(at, "exp2", here().CreateFMul(size, constant(2 * numbers::log2e)), processor);
  IRBuilder<> builder(&at);
  Value *result = builder.CreateFSub(
      constant(1), builder.CreateFDiv(constant(2), builder.CreateFAdd(growth, constant(1))));
  result = builder.CreateCopySign(builder.CreateFPTrunc(result, type), arguments[0]);
  return passTiny(builder, NearZero::Cubic, result, arguments[0]);
}

} // namespace

Value *callSleef(Instruction &at, StringRef name, ArrayRef<Value *> arguments,
                 const Processor &processor) {
  Type *type = arguments.front()->getType();
  assert(type->getScalarType()->isFloatTy() || type->getScalarType()->isDoubleTy());
  if (type->getScalarType()->isFloatTy() && is_contained({"erfc", "pow", "tanh"}, name))
    return computeInDoubles(at, name, arguments, processor);
  if (!type->isVectorTy())
    return callRoutine(at, name, arguments, processor);

  unsigned lanes = lanesInPart(type, fuses(processor) ? processor.registerBytes : narrowestBytes);
  return inParts(at, arguments, lanes,
                 [&](ArrayRef<Value *> part) { return callRoutine(at, name, part, processor); });
}

bool fuses(const Processor &processor) {
  return processor.hasFusedMultiplyAdd && processor.registerBytes >= 32;
}

} // namespace ompjit::lowering::cpu
