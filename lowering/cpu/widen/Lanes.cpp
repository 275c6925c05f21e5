#include "lowering/cpu/widen/Lanes.h"

#include "lowering/cpu/analysis/CopyIndex.h"
#include "lowering/cpu/analysis/Vectorisable.h"
#include "lowering/cpu/math/Guards.h"
#include "lowering/cpu/math/Math.h"
#include "lowering/cpu/prepare/Recurrences.h"
#include "lowering/cpu/prepare/Strides.h"
#include "lowering/cpu/widen/Arithmetic.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Builds a structure field by field.
Value *fieldwise(Emitter &emitter, Type *type, function_ref<Value *(unsigned)> fieldAt) {
  Value *whole = PoisonValue::get(type);
  for (unsigned field = 0; field < type->getStructNumElements(); ++field)
    whole = emitter.CreateInsertValue(whole, fieldAt(field), field);
  return whole;
}

} // namespace

Lanes::Lanes(Emitter &emitter, const Shapes &shapes, const Processor &processor, unsigned count,
             Value *firstIndex)
    : emitter(emitter), shapes(shapes), count(count), processor(processor), firstIndex(firstIndex) {
  define(&shapes.loop.getHeader()->front(), firstIndex);
}

Type *Lanes::widened(Type *type) const {
  if (!type->isStructTy())
    return FixedVectorType::get(type, count);
  return StructType::get(type->getContext(), map_to_vector(type->subtypes(), [&](Type *field) {
                           return widened(field);
                         }));
}

Value *Lanes::splat(Value *value) {
  if (!value->getType()->isStructTy())
    return emitter.CreateVectorSplat(count, value);
  return fieldwise(emitter, widened(value->getType()),
                   [&](unsigned field) { return splat(emitter.CreateExtractValue(value, field)); });
}

Value *Lanes::blend(Value *condition, Value *chosen, Value *other) {
  if (!chosen->getType()->isStructTy())
    return emitter.CreateSelect(condition, chosen, other);
  return fieldwise(emitter, chosen->getType(), [&](unsigned field) {
    Value *mine = emitter.CreateExtractValue(chosen, field);
    return blend(condition, mine, emitter.CreateExtractValue(other, field));
  });
}

Value *Lanes::insert(Value *vector, Value *value, Value *lane) {
  if (!value->getType()->isStructTy())
    return emitter.CreateInsertElement(vector, value, lane);
  return fieldwise(emitter, vector->getType(), [&](unsigned field) {
    Value *old = emitter.CreateExtractValue(vector, field);
    return insert(old, emitter.CreateExtractValue(value, field), lane);
  });
}

Value *Lanes::active(Value *condition) {
  // A select, since an inactive lane's condition may be poison.
  return mask ? emitter.CreateLogicalAnd(mask, condition) : condition;
}

Value *Lanes::any(Value *condition) {
  return emitter.CreateIsNotNull(emitter.CreateBitCast(condition, emitter.getIntNTy(count)));
}

Value *Lanes::activeBits() {
  Type *bits = emitter.getIntNTy(count);
  return mask ? emitter.CreateBitCast(mask, bits) : Constant::getAllOnesValue(bits);
}

Value *Lanes::advance(Value *value, Value *distance) {
  if (value->getType()->isPointerTy())
    return emitter.CreatePtrAdd(value, distance);
  if (distance->getType()->isVectorTy())
    value = splat(value);
  return emitter.CreateAdd(value, emitter.CreateTrunc(distance, value->getType()));
}

Value *Lanes::atLane(Value *value, unsigned lane) {
  int64_t distance = shapes.of(value).stride * lane;
  return distance ? advance(base(value), emitter.getInt64(distance)) : base(value);
}

Value *Lanes::vector(Value *value) {
  Shape shape = shapes.of(value);
  if (shape.isVarying())
    return results.at(value);
  if (shape.isUniform())
    return splat(base(value));
  if (shape.kind == Shape::Strided) {
    auto distances = map_to_vector(seq<int64_t>(count), [&](int64_t lane) -> Constant * {
      return emitter.getInt64(lane * shape.stride);
    });
    return advance(base(value), ConstantVector::get(distances));
  }
  DenseMap<Value *, Value *> fresh;
  SaveAndRestore scope(recomputed, recomputed ? recomputed : &fresh);
  if (Value *known = recomputed->lookup(value))
    return known;
  Value *result = widen(*cast<Instruction>(value));
  return (*recomputed)[value] = result;
}

