#include "lowering/ir/Callers.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ompjit::lowering {

SetVector<Function *> findFunctionsReaching(Module &module,
                                            function_ref<bool(const Instruction &)> isWanted) {
  SetVector<Function *> found;
  for (Function &function : module)
    if (any_of(instructions(function), isWanted))
      found.insert(&function);
  for (size_t next = 0; next < found.size(); ++next)
    for (User *user : found[next]->users())
      if (auto *call = dyn_cast<CallBase>(user))
        found.insert(call->getFunction());
  return found;
}

Function *calleeOf(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call ? call->getCalledFunction() : nullptr;
}

} // namespace ompjit::lowering
