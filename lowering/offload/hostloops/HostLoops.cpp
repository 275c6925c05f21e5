#include "lowering/offload/hostloops/HostLoops.h"

#include "lowering/offload/HostCalls.h"
#include "lowering/offload/InKernels.h"
#include "lowering/offload/hostloops/Invariants.h"
#include "lowering/offload/hostloops/Steps.h"
#include "lowering/support/Compilation.h"
#include "lowering/support/Remarks.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// A kernel takes several times as long to compile as host code, which a small loop never repays.
constexpr int64_t fewestSteps = 1 << 14, fewestStepsIfRunOnce = 1 << 24;

bool runsTheSameInKernel(Operation *op) {
  if (auto wsloop = dyn_cast<omp::WsloopOp>(op))
    return !wsloop.getOrdered() && !wsloop.getReductionMod() && wsloop.getAllocateVars().empty() &&
           llvm::is_contained({omp::ClauseScheduleKind::Static, omp::ClauseScheduleKind::Auto},
                              wsloop.getScheduleKind().value_or(omp::ClauseScheduleKind::Auto));
  // A wider update would take another lock than the host's.
  if (auto update = dyn_cast<omp::AtomicUpdateOp>(op)) {
    Type type = update.getRegion().getArgument(0).getType();
    return type.isIntOrFloat() && type.getIntOrFloatBitWidth() <= 64;
  }
  if (auto function = dyn_cast<LLVM::LLVMFuncOp>(op))
    return !function.isExternal() || onlyComputes(function.getName());
  if (auto global = dyn_cast<LLVM::GlobalOp>(op))
    return !global.getThreadLocal_();
  if (auto reduction = dyn_cast<omp::DeclareReductionOp>(op))
    return !reduction.getAllocRegion().hasOneBlock() || reduction.getByrefElementType();
  if (auto simd = dyn_cast<omp::SimdOp>(op))
    return !simd.getReductionMod();
  return isa<LLVM::LLVMDialect>(op->getDialect())
             ? !isa<LLVM::InvokeOp, LLVM::InlineAsmOp>(op)
             : isa<omp::LoopNestOp, omp::BarrierOp, omp::SingleOp, omp::YieldOp, omp::TerminatorOp,
                   omp::PrivateClauseOp>(op);
}

/// Whether LLVM alone would do worse, as it does with anything but a straight, simple body.
bool gains(omp::WsloopOp wsloop) {
  auto nest = cast<omp::LoopNestOp>(wsloop.getWrappedLoop());
  return !nest.getRegion().hasOneBlock() || nest.getNumLoops() > 1 ||
         !wsloop.getReductionVars().empty() ||
         llvm::any_of(nest.getRegion().getOps(), [](Operation &op) {
           auto load = dyn_cast<LLVM::LoadOp>(op);
           return isCostly(op) || isa<omp::AtomicUpdateOp>(op) ||
                  (load && isa<LLVM::LLVMPointerType>(load.getType()));
         });
}

/// If not, it says why at each of the region's loops.
bool qualifies(omp::ParallelOp parallel, const Closure &closure) {
  auto refuse = [&](const Twine &reason, Operation *blame = nullptr) {
    for (auto wsloop : parallel.getRegion().getOps<omp::WsloopOp>())
      Remarks::missed(
          toSourceLocation(wsloop.getLoc()),
          "shared among libomp's threads as host code, where only LLVM's vectoriser gives lanes: " +
              reason,
          blame ? toSourceLocation(blame->getLoc()) : SourceLocation());
    return false;
  };
  if (parallel->getNumOperands() !=
          parallel.getPrivateVars().size() + parallel.getReductionVars().size() ||
      parallel.getProcBindKind() || parallel.getReductionMod())
    return refuse("its region has a clause such as 'if', 'num_threads' or 'proc_bind'", parallel);
  if (closure.behaviour.callsIndirectly)
    return refuse("its region calls a procedure through a pointer");

  Operation *obstacle = nullptr;
  auto passes = [&](Operation *op) {
    obstacle = op;
    return runsTheSameInKernel(op) ? WalkResult::advance() : WalkResult::interrupt();
  };
  if (parallel.getRegion().walk(passes).wasInterrupted() ||
      llvm::any_of(closure.symbols,
                   [&](Operation *symbol) { return symbol->walk(passes).wasInterrupted(); })) {
    auto symbol = dyn_cast<SymbolOpInterface>(obstacle);
    return refuse(symbol ? "its region uses '" + symbol.getName() + "'"
                         : "its region has an '" + obstacle->getName().getStringRef() +
                               "' that needs libomp",
                  obstacle);
  }
  return llvm::any_of(parallel.getRegion().getOps<omp::WsloopOp>(), gains) ||
         refuse("its body is so simple that this does as well");
}