Value *Lanes::inLane(Value *value, unsigned lane, unsigned depth) {
  if (shapes.of(value).kind == Shape::Strided)
    return atLane(value, lane);
  auto *instruction = cast<Instruction>(value);
  auto isVarying = [&](Value *operand) { return shapes.of(operand).kind != Shape::Strided; };
  // Two varying operands would cost two extractions.
  constexpr unsigned maxDepth = 12;
  if (depth < maxDepth && count_if(instruction->operand_values(), isVarying) <= 1 &&
      (isa<GetElementPtrInst, SExtInst, ZExtInst>(instruction) ||
       is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl},
                    instruction->getOpcode())) &&
      !instruction->getOperand(0)->getType()->isIntegerTy(1))
    return copy(*instruction, [&](Value *operand) { return inLane(operand, lane, depth + 1); });
  return emitter.CreateExtractElement(vector(value), lane);
}

Instruction *Lanes::copy(Instruction &instruction, Operand operandFor) {
  Instruction *copy = instruction.clone();
  for (Use &operand : copy->operands())
    operand = operandFor(operand);
  return emitter.Insert(copy, instruction.getName());
}

void Lanes::emit(Instruction &instruction) {
  Shape shape = shapes.of(&instruction);
  if (shape.isVarying())
    return define(&instruction, widen(instruction));
  if (unsigned copies = copyCount(instruction); copies && !shape.isUniform())
    return define(&instruction, copies == count ? emitter.getInt64(0)
                                                : emitter.CreateAnd(firstIndex, copies - 1));

  auto baseOf = [&](Value *operand) { return base(operand); };
  if (all_of(instruction.operands(),
             [&](Value *operand) { return shapes.of(operand).isUniform(); }))
    return define(&instruction, copy(instruction, baseOf));
  // The first lane may be inactive, and then nothing is known of its operands.
  if (instruction.getOpcode() == Instruction::Or) {
    define(&instruction,
           emitter.CreateAdd(base(instruction.getOperand(0)), base(instruction.getOperand(1))));
  } else if (!instruction.isIntDivRem() && !isa<MinMaxIntrinsic>(instruction) &&
             !(isa<SelectInst>(instruction) && !shapes.of(instruction.getOperand(0)).isUniform())) {
    Instruction *first = copy(instruction, baseOf);
    first->dropPoisonGeneratingAnnotations();
    define(&instruction, first);
  }
  if (shape.kind == Shape::Likely)
    emitLikely(instruction);
}

void Lanes::emitLikely(Instruction &instruction) {
  SmallVector<Value *> tests, inputs(instruction.operand_values());
  Value *operand = instruction.getOperand(0);
  unsigned last = count - 1;
  int64_t span = shapes.of(&instruction).stride * last;

  if (!results.contains(&instruction) && !instruction.isIntDivRem()) {
    Value *choice = shapes.likelyChoice(instruction);
    Value *other = nullptr;
    if (isa<MinMaxIntrinsic>(instruction))
      other = emitter.CreateICmpNE(vector(&instruction), vector(choice));
    else if (other = vector(operand); choice == instruction.getOperand(1))
      other = emitter.CreateNot(other);
    tests.push_back(emitter.CreateNot(any(active(other))));
    define(&instruction, base(choice));
    inputs = {choice};
  } else if (isa<SExtInst, ZExtInst>(instruction) || instruction.isIntDivRem() ||
             is_contained({Instruction::And, Instruction::LShr, Instruction::AShr},
                          instruction.getOpcode())) {
    // These only ever jump one way, so if the last lane is on the line, all are.
    Value *divisor = nullptr;
    if (instruction.isIntDivRem()) {
      Value *given = base(instruction.getOperand(1)), *one = ConstantInt::get(given->getType(), 1);
      tests.push_back(emitter.CreateICmpSGE(given, one));
      divisor = emitter.CreateSelect(tests.back(), given, one);
    }
    auto applyTo = [&](Value *input) {
      Instruction *result = copy(instruction, [&](Value *other) { return base(other); });
      result->setOperand(0, input);
      if (divisor)
        result->setOperand(1, divisor);
      result->dropPoisonGeneratingAnnotations();
      return result;
    };
    Value *low = base(operand), *high = atLane(operand, last);
    define(&instruction, applyTo(low));
    if (span == 0)
      tests.push_back(isSignedDivision(instruction) ? emitter.CreateICmpSLE(low, high)
                                                    : emitter.CreateICmpULE(low, high));
    Value *expected = advance(base(&instruction), emitter.getInt64(span));
    tests.push_back(emitter.CreateICmpEQ(applyTo(high), expected));
  }
  for (Value *input : inputs)
    if (Value *test = holds(input))
      tests.push_back(test);
    else if (std::optional<int64_t> usual = expectedStride(*input);
             usual && shapes.of(input).isUniform())
      tests.push_back(
          emitter.CreateICmpEQ(base(input), ConstantInt::get(input->getType(), *usual)));
  conditions[&instruction] = emitter.CreateAnd(tests);
}

