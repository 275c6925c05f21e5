#include "lowering/host/Cancellation.h"

#include "lowering/host/EarlyExits.h"
#include "lowering/host/Libomp.h"
#include "lowering/ir/Markers.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;
using Kind = omp::ClauseCancellationConstructType;

namespace ompjit::lowering {
namespace {

Value codeOf(Builder &builder, Kind kind) {
  constexpr Kind inOrder[] = {Kind::Parallel, Kind::Loop, Kind::Sections, Kind::Taskgroup};
  return builder.i32(llvm::find(inOrder, kind) - inOrder + 1);
}

Value isNonzero(Builder &builder, Value value) {
  return builder.compare(LLVM::ICmpPredicate::ne, value, builder.i32(0));
}

/// `__kmpc_cancellationpoint` would abort on a request of another kind.
Value isRequested(Builder &builder, Kind kind) {
  return isNonzero(builder, builder.call("kmp_get_cancellation_status", codeOf(builder, kind),
                                         builder.getI32Type()));
}

void leaveIf(Builder &builder, Value condition) {
  Block *rest = builder.split(), *head = builder.getInsertionBlock();
  Block *exit = builder.createBlock(rest);
  if (auto function = dyn_cast<LLVM::LLVMFuncOp>(exit->getParentOp())) {
    SmallVector<Value> results;
    for (Type type : function.getResultTypes())
      results.push_back(builder.make<LLVM::ZeroOp>(type));
    builder.make<LLVM::ReturnOp>(results);
  } else if (isa<omp::LoopNestOp>(exit->getParentOp())) {
    builder.make<omp::YieldOp>();
  } else {
    builder.make<omp::TerminatorOp>();
  }
  builder.setInsertionPointToEnd(head);
  builder.make<LLVM::CondBrOp>(condition, exit, rest);
  builder.setInsertionPointToStart(rest);
}

/// Replaces each cancellation of `region` by a way out. One that is taken sets `flag`, if given.
void addExits(Region &region, Value flag = {}) {
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(region.getOps()))) {
    auto cancel = dyn_cast<omp::CancelOp>(op);
    auto point = dyn_cast<omp::CancellationPointOp>(op);
    if (!cancel && !point)
      continue;
    Builder builder(op);
    Kind kind = cancel ? cancel.getCancelDirective() : point.getCancelDirective();
    if (cancel)
      builder.ifThen(cancel.getIfExpr() ? cancel.getIfExpr() : builder.i1(true), [&] {
        callLibomp(builder, "__kmpc_cancel", codeOf(builder, kind), builder.getI32Type());
      });
    Value requested = isRequested(builder, kind);
    if (flag)
      builder.store(requested, flag);
    leaveIf(builder, requested);
    op->erase();
  }
}

Value newFlag(Builder &builder) {
  Value flag = builder.allocate(builder.getI1Type());
  builder.store(builder.i1(false), flag);
  return flag;
}

/// Waits for the team, and clears any request.
void resetRequest(Builder &builder) {
  callLibomp(builder, "__kmpc_cancel_barrier", {}, builder.getI32Type());
  // libomp reads the request after its barrier. A slow thread that saw the next one would hang.
  builder.make<omp::BarrierOp>();
}

/// libomp waits for every thread in `copyprivate`, and reuses the state of a dealt-out loop only
/// once all have left it.
bool needsWholeTeam(Operation &op) {
  if (auto loop = dyn_cast<omp::WsloopOp>(op))
    return loop.getOrdered() || loop.getScheduleKind().value_or(omp::ClauseScheduleKind::Static) !=
                                    omp::ClauseScheduleKind::Static;
  auto single = dyn_cast<omp::SingleOp>(op);
  return single && !single.getCopyprivateVars().empty();
}

/// The constructs that hold a cancellation or a cancellation point.
struct Cancelled {
  explicit Cancelled(ModuleOp module) {
    module.walk([&](Operation *op) {
      if (!isa<omp::CancelOp, omp::CancellationPointOp>(op))
        return;
      Operation *construct = op->getParentOp();
      if (isa<omp::LoopNestOp, omp::SectionOp>(construct))
        worksharing.insert(construct->getParentOp());
      else
        (isa<omp::ParallelOp>(construct) ? parallels : tasks).insert(construct);
    });
  }

