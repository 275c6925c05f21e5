#include "lowering/cpu/math/Math.h"

#include "abi/LibraryFunctions.h"
#include "lowering/ir/LoopMarkers.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// The name of a C function or an intrinsic over floats or doubles, as it is for doubles.
StringRef plainName(const CallInst &call) {
  const Function *callee = call.getCalledFunction();
  Type *type = call.getType();
  if (!callee || !callee->isDeclaration() || !(type->isFloatTy() || type->isDoubleTy()) ||
      any_of(call.args(), [&](const Use &argument) { return argument->getType() != type; }))
    return {};
  StringRef name = callee->getName();
  if (name.consume_front("llvm."))
    return name.split('.').first;
  return type->isDoubleTy() || name.consume_back("f") ? name : StringRef();
}

/// Whether a value can differ among the iterations of `loop`.
bool varies(Value *value, const Loop &loop, DenseMap<Value *, bool> &known) {
  if (loop.isLoopInvariant(value))
    return false;
  if (isa<PHINode>(value))
    return true;
  if (auto found = known.find(value); found != known.end())
    return found->second;
  bool result = any_of(cast<Instruction>(value)->operand_values(),
                       [&](Value *operand) { return varies(operand, loop, known); });
  return known[value] = result;
}

/// Whether an ordinary loop may turn out to be independent, as far as its values tell.
bool onlyCounts(const Loop &loop) {
  return loop.isInnermost() && all_of(loop.getHeader()->phis(), [](const PHINode &phi) {
           return phi.getType()->isIntOrPtrTy();
         });
}

Function *declarePure(Module &module, const Twine &name, Type *type, unsigned arguments) {
  auto *signature = FunctionType::get(type, SmallVector<Type *>(arguments, type), false);
  auto *function = cast<Function>(module.getOrInsertFunction(name.str(), signature).getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return function;
}

/// Calls libmvec's routine for the widest register, as often as the arguments need.
Value *callLibrary(IRBuilder<> &builder, StringRef name, ArrayRef<Value *> arguments,
                   const Processor &processor) {
  Type *type = arguments.front()->getType(), *element = type->getScalarType();
  unsigned width = processor.registerBytes * 8 / element->getPrimitiveSizeInBits();
  Function *routine = declarePure(*builder.GetInsertBlock()->getModule(),
                                  Twine("_ZGV") + (processor.hasMaskRegisters ? "e" : "d") + "N" +
                                      Twine(width) + std::string(arguments.size(), 'v') + "_" +
                                      name + (element->isFloatTy() ? "f" : ""),
                                  FixedVectorType::get(element, width), arguments.size());

  auto *vector = dyn_cast<FixedVectorType>(type);
  if (!vector) {
    auto splat = [&](Value *argument) { return builder.CreateVectorSplat(width, argument); };
    return builder.CreateExtractElement(
        builder.CreateCall(routine, map_to_vector(arguments, splat)), uint64_t(0));
  }
  unsigned count = vector->getNumElements();
  SmallVector<Value *> parts;
  for (unsigned first = 0; first < count; first += width) {
    auto lanes =
        map_to_vector(seq(width), [&](unsigned lane) -> int { return (first + lane) % count; });
    parts.push_back(builder.CreateCall(routine, map_to_vector(arguments, [&](Value *argument) {
                                         return builder.CreateShuffleVector(argument, lanes);
                                       })));
  }
  return builder.CreateShuffleVector(parts.size() > 1 ? concatenateVectors(builder, parts)
                                                      : parts[0],
                                     createSequentialMask(0, count, 0));
}

/// Fortran's NINT would otherwise be a call of the C library for each lane.
void expandRounding(Function &function) {
  for (Instruction &call : make_early_inc_range(instructions(function))) {
    auto *intrinsic = dyn_cast<IntrinsicInst>(&call);
    if (!intrinsic ||
        !is_contained({Intrinsic::lround, Intrinsic::llround}, intrinsic->getIntrinsicID()))
      continue;
    IRBuilder<> builder(&call);
    Value *whole = builder.CreateUnaryIntrinsic(Intrinsic::round, call.getOperand(0));
    call.replaceAllUsesWith(builder.CreateFreeze(builder.CreateFPToSI(whole, call.getType())));
    call.eraseFromParent();
  }
}

} // namespace

void claimMathCalls(Function &function, const Processor &processor) {
  expandRounding(function);
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  DenseMap<Value *, bool> known;
  SmallVector<CallInst *> claimed;
  for (Instruction &instruction : instructions(function)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    StringRef name = call ? plainName(*call) : StringRef();
    const abi::LibraryFunction &math = abi::findLibraryFunction(name);
    bool hasRoutine = math.has(abi::LibraryFunction::HasVectorForm);
    // The others run lane by lane, but need not keep a loop from having lanes.
    if (!math.has(abi::LibraryFunction::OnGpus))
      continue;
    const Loop *nest = markers::outermostIndependent(loops.getLoopFor(call->getParent()));
    if (const Loop *loop = loops.getLoopFor(call->getParent()); !nest && loop && onlyCounts(*loop))
      nest = loop;
    if (!nest)
      continue;
    // A kernel has no errno.
    call->setDoesNotAccessMemory();
    if (hasRoutine && processor.registerBytes >= 32 && varies(call, *nest, known))
      claimed.push_back(call);
  }
  for (CallInst *call : claimed) {
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(
        createMathCall(builder, plainName(*call), SmallVector<Value *>(call->args())));
    call->eraseFromParent();
  }
}

bool isMathCall(const CallInst &call) {
  return call.getCalledOperand()->getName().starts_with(markers::mathPrefix);
}

StringRef mathName(const CallInst &call) {
  return call.getCalledOperand()->getName().drop_front(markers::mathPrefix.size()).split('.').first;
}

Value *createMathCall(IRBuilderBase &builder, StringRef name, ArrayRef<Value *> arguments) {
  Type *type = arguments.front()->getType();
  auto *vector = dyn_cast<FixedVectorType>(type);
  return builder.CreateCall(declarePure(*builder.GetInsertBlock()->getModule(),
                                        markers::mathPrefix + name + ".v" +
                                            Twine(vector ? vector->getNumElements() : 1) + "f" +
                                            Twine(type->getScalarSizeInBits()),
                                        type, arguments.size()),
                            arguments);
}

void lowerMathCalls(Module &module, const Processor &processor) {
  for (Function &function : make_early_inc_range(module)) {
    if (!function.getName().starts_with(markers::mathPrefix))
      continue;
    for (User *user : make_early_inc_range(function.users())) {
      auto *call = cast<CallInst>(user);
      IRBuilder<> builder(call);
      call->replaceAllUsesWith(
          callLibrary(builder, mathName(*call), SmallVector<Value *>(call->args()), processor));
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

} // namespace ompjit::lowering::cpu
