#include "lowering/host/Cancellation.h"

#include "lowering/host/Libomp.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;
using Kind = omp::ClauseCancellationConstructType;

namespace ompjit::lowering {
namespace {

constexpr StringLiteral resetsAttribute = "ompjit.resets";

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
  if (isa<omp::LoopNestOp>(exit->getParentOp()))
    builder.make<omp::YieldOp>();
  else
    builder.make<omp::TerminatorOp>();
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

} // namespace

Cancellation::Cancellation(ModuleOp module) {
  SetVector<Operation *> parallels, worksharing, tasks;
  module.walk([&](Operation *op) {
    if (!isa<omp::CancelOp, omp::CancellationPointOp>(op))
      return;
    Operation *construct = op->getParentOp();
    if (isa<omp::LoopNestOp, omp::SectionOp>(construct))
      worksharing.insert(construct->getParentOp());
    else
      (isa<omp::ParallelOp>(construct) ? parallels : tasks).insert(construct);
  });
  for (Operation *task : tasks)
    addExits(task->getRegion(0));
  for (Operation *construct : worksharing)
    leaveWorksharing(construct);
  for (Operation *parallel : parallels)
    leaveParallel(parallel);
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
    next->setAttr(resetsAttribute, builder.getUnitAttr());
    regions.try_emplace(next->getParentOp());
  }
}

void Cancellation::leaveParallel(Operation *parallel) {
  Region &region = parallel->getRegion(0);
  Builder builder(parallel->getLoc(), &region.front());
  Value met = regions[parallel] = newFlag(builder);
  for (Operation &op : region.getOps())
    if (auto single = dyn_cast<omp::SingleOp>(op); !single || single.getCopyprivateVars().empty())
      detachBarrier(&op);
  for (omp::BarrierOp barrier : llvm::to_vector(region.getOps<omp::BarrierOp>())) {
    builder.setInsertionPointAfter(barrier);
    leaveIf(builder, builder.load(builder.getI1Type(), met));
  }
  addExits(region);
  // A thread that leaves waits once, for the others' next barrier or their leaving.
  for (Operation *exit : exitsOf(region))
    Builder(exit).make<omp::BarrierOp>();
}

bool Cancellation::affects(Operation *op) const {
  auto parallel = isa<omp::ParallelOp>(op) ? op : op->getParentOfType<omp::ParallelOp>();
  return bool(regions.lookup(parallel));
}

void Cancellation::finish() {
  for (auto [construct, met] : regions)
    for (auto barrier : llvm::to_vector(construct->getRegion(0).getOps<omp::BarrierOp>())) {
      if (!met && !barrier->hasAttr(resetsAttribute))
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
