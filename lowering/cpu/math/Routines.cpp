#include "lowering/cpu/math/Routines.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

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
                                {"atanh", NearZero::Cubic},
                                {"cosh", NearZero::Unneeded, Doubt::Infinite, "coshl"},
                                {"erf", NearZero::Unneeded, Doubt::NearUnderflow, "erfl"},
                                {"erfc", NearZero::Unneeded, Doubt::NearUnderflow, "erfcl", "u15"},
                                {"exp", NearZero::Unneeded, Doubt::Infinite, "exp"},
                                {"expm1", NearZero::Quadratic},
                                {"hypot", NearZero::Unneeded, Doubt::None, "", "u05"},
                                {"log1p", NearZero::Quadratic, Doubt::Infinite, "log1pl"},
                                {"pow", NearZero::Unneeded, Doubt::Infinite, "pow"},
                                {"sinh", NearZero::Cubic, Doubt::Infinite, "sinhl"},
                                {"tan", NearZero::Cubic},
                                {"tanh", NearZero::Cubic}};

Quirks quirksOf(StringRef name, Type *element) {
  const auto *found = find_if(allQuirks, [&](const Quirks &quirks) { return quirks.name == name; });
  bool isSound = found == std::end(allQuirks) || (name == "exp" && element->isFloatTy());
  return isSound ? Quirks{""} : *found;
}

