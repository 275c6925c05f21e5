#include "lowering/ir/Signatures.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// What was known about the function's accesses may not hold for its new parameters.
AttributeList shifted(LLVMContext &context, AttributeList list, unsigned count, unsigned by) {
  SmallVector<AttributeSet> parameters(by);
  for (unsigned i = 0; i < count; ++i)
    parameters.push_back(list.getParamAttrs(i));
  return AttributeList::get(context, list.getFnAttrs().removeAttribute(context, Attribute::Memory),
                            list.getRetAttrs(), parameters);
}

} // namespace

Function *addParameters(Function &function, ArrayRef<Type *> before, ArrayRef<Type *> after) {
  SmallVector<Type *> types(before);
  append_range(types, function.getFunctionType()->params());
  append_range(types, after);
  Function *wider =
      Function::Create(FunctionType::get(function.getReturnType(), types, function.isVarArg()),
                       function.getLinkage(), "", function.getParent());
  wider->takeName(&function);
  wider->setAttributes(
      shifted(function.getContext(), function.getAttributes(), function.arg_size(), before.size()));
  wider->setSubprogram(function.getSubprogram());
  function.setSubprogram(nullptr);
  wider->splice(wider->end(), &function);
  for (Argument &argument : function.args())
    argument.replaceAllUsesWith(wider->getArg(before.size() + argument.getArgNo()));
  return wider;
}

CallInst *addArguments(CallInst &call, Function &callee, ArrayRef<Value *> before,
                       ArrayRef<Value *> after) {
  SmallVector<Value *> arguments(before);
  append_range(arguments, call.args());
  append_range(arguments, after);
  auto types = map_to_vector(arguments, [](Value *argument) { return argument->getType(); });
  FunctionType *type = callee.isVarArg() ? callee.getFunctionType()
                                         : FunctionType::get(call.getType(), types, false);
  CallInst *wider = IRBuilder<>(&call).CreateCall(type, &callee, arguments);
  wider->setAttributes(
      shifted(call.getContext(), call.getAttributes(), call.arg_size(), before.size()));
  call.replaceAllUsesWith(wider);
  call.eraseFromParent();
  return wider;
}

} // namespace ompjit::lowering
