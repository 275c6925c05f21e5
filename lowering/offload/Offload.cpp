#include "lowering/offload/Offload.h"

#include "abi/HostAbi.h"
#include "lowering/offload/Constructs.h"
#include "lowering/offload/Forward.h"
#include "lowering/offload/Globals.h"
#include "lowering/offload/HostCalls.h"
#include "lowering/offload/Maps.h"
#include "lowering/offload/Notes.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Erases the map ops and mappers, which nothing uses any more, and the code that only they needed.
LogicalResult removeMaps(ModuleOp module) {
  for (auto mapper : llvm::make_early_inc_range(module.getOps<omp::DeclareMapperOp>()))
    mapper.erase();
  SmallVector<Operation *> maps;
  SetVector<Region *> functions;
  module.walk([&](Operation *op) {
    if (isa<omp::MapInfoOp, omp::MapBoundsOp>(op))
      maps.push_back(op);
  });
  for (Operation *op : maps)
    op->dropAllReferences();
  for (Operation *op : maps) {
    if (!op->use_empty())
      return op->user_begin()->emitError("only a map clause may use the result of '")
             << op->getName() << "'";
    if (auto function = op->getParentOfType<LLVM::LLVMFuncOp>())
      functions.insert(&function.getBody());
    op->erase();
  }
  for (Region *body : functions)
    removeDeadCode(*body);
  return success();
}

} // namespace

LogicalResult prepareMaps(ModuleOp module) {
  completeDeepCopies(module);
  prepareFortranMaps(module);
  return prepareMemrefMaps(module);
}

LogicalResult lowerOffloading(ModuleOp module, Program &program) {
  Offloading offloading(module, program);
  findTypeTables(offloading);
  findChangedGlobals(offloading);
  if (failed(lowerMappers(offloading)))
    return failure();

  SmallVector<Operation *> constructs;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isOffloading(op))
      constructs.push_back(op);
    return isa<omp::TargetOp>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  for (Operation *op : constructs) {
    LogicalResult result = success();
    if (auto target = dyn_cast<omp::TargetOp>(op))
      result = lowerTarget(offloading, target);
    else if (auto data = dyn_cast<omp::TargetDataOp>(op))
      result = lowerTargetData(offloading, data);
    else
      result = lowerStandalone(offloading, op);
    if (failed(result))
      return failure();
  }

  // These change functions that kernels may call, so they follow the outlining.
  describeGlobals(offloading);
  if (failed(defineDeviceRoutines(offloading)))
    return failure();
  if (!program.sites.empty() || module.lookupSymbol(abi::routineSymbol))
    drainBeforeUnknownCalls(offloading);
  return removeMaps(module);
}

} // namespace ompjit::lowering