Value *Lanes::widen(Instruction &instruction) {
  if (auto *call = dyn_cast<CallInst>(&instruction))
    return widenCall(*call);
  if (isa<AtomicRMWInst>(instruction))
    return laneByLane(instruction);
  if (instruction.isIntDivRem()) {
    Value *dividend = vector(instruction.getOperand(0));
    return divideLanes(emitter, cast<BinaryOperator>(instruction), dividend,
                       vector(instruction.getOperand(1)), mask, processor);
  }
  auto vectorUnlessUniform = [&](Value *operand) {
    return shapes.of(operand).isUniform() ? base(operand) : vector(operand);
  };
  if (auto *select = dyn_cast<SelectInst>(&instruction)) {
    Value *condition = vectorUnlessUniform(select->getCondition());
    Value *chosen = vector(select->getTrueValue());
    Value *result = blend(condition, chosen, vector(select->getFalseValue()));
    if (isa<SelectInst>(result))
      cast<SelectInst>(result)->copyIRFlags(select);
    return result;
  }
  bool isAddress = isa<GetElementPtrInst>(instruction);
  Instruction *wide = copy(instruction, [&](Value *operand) {
    return isAddress ? vectorUnlessUniform(operand) : vector(operand);
  });
  wide->mutateType(widened(instruction.getType()));
  return wide;
}

Value *Lanes::widenCall(CallInst &call) {
  if (!hasVectorForm(call))
    return laneByLane(call);
  if (call.getIntrinsicID() == Intrinsic::powi && !isa<Constant>(call.getArgOperand(1))) {
    Value *reals = vector(call.getArgOperand(0)), *exponent = call.getArgOperand(1);
    return raiseLanes(emitter, reals,
                      shapes.of(exponent).isUniform() ? base(exponent) : vector(exponent), mask);
  }
  bool isMath = isMathCall(call);
  SmallVector<Value *> arguments;
  for (auto [position, argument] : enumerate(call.args())) {
    if (isVectorIntrinsicWithScalarOpAtArg(call.getIntrinsicID(), position, nullptr)) {
      if (!shapes.of(argument).isUniform())
        return laneByLane(call);
      arguments.push_back(base(argument));
      continue;
    }
    Value *wide = vector(argument);
    // Whatever an inactive lane holds must not send the routine down its slow path.
    if (isMath && mask)
      wide = emitter.CreateSelect(mask, wide, ConstantFP::get(wide->getType(), harmlessArgument));
    arguments.push_back(wide);
  }
  if (isMath)
    return createMathCall(emitter, mathName(call), arguments);
  return emitter.CreateIntrinsic(widened(call.getType()), call.getIntrinsicID(), arguments,
                                 isa<FPMathOperator>(call) ? &call : nullptr);
}

Value *Lanes::laneByLane(Instruction &instruction) {
  // An update is too short to hide the trip through memory that a variable lane number takes.
  if (!mask &&
      (isRecurrence(instruction) || (isa<AtomicRMWInst>(instruction) && instruction.use_empty()))) {
    Value *results =
        instruction.use_empty() ? nullptr : PoisonValue::get(widened(instruction.getType()));
    for (unsigned lane = 0; lane < count; ++lane) {
      Value *result = copy(instruction, [&](Value *operand) { return inLane(operand, lane); });
      if (results)
        results = insert(results, result, emitter.getInt64(lane));
    }
    return results;
  }
  DenseMap<Value *, Value *> vectors;
  for (Value *operand : instruction.operand_values())
    if (!shapes.of(operand).isUniform())
      vectors[operand] = vector(operand);
  Value *bits = activeBits();
  AllocaInst *pending = emitter.variable(bits->getType());
  emitter.CreateStore(bits, pending);
  AllocaInst *gathered = nullptr;
  if (!instruction.use_empty()) {
    gathered = emitter.variable(widened(instruction.getType()));
    emitter.CreateStore(PoisonValue::get(gathered->getAllocatedType()), gathered);
  }

  auto nextLane = [&] {
    Value *left = emitter.read(pending);
    Value *lane = emitter.CreateBinaryIntrinsic(Intrinsic::cttz, left, emitter.getTrue());
    Value *result = copy(instruction, [&](Value *operand) {
      Value *wide = vectors.lookup(operand);
      return wide ? emitter.CreateExtractElement(wide, lane) : base(operand);
    });
    if (gathered)
      emitter.CreateStore(insert(emitter.read(gathered), result, lane), gathered);
    left = emitter.CreateAnd(left, emitter.CreateSub(left, ConstantInt::get(left->getType(), 1)));
    emitter.CreateStore(left, pending);
    return emitter.CreateIsNotNull(left);
  };
  emitter.ifThen(emitter.CreateIsNotNull(bits), [&] { emitter.repeat("each.lane", nextLane); });
  return gathered ? emitter.read(gathered) : nullptr;
}

} // namespace ompjit::lowering::cpu
