#include "lowering/input/Fortran.h"

#include "flang/Optimizer/Passes/Pipelines.h"

using namespace mlir;

namespace ompjit::lowering {

LogicalResult convertFortran(ModuleOp module) {
  MLIRToLLVMPassPipelineConfig config(llvm::OptimizationLevel::O2);
  config.AliasAnalysis = true;
  config.EnableOpenMP = true;

  PassManager passes(module.getContext(), ModuleOp::getOperationName(),
                     OpPassManager::Nesting::Implicit);
  passes.enableVerifier(false);
  fir::createHLFIRToFIRPassPipeline(passes, fir::EnableOpenMP::Full, config.OptLevel);
  fir::createDefaultFIROptimizerPassPipeline(passes, config);
  fir::createDefaultFIRCodeGenPassPipeline(passes, config);
  return passes.run(module);
}

} // namespace ompjit::lowering
