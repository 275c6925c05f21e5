#include "lowering/host/Compile.h"

#include "lowering/support/Machine.h"
#include "ompjit/detail/Try.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/OpenMP/OpenMPToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"

using namespace mlir;

namespace ompjit::lowering {

std::unique_ptr<llvm::Module> translateHost(ModuleOp module, llvm::LLVMContext &context) {
  DialectRegistry registry;
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerOpenMPDialectTranslation(registry);
  module.getContext()->appendDialectRegistry(registry);

  // Offloading is lowered already; upstream would add entries for its own runtime.
  module->removeAttr("omp.requires");
  for (Operation &op : module.getOps())
    op.removeAttr("omp.declare_target");
  return translateModuleToLLVMIR(module, context, "host");
}

void optimiseHost(llvm::Module &module, llvm::TargetMachine &machine, int optLevel) {
  runPasses(module, machine, concat("default<O", optLevel, ">"));
}

} // namespace ompjit::lowering
