#include "lowering/kernel/Simplify.h"

#include "lowering/kernel/Allocas.h"
#include "lowering/support/Machine.h"

namespace ompjit::lowering {

void simplify(llvm::Module &module, llvm::TargetMachine &host) {
  hoistAllocas(module);
  runPasses(module, host,
            "globaldce,cgscc(inline,function(sroa<modify-cfg>,early-cse,simplifycfg,"
            "instcombine<no-verify-fixpoint>,simplifycfg),function-attrs),globaldce");
  // Inlining can make a size constant.
  hoistAllocas(module);
}

} // namespace ompjit::lowering
