#include "lowering/targets/Math.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// Whether `name` is that of a function on doubles which a GPU takes from its math library.
bool isInLibrary(StringRef name) {
  const abi::LibraryFunction &function = abi::findLibraryFunction(name);
  return function.has(abi::LibraryFunction::OnGpus) && function.name.size() == name.size();
}

constexpr std::pair<StringLiteral, Intrinsic::ID> inHardware[] = {
    {"sqrt", Intrinsic::sqrt},   {"fabs", Intrinsic::fabs},           {"fma", Intrinsic::fma},
    {"floor", Intrinsic::floor}, {"ceil", Intrinsic::ceil},           {"trunc", Intrinsic::trunc},
    {"rint", Intrinsic::rint},   {"nearbyint", Intrinsic::nearbyint}, {"round", Intrinsic::round},
    {"fmin", Intrinsic::minnum}, {"copysign", Intrinsic::copysign},   {"fmax", Intrinsic::maxnum}};

Intrinsic::ID findInstruction(StringRef name) {
  const auto *found = find_if(inHardware, [&](const auto &entry) { return entry.first == name; });
  return found == std::end(inHardware) ? Intrinsic::not_intrinsic : found->second;
}

/// Calls the function `single` or `twice` on each element, computing half precision as single.
Value *callOnElements(Instruction &at, ArrayRef<Value *> operands, const Twine &single,
                      const Twine &twice) {
  IRBuilder<> builder(&at);
  Type *element = at.getType()->getScalarType();
  Type *working = element->isDoubleTy() ? element : builder.getFloatTy();
  auto callOnLane = [&](unsigned lane) {
    auto arguments = map_to_vector(operands, [&](Value *operand) {
      if (operand->getType()->isVectorTy())
        operand = builder.CreateExtractElement(operand, lane);
      return operand->getType() == element
                 ? builder.CreateFPExt(operand, working)
                 : builder.CreateSExtOrTrunc(operand, builder.getInt32Ty());
    });
    auto types = map_to_vector(arguments, [](Value *argument) { return argument->getType(); });
    FunctionCallee callee = at.getModule()->getOrInsertFunction(
        (element->isDoubleTy() ? twice : single).str(), FunctionType::get(working, types, false));
    return builder.CreateFPTrunc(builder.CreateCall(callee, arguments), element);
  };
  auto *vector = dyn_cast<FixedVectorType>(at.getType());
  if (!vector)
    return callOnLane(0);
  Value *result = PoisonValue::get(vector);
  for (unsigned lane = 0; lane < vector->getNumElements(); ++lane)
    result = builder.CreateInsertElement(result, callOnLane(lane), lane);
  return result;
}

StringRef intrinsicName(const CallInst &call) {
  return Intrinsic::getBaseName(call.getIntrinsicID()).split('.').second;
}

Value *rewriteMath(Instruction &instruction) {
  if (instruction.getOpcode() == Instruction::FRem)
    return callOnElements(instruction, SmallVector<Value *>(instruction.operands()), "fmodf",
                          "fmod");
  auto *call = dyn_cast<CallInst>(&instruction);
  Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee)
    return nullptr;
  SmallVector<Value *> arguments(call->args());
  IRBuilder<> builder(call);
  if (auto math = findMathFunction(*callee); math && findInstruction(math->name))
    return builder.CreateIntrinsic(call->getType(), findInstruction(math->name), arguments);
  if (!callee->isIntrinsic())
    return nullptr;

  StringRef name = intrinsicName(*call);
  if (name == "lround" || name == "llround")
    return builder.CreateFPToSI(builder.CreateUnaryIntrinsic(Intrinsic::round, arguments[0]),
                                call->getType());
  if (name == "lrint" || name == "llrint")
    return builder.CreateFPToSI(builder.CreateUnaryIntrinsic(Intrinsic::rint, arguments[0]),
                                call->getType());
  return isInLibrary(name) ? callOnElements(*call, arguments, name + "f", name) : nullptr;
}

constexpr unsigned wideBits = 128, halfBits = wideBits / 2;

