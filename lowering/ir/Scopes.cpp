#include "lowering/ir/Scopes.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ompjit::lowering {

void mendScopes(Module &module) {
  LLVMContext &context = module.getContext();
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      DILocation *line = instruction.getDebugLoc();
      DISubprogram *owner = line ? line->getInlinedAtScope()->getSubprogram() : nullptr;
      if (!owner || owner == function.getSubprogram())
        continue;
      if (!function.getSubprogram())
        function.setSubprogram(MDNode::replaceWithDistinct(owner->clone()));
      instruction.setDebugLoc(
          DILocation::get(context, line->getLine(), line->getColumn(), line->getScope(),
                          DILocation::get(context, 0, 0, function.getSubprogram())));
    }
}

} // namespace ompjit::lowering