unsigned lanesOf(Type *type) {
  auto *vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

/// SLEEF has one family of routines that fuse products and sums, and one for processors that
/// cannot.
bool fuses(const Processor &processor) {
  return processor.hasFusedMultiplyAdd && processor.registerBytes >= 32;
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
  return builder.CreateAnd(builder.CreateFCmpOLT(size, ConstantFP::get(type, limit)),
                           builder.CreateFCmpOGT(size, ConstantFP::getZero(type)));
}

/// `result`, or what libm gives if that is doubtful.
Value *recomputeScalar(IRBuilder<> &builder, const Quirks &quirks, Value *result,
                       ArrayRef<Value *> arguments) {
  StringRef name = quirks.again;
  Type *wide =
      name.ends_with("l") ? Type::getX86_FP80Ty(builder.getContext()) : builder.getDoubleTy();
  Function *exact =
      declarePure(*builder.GetInsertBlock()->getModule(), name, wide, arguments.size());
  exact->addFnAttr(Attribute::NoBuiltin);
  Value *again = builder.CreateCall(exact, map_to_vector(arguments, [&](Value *argument) {
                                      return builder.CreateFPExt(argument, wide);
                                    }));
  return builder.CreateSelect(isDoubtful(builder, quirks.doubt, result),
                              builder.CreateFPTrunc(again, result->getType()), result);
}

/// A function that does so for each lane of `type`. It takes the results, and then the arguments.
Function *recomputer(Module &module, const Quirks &quirks, Type *type, unsigned arguments) {
  Function *function =
      declarePure(module, "recompute." + quirks.name + "." + typeSuffix(type), type, arguments + 1);
  if (!function->isDeclaration())
    return function;
  function->setLinkage(Function::InternalLinkage);
  function->addFnAttr(Attribute::NoInline);
  function->addFnAttr(Attribute::MinSize);
  function->addFnAttr(Attribute::OptimizeForSize);
  BasicBlock *entry = BasicBlock::Create(module.getContext(), "", function);
  IRBuilder<> builder(entry);
  SmallVector<Value *> given(make_pointer_range(function->args()));
  if (!type->isVectorTy()) {
    builder.CreateRet(recomputeScalar(builder, quirks, given[0], ArrayRef(given).drop_front()));
    return function;
  }

  BasicBlock *loop = BasicBlock::Create(module.getContext(), "", function);
  BasicBlock *exit = BasicBlock::Create(module.getContext(), "", function);
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  PHINode *lane = builder.CreatePHI(builder.getInt32Ty(), 2), *results = builder.CreatePHI(type, 2);
  auto own =
      map_to_vector(given, [&](Value *all) { return builder.CreateExtractElement(all, lane); });
  Value *updated = builder.CreateInsertElement(
      results, recomputeScalar(builder, quirks, own[0], ArrayRef(own).drop_front()), lane);
  Value *next = builder.CreateAdd(lane, builder.getInt32(1));
  builder.CreateCondBr(builder.CreateICmpULT(next, builder.getInt32(lanesOf(type))), loop, exit);
  lane->addIncoming(builder.getInt32(0), entry);
  lane->addIncoming(next, loop);
  results->addIncoming(given[0], entry);
  results->addIncoming(updated, loop);
  builder.SetInsertPoint(exit);
  builder.CreateRet(updated);
  return function;
}

Value *mend(Instruction &at, const Quirks &quirks, Value *result, ArrayRef<Value *> arguments) {
  IRBuilder<> builder(&at);
  // A lane that is switched off may hold poison.
  Value *anyDoubt = builder.CreateFreeze(isDoubtful(builder, quirks.doubt, result));
  if (result->getType()->isVectorTy())
    anyDoubt = builder.CreateOrReduce(anyDoubt);
  BasicBlock *usual = at.getParent();
  Instruction *rare = SplitBlockAndInsertIfThen(
      anyDoubt, at.getIterator(), false, MDBuilder(at.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(rare);
  SmallVector<Value *> operands{result};
  append_range(operands, arguments);
  Value *again = builder.CreateCall(
      recomputer(*at.getModule(), quirks, result->getType(), arguments.size()), operands);
  builder.SetInsertPoint(&at);
  PHINode *mended = builder.CreatePHI(result->getType(), 2);
  mended->addIncoming(result, usual);
  mended->addIncoming(again, rare->getParent());
  return mended;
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
    Value *result = computeMath(at, name, x, processor);
    return here().CreateFPTrunc(result, type);
  }
  if (name == "pow") {
    Value *logarithm = computeMath(at, "log2", x, processor);
    Value *product = here().CreateFMul(here().CreateFPExt(arguments[1], wide), logarithm);
    Value *power = computeMath(at, "exp2", product, processor);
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
      computeMath(at, "exp2", here().CreateFMul(size, constant(2 * numbers::log2e)), processor);
  IRBuilder<> builder(&at);
  Value *result = builder.CreateFSub(
      constant(1), builder.CreateFDiv(constant(2), builder.CreateFAdd(growth, constant(1))));
  result = builder.CreateCopySign(builder.CreateFPTrunc(result, type), arguments[0]);
  return passTiny(builder, NearZero::Cubic, result, arguments[0]);
}

} // namespace

Value *computeMath(Instruction &at, StringRef name, ArrayRef<Value *> arguments,
                   const Processor &processor) {
  Type *type = arguments.front()->getType();
  assert(type->getScalarType()->isFloatTy() || type->getScalarType()->isDoubleTy());
  if (type->getScalarType()->isFloatTy() && is_contained({"erfc", "pow", "tanh"}, name))
    return computeInDoubles(at, name, arguments, processor);
  if (!type->isVectorTy())
    return callRoutine(at, name, arguments, processor);

  // The narrowest register that holds the lanes, or the widest one as often as they need.
  constexpr unsigned narrowestBytes = 16;
  unsigned count = lanesOf(type), elementBytes = type->getScalarSizeInBits() / 8;
  unsigned width = std::clamp(std::bit_ceil(count) * elementBytes, narrowestBytes,
                              fuses(processor) ? processor.registerBytes : narrowestBytes) /
                   elementBytes;
  SmallVector<Value *> parts;
  for (unsigned first = 0; first < count; first += width) {
    auto lanes = map_to_vector(seq(width),
                               [&](unsigned lane) -> int { return int((first + lane) % count); });
    auto part = map_to_vector(arguments, [&](Value *argument) {
      return IRBuilder<>(&at).CreateShuffleVector(argument, lanes);
    });
    parts.push_back(callRoutine(at, name, part, processor));
  }
  IRBuilder<> builder(&at);
  return builder.CreateShuffleVector(parts.size() > 1 ? concatenateVectors(builder, parts)
                                                      : parts[0],
                                     createSequentialMask(0, count, 0));
}

Function *declarePure(Module &module, const Twine &name, Type *type, unsigned arguments) {
  auto *signature = FunctionType::get(type, SmallVector<Type *>(arguments, type), false);
  auto *function = cast<Function>(module.getOrInsertFunction(name.str(), signature).getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return function;
}

std::string typeSuffix(Type *type) {
  return ("v" + Twine(lanesOf(type)) + "f" + Twine(type->getScalarSizeInBits())).str();
}

} // namespace ompjit::lowering::cpu