/// `llvm.fptosi.sat` to 128 bits, by halves. Each step is exact.
Value *convertToWide(IRBuilder<> &builder, Value *real) {
  Type *wide = builder.getIntNTy(wideBits), *half = builder.getIntNTy(halfBits);
  Type *type = builder.getDoubleTy();
  auto power = [&](int exponent) { return ConstantFP::get(type, std::ldexp(1.0, exponent)); };
  real = builder.CreateFPExt(real, type);
  Value *size = builder.CreateUnaryIntrinsic(Intrinsic::fabs, real);
  Value *high = builder.CreateFPToUI(builder.CreateFMul(size, power(-int(halfBits))), half);
  Value *taken = builder.CreateFMul(builder.CreateUIToFP(high, type), power(halfBits));
  Value *low = builder.CreateFPToUI(builder.CreateFSub(size, taken), half);
  Value *magnitude = builder.CreateOr(builder.CreateShl(builder.CreateZExt(high, wide), halfBits),
                                      builder.CreateZExt(low, wide));
  Value *isNegative = builder.CreateFCmpOLT(real, ConstantFP::getZero(type));
  Value *end = builder.CreateSelect(isNegative, builder.getInt(APInt::getSignedMinValue(wideBits)),
                                    builder.getInt(APInt::getSignedMaxValue(wideBits)));
  return builder.CreateSelect(
      builder.CreateFCmpOLT(size, power(wideBits - 1)),
      builder.CreateSelect(isNegative, builder.CreateNeg(magnitude), magnitude),
      builder.CreateSelect(builder.CreateFCmpORD(real, real), end, Constant::getNullValue(wide)));
}

/// `sitofp` from 128 bits. The leading 64 round as the whole does, if the last of them also says
/// whether any further bit is set.
Value *convertFromWide(IRBuilder<> &builder, Value *integer, Type *type) {
  Type *wide = integer->getType(), *half = builder.getIntNTy(halfBits);
  Value *magnitude = builder.CreateBinaryIntrinsic(Intrinsic::abs, integer, builder.getFalse());
  Value *zeros = builder.CreateBinaryIntrinsic(Intrinsic::ctlz, magnitude, builder.getFalse());
  Value *shift =
      builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, ConstantInt::get(wide, halfBits), zeros);
  Value *leading = builder.CreateLShr(magnitude, shift);
  Value *isInexact = builder.CreateICmpNE(builder.CreateShl(leading, shift), magnitude);
  leading =
      builder.CreateOr(builder.CreateTrunc(leading, half), builder.CreateZExt(isInexact, half));
  Value *size = builder.CreateLdexp(builder.CreateUIToFP(leading, type),
                                    builder.CreateTrunc(shift, builder.getInt32Ty()));
  return builder.CreateSelect(builder.CreateIsNeg(integer), builder.CreateFNeg(size), size);
}

Value *rewriteRuntimeCall(Instruction &instruction) {
  IRBuilder<> builder(&instruction);
  if (isa<SIToFPInst>(instruction) && instruction.getOperand(0)->getType()->isIntegerTy(wideBits))
    return convertFromWide(builder, instruction.getOperand(0), instruction.getType());
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  bool truncates =
      isa<FPToSIInst>(instruction) || (call && call->getIntrinsicID() == Intrinsic::fptosi_sat);
  if (truncates && instruction.getType()->isIntegerTy(wideBits) &&
      instruction.getOperand(0)->getType()->getScalarSizeInBits() <= halfBits)
    return convertToWide(builder, instruction.getOperand(0));
  if (call && call->getIntrinsicID() == Intrinsic::trap)
    return builder.CreateCall(call->getModule()->getOrInsertFunction("abort", call->getType()));
  if (call && call->getIntrinsicID() == Intrinsic::powi && !isa<Constant>(call->getArgOperand(1)))
    return callOnElements(*call, SmallVector<Value *>(call->args()), "__powisf2", "__powidf2");
  return nullptr;
}

