#include "lowering/input/Fortran.h"

#include "lowering/input/Conversions.h"
#include "lowering/input/IdleCalls.h"
#include "lowering/input/PrivateRecords.h"
#include "lowering/input/SectionReductions.h"
#include "lowering/input/SmallArrays.h"
#include "lowering/input/UsedModules.h"
#include "lowering/input/Workdistribute.h"

#include "flang/Optimizer/Passes/Pipelines.h"

#include <mutex>

using namespace mlir;

namespace ompjit::lowering {

LogicalResult convertFortran(ModuleOp module) {
  MLIRToLLVMPassPipelineConfig config(llvm::OptimizationLevel::O2);
  config.AliasAnalysis = true;
  // A type's table may be in another file. Flang's passes take this from a global option.
  static std::once_flag once;
  std::call_once(once, [] { skipExternalRttiDefinition.setInitialValue(true); });

  trimGlobals(module);
  releasePrivateComponents(module);
  spareUnreducedElements(module);
  dropIdleInitialisation(module);
  exposeSmallAssignments(module);
  exposePrivateCopies(module);
  if (failed(runPasses(module, [&](PassManager &passes) {
        fir::createHLFIRToFIRPassPipeline(passes, fir::EnableOpenMP::None, config.OptLevel);
        passes.addPass(flangomp::createLowerWorkshare());
      })))
    return failure();
  // Flang's own pass for this splits a target into several, and makes maps of its own.
  shareArrayAssignments(module);
  moveSmallArraysToStack(module);
  return runPasses(module, [&](PassManager &passes) {
    fir::createDefaultFIROptimizerPassPipeline(passes, config);
    fir::createDefaultFIRCodeGenPassPipeline(passes, config);
  });
}

} // namespace ompjit::lowering
