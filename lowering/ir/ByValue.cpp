#include "lowering/ir/ByValue.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

void copyArgument(CallInst &call, unsigned index) {
  Type *type = call.getParamByValType(index);
  IRBuilder<> builder(&call.getFunction()->front().front());
  AllocaInst *copy = builder.CreateAlloca(type);
  copy->setAlignment(std::max(copy->getAlign(), call.getParamAlign(index).valueOrOne()));
  builder.SetInsertPoint(&call);
  builder.CreateMemCpy(copy, copy->getAlign(), call.getArgOperand(index), Align(1),
                       call.getDataLayout().getTypeAllocSize(type));
  call.setArgOperand(index, copy);
  call.removeParamAttr(index, Attribute::ByVal);
  // The callee now uses its caller's frame.
  call.setTailCall(false);
  call.removeFnAttr(Attribute::Memory);
}

} // namespace

void copyByValueInCallers(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction))
        for (unsigned index = 0; index < call->arg_size(); ++index)
          if (call->isByValArgument(index))
            copyArgument(*call, index);
  for (Function &function : module)
    for (Argument &parameter : function.args())
      if (parameter.hasByValAttr()) {
        parameter.removeAttr(Attribute::ByVal);
        function.removeFnAttr(Attribute::Memory);
      }
}

} // namespace ompjit::lowering
