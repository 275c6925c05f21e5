#include "lowering/input/Workdistribute.h"

#include "lowering/input/Descriptive.h"
#include "lowering/support/LoopNests.h"

#include "flang/Optimizer/Dialect/FIROps.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

bool isUnordered(Operation *op) {
  auto loop = dyn_cast<fir::DoLoopOp>(op);
  return loop && loop.getUnordered() && loop.getNumResults() == 0 &&
         loop.getNumReduceOperands() == 0;
}

/// Flang hoists an iteration's scalar temporaries out of the loop, where threads would share them.
bool canShare(Operation *op) {
  if (!isUnordered(op))
    return false;
  bool usesTemporary = false;
  visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
    Value value = use->get();
    while (auto declare = value.getDefiningOp<fir::DeclareOp>())
      value = declare.getMemref();
    auto alloca = value.getDefiningOp<fir::AllocaOp>();
    usesTemporary |= alloca && !alloca.getUniqName();
  });
  return !usesTemporary;
}

/// Whether every team may do `op` for itself, while others already assign to array elements.
bool isRepeatable(Operation &op) {
  auto load = dyn_cast<fir::LoadOp>(op);
  return isMemoryEffectFree(&op) || (load && (isa<BlockArgument>(load.getMemref()) ||
                                              load.getMemref().getDefiningOp<fir::DeclareOp>()));
}

void share(Builder &builder, fir::DoLoopOp outer, omp::ClauseBindKind binding) {
  SmallVector<fir::DoLoopOp> loops{outer};
  while (llvm::hasNItems(*loops.back().getBody(), 2)) {
    Operation *inner = &loops.back().getBody()->front();
    if (!isUnordered(inner) || !areValuesDefinedAbove(inner->getOperands(), outer.getRegion()))
      break;
    loops.push_back(cast<fir::DoLoopOp>(inner));
  }

  omp::LoopOperands clauses;
  clauses.bindKind = omp::ClauseBindKindAttr::get(builder.getContext(), binding);
  enter(builder, builder.make<omp::LoopOp>(clauses));
  omp::LoopNestOperands bounds;
  bounds.collapseNumLoops = builder.getI64IntegerAttr(loops.size());
  bounds.loopInclusive = builder.getUnitAttr();
  for (fir::DoLoopOp loop : loops) {
    bounds.loopLowerBounds.push_back(loop.getLowerBound());
    bounds.loopUpperBounds.push_back(loop.getUpperBound());
    bounds.loopSteps.push_back(loop.getStep());
  }
  Block *body = builder.createBlock(&builder.make<omp::LoopNestOp>(bounds).getRegion());
  for (fir::DoLoopOp loop : loops)
    loop.getInductionVar().replaceAllUsesWith(
        body->addArgument(builder.getIndexType(), loop.getLoc()));
  loops.back().getBody()->back().erase();
  body->getOperations().splice(body->end(), loops.back().getBody()->getOperations());
  builder.make<omp::YieldOp>();
  outer.erase();
}

void rewrite(omp::WorkdistributeOp work) {
  if (!work.getRegion().hasOneBlock())
    return;
  SmallVector<Operation *> statements;
  for (Operation &op : work.getRegion().front().without_terminator())
    if (!isRepeatable(op))
      statements.push_back(&op);

  if (statements.size() == 1 && canShare(statements[0])) {
    Builder(work).move(work.getRegion());
    work.erase();
    Builder builder(statements[0]);
    return share(builder, cast<fir::DoLoopOp>(statements[0]), omp::ClauseBindKind::Teams);
  }
  giveToOneTeam(work);
  for (Operation *statement : statements)
    if (canShare(statement)) {
      Builder builder(statement);
      enter(builder, builder.make<omp::ParallelOp>(omp::ParallelOperands()));
      share(builder, cast<fir::DoLoopOp>(statement), omp::ClauseBindKind::Parallel);
    }
}

} // namespace

void shareArrayAssignments(ModuleOp module) { module.walk(rewrite); }

} // namespace ompjit::lowering
