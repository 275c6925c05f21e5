#include "lowering/host/KernelRoutines.h"

#include "abi/LibraryFunctions.h"
#include "lowering/devicelib/Context.h"
#include "lowering/ir/Link.h"
#include "lowering/kernel/Context.h"
#include "lowering/kernel/Library.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

SmallVector<CallInst *> findCallsInRegions(Module &module) {
  SetVector<Function *> reached;
  if (Function *fork = module.getFunction("__kmpc_fork_call"))
    for (User *user : fork->users())
      for (Value *operand : user->operand_values())
        if (auto *region = dyn_cast<Function>(operand))
          reached.insert(region);

  SmallVector<CallInst *> calls;
  for (size_t next = 0; next < reached.size(); ++next)
    for (Instruction &instruction : instructions(*reached[next])) {
      auto *call = dyn_cast<CallInst>(&instruction);
      Function *callee = call ? call->getCalledFunction() : nullptr;
      if (callee && !callee->isDeclaration())
        reached.insert(callee);
      else if (callee &&
               abi::findLibraryFunction(callee->getName()).has(abi::LibraryFunction::Inlined))
        calls.push_back(call);
    }
  return calls;
}

} // namespace

void useKernelRoutines(Module &module) {
  SmallVector<CallInst *> calls = findCallsInRegions(module);
  if (calls.empty())
    return;
  std::unique_ptr<Module> library =
      openDeviceLibrary(module.getContext(), /*withGpuRoutines=*/false);
  // These routines never look at it.
  Type *bytes = ArrayType::get(Type::getInt8Ty(module.getContext()), sizeof(device::Context));
  auto *context =
      new GlobalVariable(module, bytes, /*isConstant=*/true, GlobalValue::PrivateLinkage,
                         Constant::getNullValue(bytes), "context");
  context->setAlignment(Align(alignof(device::Context)));
  context->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  for (CallInst *call : calls)
    if (Function *routine =
            findRoutine(*library, call->getCalledFunction()->getName(), /*gpu=*/false))
      redirectToRoutine(*call, *routine, context);
  linkWhatIsNeeded(module, std::move(library));
}

} // namespace ompjit::lowering
