#include "lowering/cpu/math/Libm.h"

#include "lowering/cpu/math/Expr.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

Value *callLibm(IRBuilder<> &builder, StringRef name, ArrayRef<Value *> arguments) {
  Type *wide =
      name.ends_with("l") ? Type::getX86_FP80Ty(builder.getContext()) : builder.getDoubleTy();
  Function *exact =
      declarePure(*builder.GetInsertBlock()->getModule(), name, wide, arguments.size());
  CallInst *call = builder.CreateCall(exact, map_to_vector(arguments, [&](Value *argument) {
                                        return builder.CreateFPExt(argument, wide);
                                      }));
  call->addFnAttr(Attribute::NoBuiltin);
  return builder.CreateFPTrunc(call, arguments.front()->getType());
}

/// A function that takes a vector of results and then the arguments, and asks libm for each lane
/// whose result is a NaN.
Function *recomputer(Module &module, StringRef name, Type *type, unsigned arguments) {
  Function *function =
      declarePure(module, "recompute." + name + "." + typeSuffix(type), type, arguments + 1);
  if (!function->isDeclaration())
    return function;
  function->setLinkage(Function::InternalLinkage);
  function->addFnAttr(Attribute::NoInline);
  function->addFnAttr(Attribute::Cold);
  auto newBlock = [&] { return BasicBlock::Create(module.getContext(), "", function); };
  BasicBlock *entry = newBlock(), *loop = newBlock(), *exit = newBlock();
  IRBuilder<> builder(entry);
  Argument *given = function->getArg(0);
  Value *wrong =
      builder.CreateBitCast(builder.CreateFCmpUNO(given, given), builder.getIntNTy(lanesOf(type)));
  builder.CreateBr(loop);

  builder.SetInsertPoint(loop);
  PHINode *pending = builder.CreatePHI(wrong->getType(), 2), *results = builder.CreatePHI(type, 2);
  Value *lane = builder.CreateBinaryIntrinsic(Intrinsic::cttz, pending, builder.getTrue());
  auto own = map_to_vector(drop_begin(function->args()),
                           [&](Argument &all) { return builder.CreateExtractElement(&all, lane); });
  Value *updated = builder.CreateInsertElement(results, callLibm(builder, name, own), lane);
  Value *left =
      builder.CreateAnd(pending, builder.CreateSub(pending, ConstantInt::get(wrong->getType(), 1)));
  builder.CreateCondBr(builder.CreateIsNotNull(left), loop, exit);
  pending->addIncoming(wrong, entry);
  pending->addIncoming(left, loop);
  results->addIncoming(given, entry);
  results->addIncoming(updated, loop);
  builder.SetInsertPoint(exit);
  builder.CreateRet(updated);
  return function;
}

} // namespace

Value *recomputeWithLibm(Instruction &at, Value *isWrong, Value *result, StringRef name,
                         ArrayRef<Value *> arguments) {
  IRBuilder<> builder(&at);
  Type *type = result->getType();
  // A lane that is switched off may hold poison.
  isWrong = builder.CreateFreeze(isWrong);
  BasicBlock *usual = at.getParent();
  Instruction *rare = SplitBlockAndInsertIfThen(
      type->isVectorTy() ? builder.CreateOrReduce(isWrong) : isWrong, at.getIterator(), false,
      MDBuilder(at.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(rare);
  Value *again = nullptr;
  if (type->isVectorTy()) {
    SmallVector<Value *> operands{
        builder.CreateSelect(isWrong, ConstantFP::getNaN(type), builder.CreateFreeze(result))};
    append_range(operands, arguments);
    again = builder.CreateCall(recomputer(*at.getModule(), name, type, arguments.size()), operands);
  } else {
    again = callLibm(builder, name, arguments);
  }
  builder.SetInsertPoint(&at);
  PHINode *mended = builder.CreatePHI(type, 2);
  mended->addIncoming(result, usual);
  mended->addIncoming(again, rare->getParent());
  return mended;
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
