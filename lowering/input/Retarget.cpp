#include "lowering/input/Retarget.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Import.h"

using namespace mlir;

namespace ompjit::lowering {

LogicalResult retarget(ModuleOp module, const llvm::TargetMachine &machine) {
  for (StringRef name : {"omp.is_gpu", "omp.is_target_device", "omp.flags", "omp.host_ir_filepath",
                         "omp.target_triples", "fir.target_cpu", "fir.tune_cpu",
                         "fir.target_features", "llvm.target", "dlti.target_system_spec"})
    module->removeAttr(name);

  MLIRContext *context = module.getContext();
  llvm::DataLayout layout = machine.createDataLayout();
  module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  StringAttr::get(context, machine.getTargetTriple().str()));
  module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  StringAttr::get(context, layout.getStringRepresentation()));
  module->setAttr(DLTIDialect::kDataLayoutAttrName, translateDataLayout(layout, context));

  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    function.removeTargetCpuAttr();
    function.removeTuneCpuAttr();
    function.removeTargetFeaturesAttr();
  }
  return success();
}

} // namespace ompjit::lowering