bool runsOnce(omp::ParallelOp parallel) {
  Block *block = parallel->getBlock();
  StringRef function = cast<LLVM::LLVMFuncOp>(parallel->getParentOp()).getName();
  return (function == "main" || function == "_QQmain") && !block->isReachable(block) &&
         llvm::none_of(parallel.getRegion(), [](Block &own) { return own.isReachable(&own); });
}

void encloseInTarget(omp::ParallelOp parallel) {
  Builder builder(parallel);
  SetVector<Value> captured;
  captured.insert_range(parallel->getOperands());
  getUsedValuesDefinedAbove(parallel.getRegion(), captured);
  auto isConstant = [](Value value) {
    return isa_and_present<LLVM::ConstantOp, LLVM::ZeroOp, LLVM::UndefOp, LLVM::PoisonOp>(
        value.getDefiningOp());
  };

  omp::TargetOperands clauses;
  clauses.ifExpr = builder.i1(false);
  for (Value value : captured) {
    if (isConstant(value))
      continue;
    Value home = builder.allocate(value.getType());
    builder.store(value, home);
    clauses.mapVars.push_back(builder.make<omp::MapInfoOp>(
        builder.pointerType(), home, value.getType(), omp::ClauseMapFlags::implicit,
        omp::VariableCaptureKind::ByCopy, Value(), ValueRange(), nullptr, ValueRange(), nullptr,
        nullptr));
  }
  auto target = builder.make<omp::TargetOp>(clauses);
  builder.createBlock(&target.getRegion(), {}, ValueRange(clauses.mapVars).getTypes(),
                      SmallVector<Location>(clauses.mapVars.size(), parallel.getLoc()));
  parallel->moveBefore(builder.make<omp::TerminatorOp>());

  builder.setInsertionPoint(parallel);
  const BlockArgument *copy = target.getRegion().args_begin();
  for (Value value : captured)
    replaceAllUsesInRegionWith(value,
                               isConstant(value)
                                   ? builder.clone(*value.getDefiningOp())->getResult(0)
                                   : builder.load(value.getType(), *copy++),
                               target.getRegion());
}

} // namespace

void runHostLoopsAsKernels(ModuleOp module) {
  SmallVector<omp::ParallelOp> regions;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    llvm::append_range(regions, function.getBody().getOps<omp::ParallelOp>());
  if (regions.empty())
    return;

  // A kernel cannot launch another.
  SymbolGraph graph(module);
  DenseSet<Operation *> inKernels = reachedByKernels(module, graph);
  for (omp::ParallelOp parallel : regions) {
    Closure closure = graph.closureOf(parallel.getRegion(), parallel);
    if (inKernels.contains(parallel->getParentOp()) || !qualifies(parallel, closure))
      continue;
    int64_t fewest = runsOnce(parallel) ? fewestStepsIfRunOnce : fewestSteps;
    hoistInvariants(parallel, closure, graph.table);
    Builder builder(parallel);
    Value steps = estimateSteps(builder, parallel);
    builder.ifThen(
        builder.compare(LLVM::ICmpPredicate::uge, steps, builder.i64(fewest)),
        [&] { parallel->moveBefore(&*builder.getInsertionPoint()); },
        [&] { builder.clone(*parallel); });
    encloseInTarget(parallel);
  }
}

} // namespace ompjit::lowering
