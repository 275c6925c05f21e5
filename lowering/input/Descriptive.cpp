#include "lowering/input/Descriptive.h"

#include "lowering/support/LoopNests.h"
#include "lowering/support/Privatise.h"

using namespace mlir;
using omp::ClauseBindKind;

namespace ompjit::lowering {
namespace {

ClauseBindKind bindingOf(omp::LoopOp loop) {
  if (loop.getBindKind())
    return *loop.getBindKind();
  if (isa<omp::TeamsOp>(loop->getParentOp()))
    return ClauseBindKind::Teams;
  return isa<omp::ParallelOp>(loop->getParentOp()) ? ClauseBindKind::Parallel
                                                   : ClauseBindKind::Thread;
}

template <typename Op>
Op replaceWrapper(Op wrapper, omp::LoopOp loop) {
  wrapper.getPrivateVarsMutable().assign(loop.getPrivateVars());
  wrapper.setPrivateSymsAttr(loop.getPrivateSymsAttr());
  if constexpr (std::is_same_v<Op, omp::WsloopOp>)
    wrapper.setOrder(omp::ClauseOrderKind::Concurrent);
  if constexpr (!std::is_same_v<Op, omp::DistributeOp>) {
    wrapper.getReductionVarsMutable().assign(loop.getReductionVars());
    wrapper.setReductionSymsAttr(loop.getReductionSymsAttr());
    wrapper.setReductionByrefAttr(loop.getReductionByrefAttr());
  }
  wrapper.getRegion().takeBody(loop.getRegion());
  loop.erase();
  return wrapper;
}

/// Threads combine into their team's copy, so a reduction of the loop must be one of the league
/// too.
void reduceOverTeams(omp::LoopOp loop) {
  auto teams = loop->getParentOfType<omp::TeamsOp>();
  if (!teams)
    return;
  for (auto [index, variable] : llvm::enumerate(loop.getReductionVarsMutable())) {
    if (teams.getRegion().isAncestor(variable.get().getParentRegion()))
      continue;
    SmallVector<Attribute> symbols;
    if (teams.getReductionSyms())
      llvm::append_range(symbols, *teams.getReductionSyms());
    SmallVector<bool> byReference(teams.getReductionByref().value_or(ArrayRef<bool>()));
    byReference.resize(symbols.size());
    symbols.push_back((*loop.getReductionSyms())[index]);
    byReference.push_back(loop.getReductionByref() && (*loop.getReductionByref())[index]);
    teams.setReductionSymsAttr(ArrayAttr::get(loop.getContext(), symbols));
    teams.setReductionByref(byReference);
    teams.getReductionVarsMutable().append(variable.get());
    variable.set(teams.getRegion().addArgument(variable.get().getType(), loop.getLoc()));
  }
}

/// Whether the body may want the team's threads for itself.
bool opensRegions(omp::LoopOp loop, bool callsMay) {
  return loop.getRegion()
      .walk([&](Operation *op) {
        auto inner = dyn_cast<omp::LoopOp>(op);
        bool opens = isa<omp::ParallelOp, omp::WsloopOp>(op) ||
                     (inner && bindingOf(inner) == ClauseBindKind::Parallel) ||
                     (callsMay && isa<LLVM::CallOp>(op));
        return opens ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

void shareAmongTeams(omp::LoopOp loop, bool callsMayOpenRegions) {
  reduceOverTeams(loop);
  Builder builder(loop);
  if (opensRegions(loop, callsMayOpenRegions)) {
    auto clauses = cast<omp::BlockArgOpenMPOpInterface>(*loop);
    for (auto [argument, variable] :
         llvm::zip(clauses.getReductionBlockArgs(), loop.getReductionVars()))
      argument.replaceAllUsesWith(variable);
    loop.getRegion().front().eraseArguments(clauses.getReductionBlockArgsStart(),
                                            clauses.numReductionBlockArgs());
    replaceWrapper(builder.make<omp::DistributeOp>(omp::DistributeOperands()), loop);
    return;
  }
  auto parallel = builder.make<omp::ParallelOp>(omp::ParallelOperands());
  enter(builder, parallel);
  auto distribute = builder.make<omp::DistributeOp>(omp::DistributeOperands());
  enter(builder, distribute);
  parallel.setComposite(true);
  distribute.setComposite(true);
  replaceWrapper(builder.make<omp::WsloopOp>(omp::WsloopOperands()), loop).setComposite(true);
}

bool hasFirstprivate(omp::LoopOp loop) {
  return loop.getPrivateSyms() && llvm::any_of(*loop.getPrivateSyms(), [&](Attribute name) {
           return SymbolTable::lookupNearestSymbolFrom<omp::PrivateClauseOp>(
                      loop, cast<SymbolRefAttr>(name))
                      .getDataSharingType() == omp::DataSharingClauseType::FirstPrivate;
         });
}

void rewrite(omp::LoopOp loop, bool callsMayOpenRegions) {
  Builder builder(loop);
  switch (bindingOf(loop)) {
  case ClauseBindKind::Teams:
    return shareAmongTeams(loop, callsMayOpenRegions);
  case ClauseBindKind::Parallel:
    replaceWrapper(builder.make<omp::WsloopOp>(omp::WsloopOperands()), loop);
    return;
  case ClauseBindKind::Thread:
    // `simd` takes no firstprivate variable.
    std::optional<PrivateCopies> copies;
    if (hasFirstprivate(loop))
      copies.emplace(builder, loop);
    builder.setInsertionPointAfter(
        replaceWrapper(builder.make<omp::SimdOp>(omp::SimdOperands()), loop));
    if (copies)
      copies->release(builder);
  }
}

void rewrite(omp::WorkshareOp workshare) {
  omp::SingleOperands clauses;
  clauses.nowait = workshare.getNowaitAttr();
  Builder(workshare).make<omp::SingleOp>(clauses).getRegion().takeBody(workshare.getRegion());
  workshare.erase();
}

} // namespace

void giveToOneTeam(omp::WorkdistributeOp work) {
  Builder builder(work);
  Value one = builder.i64(1);
  enter(builder, builder.make<omp::DistributeOp>(omp::DistributeOperands()));
  enterLoopNest(builder, one);
  builder.move(work.getRegion());
  work.erase();
}

void chooseWorkDivision(ModuleOp module) {
  SmallVector<Operation *> constructs;
  bool hasOrphans = false;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto loop = dyn_cast<omp::LoopOp>(op);
    if (loop || isa<omp::WorkshareOp, omp::WorkshareLoopWrapperOp, omp::WorkdistributeOp>(op))
      constructs.push_back(op);
    hasOrphans |= loop && bindingOf(loop) == ClauseBindKind::Parallel &&
                  !op->getParentOfType<omp::ParallelOp>();
  });
  for (Operation *op : constructs) {
    if (auto loop = dyn_cast<omp::LoopOp>(op))
      rewrite(loop, hasOrphans);
    else if (auto workshare = dyn_cast<omp::WorkshareOp>(op))
      rewrite(workshare);
    else if (auto work = dyn_cast<omp::WorkdistributeOp>(op))
      giveToOneTeam(work);
    else
      unwrap(op);
  }
}

} // namespace ompjit::lowering