/// Multiplies in the order of `__powidf2`, and of the back ends for a constant exponent.
Value *raiseToInteger(IRBuilder<> &builder, Value *base, int64_t exponent) {
  Value *one = ConstantFP::get(base->getType(), 1), *power = nullptr;
  for (uint64_t bits = std::abs(exponent); bits; bits /= 2) {
    if (bits % 2)
      power = power ? builder.CreateFMul(power, base) : base;
    if (bits > 1)
      base = builder.CreateFMul(base, base);
  }
  return !power ? one : exponent < 0 ? builder.CreateFDiv(one, power) : power;
}

/// The powers that take a cheaper function, or one correctly rounded operation.
Value *simplifyPower(CallInst &call) {
  using namespace PatternMatch;
  IRBuilder<> builder(&call);
  Value *base = call.getArgOperand(0), *exponent = call.getArgOperand(1);
  for (int whole : {-1, 1, 2})
    if (match(exponent, m_SpecificFP(whole)))
      return raiseToInteger(builder, base, whole);
  if (match(exponent, m_SpecificFP(0.5))) {
    // Unlike the root, the power is positive for -0 and for minus infinity.
    Value *isLowest = builder.createIsFPClass(base, fcNegInf | fcNegZero);
    Value *size = builder.CreateUnaryIntrinsic(Intrinsic::fabs, base);
    return builder.CreateUnaryIntrinsic(Intrinsic::sqrt,
                                        builder.CreateSelect(isLowest, size, base));
  }
  if (match(base, m_SpecificFP(2)))
    return callOnElements(call, exponent, "exp2f", "exp2");
  if (match(base, m_SpecificFP(10)))
    return callOnElements(call, exponent, "exp10f", "exp10");
  return nullptr;
}

/// (-1)**n, which programs write for a sign.
Value *alternate(IRBuilder<> &builder, Value *minusOne, Value *one, Value *exponent) {
  return builder.CreateSelect(builder.CreateTrunc(exponent, builder.getInt1Ty()), minusOne, one);
}

/// MLIR raises an integer to a power in a function with a loop. Two bases need none.
Value *simplifyIntegerPower(CallInst &call) {
  auto *base = dyn_cast<ConstantInt>(call.getArgOperand(0));
  Value *exponent = call.getArgOperand(1), *one = ConstantInt::get(call.getType(), 1);
  IRBuilder<> builder(&call);
  if (base && base->isMinusOne())
    return alternate(builder, base, one, exponent);
  if (!base || !base->equalsInt(2))
    return nullptr;
  Value *fits =
      builder.CreateICmpULT(exponent, ConstantInt::get(call.getType(), base->getBitWidth()));
  return builder.CreateSelect(fits, builder.CreateShl(one, exponent),
                              Constant::getNullValue(call.getType()));
}

Value *pinCall(Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  if (call && call->getCalledOperand()->getName().starts_with("__mlir_math_ipowi_"))
    return simplifyIntegerPower(*call);
  Type *element = instruction.getType()->getScalarType();
  if (!call || !(element->isFloatTy() || element->isDoubleTy()))
    return nullptr;
  if (call->getIntrinsicID() == Intrinsic::powi) {
    IRBuilder<> builder(call);
    Value *base = call->getArgOperand(0);
    if (auto *exponent = dyn_cast<ConstantInt>(call->getArgOperand(1)))
      return raiseToInteger(builder, base, exponent->getSExtValue());
    if (auto *real = dyn_cast<ConstantFP>(base);
        real && real->isExactlyValue(-1) && !base->getType()->isVectorTy())
      return alternate(builder, base, ConstantFP::get(element, 1), call->getArgOperand(1));
    // Of two constants LLVM would take `pow`, which rounds once.
    call->setArgOperand(0, builder.CreateArithmeticFence(base, base->getType()));
    return nullptr;
  }
  bool isIntrinsic = call->getIntrinsicID() != Intrinsic::not_intrinsic;
  const abi::LibraryFunction &math =
      isIntrinsic ? abi::findLibraryFunction(intrinsicName(*call)) : realFunctionOf(*call);
  if (!math.has(abi::LibraryFunction::HasVectorForm))
    return nullptr;
  StringRef name = math.name;
  if (Value *simpler = name == "pow" ? simplifyPower(*call) : nullptr)
    return simpler;
  return isIntrinsic ? callOnElements(*call, SmallVector<Value *>(call->args()), name + "f", name)
                     : nullptr;
}

