#include "lowering/input/Fortran.h"

#include "lowering/input/PrivateRecords.h"
#include "lowering/input/SmallArrays.h"
#include "lowering/input/Workdistribute.h"

#include "flang/Optimizer/Passes/Pipelines.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

LogicalResult run(ModuleOp module, function_ref<void(PassManager &)> addPasses) {
  PassManager passes(module.getContext(), ModuleOp::getOperationName(),
                     OpPassManager::Nesting::Implicit);
  passes.enableVerifier(false);
  addPasses(passes);
  return passes.run(module);
}

} // namespace

LogicalResult convertFortran(ModuleOp module) {
  MLIRToLLVMPassPipelineConfig config(llvm::OptimizationLevel::O2);
  config.AliasAnalysis = true;

  releasePrivateComponents(module);
  exposeSmallAssignments(module);
  if (failed(run(module, [&](PassManager &passes) {
        fir::createHLFIRToFIRPassPipeline(passes, fir::EnableOpenMP::None, config.OptLevel);
        passes.addPass(flangomp::createLowerWorkshare());
      })))
    return failure();
  // Flang's own pass for this splits a target into several, and makes maps of its own.
  shareArrayAssignments(module);
  moveSmallArraysToStack(module);
  return run(module, [&](PassManager &passes) {
    fir::createDefaultFIROptimizerPassPipeline(passes, config);
    fir::createDefaultFIRCodeGenPassPipeline(passes, config);
  });
}

} // namespace ompjit::lowering
