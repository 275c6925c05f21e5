#include "lowering/input/Fortran.h"

#include "lowering/input/Conversions.h"
#include "lowering/input/IdleCalls.h"
#include "lowering/input/PrivateRecords.h"
#include "lowering/input/SectionReductions.h"
#include "lowering/input/SmallArrays.h"
#include "lowering/input/UsedModules.h"
#include "lowering/input/Workdistribute.h"
#include "lowering/input/arrays/Assignments.h"
#include "lowering/input/arrays/CopyIn.h"
#include "lowering/input/arrays/Descriptors.h"
#include "lowering/input/arrays/Elements.h"
#include "lowering/input/arrays/Intrinsics.h"
#include "lowering/input/arrays/Masked.h"
#include "lowering/input/arrays/Places.h"
#include "lowering/input/arrays/Records.h"
#include "lowering/input/arrays/RuntimeCalls.h"

#include "flang/Optimizer/Passes/Pipelines.h"

#include <mutex>

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Leaves array expressions as `hlfir.elemental`s where it can.
void simplifyIntrinsics(PassManager &passes) {
  passes.nestAny().addPass(hlfir::createExpressionSimplification());
  fir::addCanonicalizerPassWithoutRegionSimplification(passes);
  passes.nestAny().addPass(hlfir::createSimplifyHLFIRIntrinsics());
}

/// Products and shifts that are left become loops that fill memory.
void expandInMemory(PassManager &passes) {
  passes.nestAny().addPass(hlfir::createSimplifyHLFIRIntrinsics({.allowNewSideEffects = true}));
}

/// With the next, the rest of Flang's own pipeline. It has no further inlining of expressions,
/// which could move a read into loops whose dependences have been checked without it.
void giveExpressionsMemory(PassManager &passes) {
  fir::addCanonicalizerPassWithoutRegionSimplification(passes);
  passes.addPass(createCSEPass());
  OpPassManager &procedures = passes.nestAny();
  procedures.addPass(hlfir::createPropagateFortranVariableAttributes());
  procedures.addPass(hlfir::createOptimizedBufferization());
  procedures.addPass(hlfir::createInlineHLFIRAssign());
  passes.addPass(hlfir::createLowerHLFIROrderedAssignments());
  passes.addPass(hlfir::createLowerHLFIRIntrinsics());
  passes.addPass(hlfir::createBufferizeHLFIR({.optimizeEmptyElementals = true}));
}

void convertToFir(PassManager &passes) {
  passes.nestAny().addPass(hlfir::createInlineHLFIRAssign());
  passes.addPass(hlfir::createConvertHLFIRtoFIR());
  passes.addPass(flangomp::createLowerWorkshare());
}

LogicalResult lowerHlfir(ModuleOp module) {
  arrays::markHostEquivalences(module);
  arrays::storeDefaultValues(module);
  arrays::expandRuntimeCalls(module);
  arrays::expandIntrinsics(module);
  if (failed(runPasses(module, simplifyIntrinsics)))
    return failure();
  arrays::inlineElementals(module);
  arrays::lowerMaskedAssignments(module);
  if (failed(runPasses(module, expandInMemory)))
    return failure();
  arrays::lowerAssignments(module);
  arrays::lowerCopiesIn(module);
  if (failed(runPasses(module, giveExpressionsMemory)))
    return failure();
  arrays::copyRecords(module);
  return runPasses(module, convertToFir);
}

} // namespace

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
  exposePrivateCopies(module);
  if (failed(lowerHlfir(module)))
    return failure();
  // Flang's own pass for this splits a target into several, and makes maps of its own.
  shareArrayAssignments(module);
  moveSmallArraysToStack(module);
  arrays::markDescriptorsReadable(module);
  return runPasses(module, [&](PassManager &passes) {
    fir::createDefaultFIROptimizerPassPipeline(passes, config);
    fir::createDefaultFIRCodeGenPassPipeline(passes, config);
  });
}

} // namespace ompjit::lowering
