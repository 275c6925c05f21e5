#include "lowering/kernel/constructs/Constructs.h"

#include "lowering/support/Unsupported.h"

#include "abi/KernelAbi.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

bool hasDynamicAlloca(Region &region) {
  return llvm::any_of(region.getOps<LLVM::AllocaOp>(), [](LLVM::AllocaOp alloca) {
    return !matchPattern(alloca.getArraySize(), m_Constant());
  });
}

/// What is wrong with `op`, or nothing.
std::string findObstacle(Operation *op) {
  if (auto modifier = dyn_cast_if_present<omp::ReductionModifierAttr>(
          op->getInherentAttr("reduction_mod").value_or(nullptr));
      modifier && modifier.getValue() == omp::ReductionModifier::inscan)
    return "an 'inscan' reduction";
  return llvm::TypeSwitch<Operation *, std::string>(op)
      .Case([](omp::TaskOp task) { return task.getEventHandle() ? "'detach'" : ""; })
      .Case([](omp::WsloopOp wsloop) {
        // A kernel's own `runtime` schedule is `auto`, and nothing passes another one to it.
        auto module = wsloop->getParentOfType<ModuleOp>();
        bool isSet =
            wsloop.getScheduleKind() == omp::ClauseScheduleKind::Runtime &&
            (module.lookupSymbol("omp_set_schedule") || module.lookupSymbol("omp_set_schedule_"));
        return isSet ? "'schedule(runtime)' after 'omp_set_schedule'" : "";
      })
      .Case([](omp::TeamsOp teams) {
        bool nested =
            teams->getParentOfType<omp::TeamsOp>() || teams->getParentOfType<omp::ParallelOp>();
        return nested ? "'omp.teams' inside another region" : "";
      })
      .Case([](omp::DeclareReductionOp reduction) {
        bool dynamic = hasDynamicAlloca(reduction.getAllocRegion()) ||
                       hasDynamicAlloca(reduction.getInitializerRegion());
        return dynamic ? "a reduction variable on the stack whose size is not constant" : "";
      })
      .Case<omp::ParallelOp, omp::DistributeOp, omp::SimdOp, omp::TaskloopOp, omp::LoopNestOp,
            omp::SingleOp, omp::SectionsOp, omp::SectionOp, omp::MaskedOp, omp::MasterOp,
            omp::CriticalOp, omp::CriticalDeclareOp, omp::BarrierOp, omp::FlushOp, omp::OrderedOp,
            omp::OrderedRegionOp, omp::AtomicReadOp, omp::AtomicWriteOp, omp::AtomicUpdateOp,
            omp::AtomicCaptureOp, omp::TaskgroupOp, omp::TaskwaitOp, omp::TaskyieldOp,
            omp::PrivateClauseOp, omp::TerminatorOp, omp::YieldOp>([](Operation *) { return ""; })
      .Default([](Operation *other) { return "'" + other->getName().getStringRef().str() + "'"; });
}

} // namespace

LogicalResult checkKernel(ModuleOp module) {
  // Atomics and reductions each take a lock of their own.
  constexpr size_t maxCriticalNames = std::extent_v<decltype(abi::DeviceState::locks)> - 2;
  llvm::StringSet<> criticalNames;
  WalkResult result = module.walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
    if (!isa_and_present<omp::OpenMPDialect>(op->getDialect()))
      return success();
    std::string obstacle = findObstacle(op);
    if (auto critical = dyn_cast<omp::CriticalOp>(op))
      criticalNames.insert(critical.getName().value_or(""));
    if (criticalNames.size() > maxCriticalNames)
      obstacle = "a critical name past the first " + std::to_string(maxCriticalNames);
    if (obstacle.empty())
      return success();
    return emitUnsupported(op->getLoc()) << obstacle << " is not supported in a target region";
  });
  return failure(result.wasInterrupted());
}

} // namespace ompjit::lowering