  SetVector<Operation *> parallels, worksharing, tasks;
};

} // namespace

Cancellation::Cancellation(ModuleOp module) {
  FunctionCopies copies;
  if (!Cancelled(module).parallels.empty())
    copies = copyWaitingFunctions(module);

  Cancelled cancelled(module);
  for (Operation *task : cancelled.tasks)
    addExits(task->getRegion(0));
  for (Operation *construct : cancelled.worksharing)
    leaveWorksharing(construct);
  for (LLVM::LLVMFuncOp copy : llvm::make_second_range(copies)) {
    auto ownExits = llvm::to_vector(copy.getOps<LLVM::ReturnOp>());
    leaveAtBarriers(copy, copy.getArguments().back(), copies);
    SmallVector<Operation *> earlyExits;
    for (auto exit : copy.getOps<LLVM::ReturnOp>())
      if (!llvm::is_contained(ownExits, exit))
        earlyExits.push_back(exit);
    releaseLocals(copy, earlyExits);
  }
  for (Operation *parallel : cancelled.parallels)
    leaveParallel(parallel, copies);
}

void Cancellation::leaveWorksharing(Operation *construct) {
  Operation *outermost = construct;
  while (isa<omp::LoopWrapperInterface>(outermost->getParentOp()))
    outermost = outermost->getParentOp();
  Builder builder(outermost);
  Value cancelled = newFlag(builder);
  for (Operation &part : construct->getRegion(0).getOps()) {
    if (part.getNumRegions() == 0)
      continue;
    addExits(part.getRegion(0), cancelled);
    builder.setInsertionPointToStart(&part.getRegion(0).front());
    leaveIf(builder, builder.load(builder.getI1Type(), cancelled));
  }
  detachBarrier(construct);
  if (Operation *next = outermost->getNextNode(); isa<omp::BarrierOp>(next)) {
    next->setAttr(markers::resetsCancellation, builder.getUnitAttr());
    regions.try_emplace(next->getParentOp());
  }
}

void Cancellation::leaveAtBarriers(Operation *owner, Value met, const FunctionCopies &copies) {
  Region &region = owner->getRegion(0);
  regions[owner] = met;
  for (Operation &op : region.getOps()) {
    if (needsWholeTeam(op))
      Builder(&op).make<omp::BarrierOp>();
    if (auto single = dyn_cast<omp::SingleOp>(op); !single || single.getCopyprivateVars().empty())
      detachBarrier(&op);
  }
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(region.getOps()))) {
    auto call = dyn_cast<LLVM::CallOp>(op);
    LLVM::LLVMFuncOp copy = call ? copies.lookup(call.getCallee().value_or("")) : nullptr;
    if (copy)
      redirect(call, copy, met);
    else if (!isa<omp::BarrierOp>(op))
      continue;
    Builder builder(op);
    builder.setInsertionPointAfter(op);
    leaveIf(builder, builder.load(builder.getI1Type(), met));
  }
}

void Cancellation::leaveParallel(Operation *parallel, const FunctionCopies &copies) {
  Region &region = parallel->getRegion(0);
  Builder builder(parallel->getLoc(), &region.front());
  leaveAtBarriers(parallel, newFlag(builder), copies);
  addExits(region);
  // A thread that leaves waits once, for the others' next barrier or their leaving.
  for (Operation *exit : exitsOf(region))
    Builder(exit).make<omp::BarrierOp>();
}

bool Cancellation::affects(Operation *op) const {
  while (op && !isa<omp::ParallelOp, LLVM::LLVMFuncOp>(op))
    op = op->getParentOp();
  return bool(regions.lookup(op));
}

void Cancellation::finish() {
  for (auto [construct, met] : regions)
    for (auto barrier : llvm::to_vector(construct->getRegion(0).getOps<omp::BarrierOp>())) {
      if (!met && !barrier->hasAttr(markers::resetsCancellation))
        continue;
      Builder builder(barrier);
      if (!met)
        resetRequest(builder);
      else
        builder.ifThen(builder.load(builder.getI1Type(), met), nullptr, [&] {
          // Between two barriers no request can be made, so all threads see the same.
          builder.make<omp::BarrierOp>();
          builder.store(isRequested(builder, Kind::Parallel), met);
          resetRequest(builder);
        });
      barrier.erase();
    }
}

} // namespace ompjit::lowering