/// An attribute of a call, which keeps LLVM from merging it with one of another exponent.
constexpr StringLiteral quartersAttribute = "exponent-in-quarters";

void pinExponent(CallInst &power) {
  // Beyond this, the general routine is as fast.
  constexpr double mostQuarters = 32;
  auto *exponent = dyn_cast<ConstantFP>(power.getArgOperand(1));
  double quarters = exponent ? 4 * exponent->getValueAPF().convertToDouble() : 0;
  if (quarters != 0 && quarters == std::trunc(quarters) && std::abs(quarters) <= mostQuarters)
    power.addFnAttr(
        Attribute::get(power.getContext(), quartersAttribute, std::to_string(int(quarters))));
}

void rewriteAll(Module &module, Value *(*rewrite)(Instruction &)) {
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (Value *replacement = rewrite(instruction)) {
        instruction.replaceAllUsesWith(replacement);
        instruction.eraseFromParent();
      }
}

} // namespace

std::optional<MathFunction> findMathFunction(const Function &function) {
  auto isKnown = [](StringRef name) { return isInLibrary(name) || findInstruction(name); };
  StringRef name = function.getName();
  if (!function.isDeclaration())
    return std::nullopt;
  if (isKnown(name))
    return MathFunction{name, false};
  if (name.consume_back("f") && isKnown(name))
    return MathFunction{name, true};
  return std::nullopt;
}

bool isMathRoutine(const CallInst &call) {
  const Function *callee = call.getCalledFunction();
  return callee && (callee->isIntrinsic() ? isInLibrary(intrinsicName(call))
                                          : findMathFunction(*callee).has_value());
}

const abi::LibraryFunction &realFunctionOf(const CallInst &call) {
  const Function *callee = call.getCalledFunction();
  Type *type = call.getType();
  if (!callee || !callee->isDeclaration() || !(type->isFloatTy() || type->isDoubleTy()) ||
      any_of(call.args(), [&](const Use &argument) { return argument->getType() != type; }))
    return abi::library::unknown;
  StringRef name = callee->isIntrinsic() ? intrinsicName(call) : callee->getName();
  if (type->isFloatTy() && !callee->isIntrinsic() && !name.consume_back("f"))
    return abi::library::unknown;
  const abi::LibraryFunction &function = abi::library::find(abi::library::math, name);
  unsigned arguments = is_contained({"atan2", "hypot", "pow"}, name) ? 2 : 1;
  // A declaration with other arguments is not of libm's function.
  return function.has(abi::LibraryFunction::HasVectorForm) && call.arg_size() != arguments
             ? abi::library::unknown
             : function;
}

void pinMath(Module &module) {
  rewriteAll(module, pinCall);
  for (Function &function : module)
    if (auto math = findMathFunction(function);
        math && abi::findLibraryFunction(math->name).has(abi::LibraryFunction::HasVectorForm)) {
      function.addFnAttr(Attribute::NoBuiltin);
      function.setDoesNotAccessMemory();
      function.setDoesNotThrow();
      function.setWillReturn();
      for (User *user : function.users())
        if (auto *call = dyn_cast<CallInst>(user); call && realFunctionOf(*call).name == "pow")
          pinExponent(*call);
    }
}

std::optional<int> pinnedQuarters(const CallInst &call) {
  int quarters = 0;
  if (call.getFnAttr(quartersAttribute).getValueAsString().getAsInteger(10, quarters))
    return std::nullopt;
  return quarters;
}

void callMathByName(Module &module) { rewriteAll(module, rewriteMath); }

void exposeRuntimeCalls(Module &module) { rewriteAll(module, rewriteRuntimeCall); }

} // namespace ompjit::lowering
