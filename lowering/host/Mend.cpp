#include "lowering/host/Mend.h"

#include "lowering/host/Cancellation.h"
#include "lowering/host/Clauses.h"
#include "lowering/host/Loops.h"
#include "lowering/host/Tasks.h"
#include "lowering/host/Threadprivate.h"
#include "lowering/ir/Markers.h"
#include "lowering/support/LoopNests.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Outer constructs come first.
template <typename... Ops>
SmallVector<Operation *> collect(ModuleOp module) {
  SmallVector<Operation *> found;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<Ops...>(op))
      found.push_back(op);
  });
  return found;
}

/// A variable of a construct or a recipe ends with each run of it, so one slot serves them all. The
/// marks follow a recipe's allocas to wherever it is inlined.
void markTemporaries(ModuleOp module) {
  module.walk([](LLVM::AllocaOp alloca) {
    Operation *parent = alloca->getParentOp();
    if (isa<omp::PrivateClauseOp, omp::DeclareReductionOp>(parent) ||
        (isa<omp::OpenMPDialect>(parent->getDialect()) && alloca->getBlock()->isEntryBlock()))
      alloca->setAttr(markers::hoistLater, UnitAttr::get(alloca.getContext()));
  });
}

void hoistTemporaries(ModuleOp module) {
  for (Operation *op : collect<LLVM::AllocaOp>(module))
    if (op->removeAttr(markers::hoistLater) && op->getParentOfType<LLVM::LLVMFuncOp>())
      hoist(cast<LLVM::AllocaOp>(op));
}

/// libomp's parameters are 32 bits wide, and upstream passes these as they are.
void narrow(Operation *op, MutableOperandRange operands) {
  Builder builder(op);
  for (OpOperand &operand : operands)
    operand.set(builder.resize(operand.get(), builder.getI32Type()));
}

void mendRegion(Operation *construct, bool canReduceUpstream) {
  Region &region = construct->getRegion(0);
  Builder builder(construct->getLoc(), &region.front());
  ThreadData data(builder, construct, canReduceUpstream);
  for (Operation *exit : exitsOf(region)) {
    builder.setInsertionPoint(exit);
    data.finish(builder);
  }
}

void mendSections(omp::SectionsOp sections) {
  Block &body = sections.getRegion().front();
  for (auto section : body.getOps<omp::SectionOp>()) {
    Block &entry = section.getRegion().front();
    for (auto [inner, outer] : llvm::zip(entry.getArguments(), body.getArguments()))
      inner.replaceAllUsesWith(outer);
    entry.eraseArguments(0, entry.getNumArguments());
  }
  if (body.getNumArguments() == 0)
    return;
  detachBarrier(sections);
  bool wait = sections.getPrivateNeedsBarrier();
  Builder builder(sections);
  ThreadData data(builder, sections, /*canReduceUpstream=*/false);
  if (wait)
    builder.make<omp::BarrierOp>();
  builder.setInsertionPointAfter(sections);
  data.finish(builder);
}

/// Lanes run in order here anyway, so `ordered simd` only matters if it orders threads too.
void mendOrdered(omp::OrderedRegionOp ordered) {
  auto loop = ordered->getParentOfType<omp::WsloopOp>();
  if (loop && loop.getOrdered())
    return ordered.setParLevelSimd(false);
  if (!ordered.getParLevelSimd())
    return;
  Builder(ordered).move(ordered.getRegion());
  ordered.erase();
}

} // namespace

void serialiseScans(ModuleOp module) {
  SmallVector<Operation *> scans = collect<omp::ScanOp>(module);
  if (scans.empty())
    return;
  markTemporaries(module);
  for (Operation *scan : scans)
    mendLoop(cast<omp::LoopNestOp>(scan->getParentOp()), /*canReduceUpstream=*/false);
  hoistTemporaries(module);
}

void mendHostConstructs(ModuleOp module) {
  makeThreadLocal(module);
  if (collect<omp::ParallelOp, omp::TeamsOp, omp::LoopNestOp, omp::SectionsOp, omp::SingleOp,
              omp::TaskOp, omp::TaskgroupOp, omp::TaskwaitOp, omp::MaskedOp, omp::OrderedRegionOp>(
          module)
          .empty())
    return;
  markTemporaries(module);
  for (Operation *op : collect<omp::OrderedRegionOp>(module))
    mendOrdered(cast<omp::OrderedRegionOp>(op));
  for (Operation *op : collect<omp::TaskloopOp>(module))
    splitIntoTasks(cast<omp::TaskloopOp>(op));

  // Cancellation becomes ordinary exits, so that each clause can clean up at every exit.
  Cancellation cancellation(module);
  for (Operation *op : collect<omp::ParallelOp, omp::TeamsOp, omp::SingleOp, omp::TaskgroupOp,
                               omp::SectionsOp, omp::MaskedOp, omp::LoopNestOp>(module))
    llvm::TypeSwitch<Operation *>(op)
        .Case([&](omp::LoopNestOp nest) { mendLoop(nest, !cancellation.affects(nest)); })
        .Case([&](omp::SectionsOp sections) { mendSections(sections); })
        .Case([&](omp::MaskedOp masked) { narrow(op, masked.getFilteredThreadIdMutable()); })
        .Case([&](omp::TeamsOp teams) {
          narrow(op, teams.getNumTeamsLowerMutable());
          narrow(op, teams.getNumTeamsUpperMutable());
          narrow(op, teams.getThreadLimitMutable());
          mendRegion(op, /*canReduceUpstream=*/false);
        })
        .Default([&](Operation *) { mendRegion(op, !cancellation.affects(op)); });
  cancellation.finish();
  for (Operation *op : collect<omp::BarrierOp>(module))
    if (isa<omp::ParallelOp>(op->getParentOp()) && isa<omp::TerminatorOp>(op->getNextNode()))
      op->erase();

  // Last, and inner ones first, since a task's region leaves for a function of its own.
  TaskLowering tasks(module);
  for (Operation *op : collect<omp::TaskwaitOp>(module))
    tasks.lower(cast<omp::TaskwaitOp>(op));
  SmallVector<Operation *> allTasks = collect<omp::TaskOp>(module);
  for (Operation *op : llvm::reverse(allTasks))
    tasks.lower(cast<omp::TaskOp>(op));
  hoistTemporaries(module);
}

} // namespace ompjit::lowering
