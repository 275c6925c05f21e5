#include "lowering/ir/Simplify.h"

#include "lowering/ir/Allocas.h"
#include "lowering/ir/Machine.h"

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
