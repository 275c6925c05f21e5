#include "lowering/offload/Grid.h"

#include "lowering/ir/Markers.h"
#include "lowering/support/Layout.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// The only construct directly in `region`; null if there are none or several.
Operation *soleConstruct(Region &region) {
  Operation *found = nullptr;
  for (Operation &op : region.getOps()) {
    if (!isa<omp::OpenMPDialect>(op.getDialect()) || op.hasTrait<OpTrait::IsTerminator>())
      continue;
    if (found)
      return nullptr;
    found = &op;
  }
  return found;
}

/// The loop that `construct` shares out, looking through a parallel region.
omp::LoopNestOp sharedLoop(Operation *construct) {
  if (isa_and_nonnull<omp::ParallelOp>(construct))
    construct = soleConstruct(construct->getRegion(0));
  if (!isa_and_nonnull<omp::DistributeOp, omp::WsloopOp>(construct))
    return {};
  return dyn_cast<omp::LoopNestOp>(cast<omp::LoopWrapperInterface>(construct).getWrappedLoop());
}

void describeLoop(Entry &entry, omp::LoopNestOp loop) {
  std::vector<LoopBounds> nest;
  for (auto [lower, upper, step] :
       llvm::zip(loop.getLoopLowerBounds(), loop.getLoopUpperBounds(), loop.getLoopSteps())) {
    std::optional<Operand> from = entry.hoist(lower), to = entry.hoist(upper),
                           by = entry.hoist(step);
    if (!from || !to || !by)
      return;
    nest.push_back({*from, *to, *by, loop.getLoopInclusive()});
  }
  entry.site.site.grid.loop = std::move(nest);
  loop->setAttr(markers::countedByHost, UnitAttr::get(loop.getContext()));
}

std::optional<Operand> takeClause(Entry &entry, MutableOperandRange clause) {
  std::optional<Operand> operand = clause.empty() ? std::nullopt : entry.hoist(clause[0].get());
  if (operand)
    clause.clear();
  return operand;
}

void describeTeams(Entry &entry, omp::TeamsOp teams) {
  GridClauses &grid = entry.site.site.grid;
  grid.teamsIf = takeClause(entry, teams.getIfExprMutable());
  grid.numTeams = takeClause(entry, teams.getNumTeamsUpperMutable());
  if (grid.numTeams)
    teams.getNumTeamsLowerMutable().clear();
  if (std::optional<Operand> limit = takeClause(entry, teams.getThreadLimitMutable()))
    grid.threadLimits.push_back(*limit);
}

void describeThreads(Entry &entry, bool inCallees) {
  GridClauses &grid = entry.site.site.grid;
  SmallVector<omp::ParallelOp> regions;
  entry.block.getParent()->walk<WalkOrder::PreOrder>([&](omp::ParallelOp parallel) {
    regions.push_back(parallel);
    return WalkResult::skip();
  });
  grid.defaultThreads = inCallees || regions.empty();
  for (omp::ParallelOp parallel : regions) {
    Value clause = parallel.getNumThreads();
    if (std::optional<Operand> threads = clause ? entry.hoist(clause) : std::nullopt)
      grid.numThreads.push_back(*threads);
    else
      grid.defaultThreads = true;
  }
  if (regions.size() != 1 || inCallees)
    return;
  omp::ParallelOp only = regions[0];
  if (only.getIfExpr())
    grid.parallelIf = entry.hoist(only.getIfExpr());
  if ((!only.getIfExpr() || grid.parallelIf) && (!only.getNumThreads() || !grid.defaultThreads) &&
      (only.isComposite() || !only->getParentOfType<omp::TeamsOp>()))
    only->setAttr(markers::sizedByHost, UnitAttr::get(only.getContext()));
}

bool hasDistSchedule(Operation *code) {
  auto stop = [](omp::DistributeOp distribute) {
    return distribute.getDistScheduleStatic() ? WalkResult::interrupt() : WalkResult::advance();
  };
  return code->walk(stop).wasInterrupted();
}

} // namespace

KernelMode describeGrid(Entry &entry, const Closure &closure, const SymbolGraph &graph) {
  Region &body = *entry.block.getParent();
  auto league = body.getOps<omp::TeamsOp>();
  omp::TeamsOp teams = league.empty() ? nullptr : *league.begin();
  Region &team = teams ? teams.getRegion() : body;
  Operation *construct = soleConstruct(team);
  if (teams)
    describeTeams(entry, teams);
  if (omp::LoopNestOp loop = sharedLoop(construct);
      loop && (!teams || !isa<omp::ParallelOp>(construct) ||
               cast<omp::ParallelOp>(construct).isComposite()))
    describeLoop(entry, loop);

  bool inCallees = llvm::any_of(
      closure.symbols, [&](Operation *symbol) { return graph.behaviourOf(symbol).parallel; });
  describeThreads(entry, inCallees);
  GridClauses &grid = entry.site.site.grid;
  Value condition = cast<omp::TargetOp>(body.getParentOp()).getIfExpr();
  grid.onlyOnHost = condition && constantOf(condition) == 0;
  grid.distSchedule = hasDistSchedule(body.getParentOp()) ||
                      (teams && llvm::any_of(closure.symbols, hasDistSchedule));
  if (!teams)
    return closure.behaviour.parallel ? KernelMode::Parallel : KernelMode::Serial;
  auto parallel = dyn_cast_or_null<omp::ParallelOp>(construct);
  if (parallel && parallel.isComposite())
    return KernelMode::Spmd;
  return closure.behaviour.parallel ? KernelMode::Generic : KernelMode::Teams;
}

} // namespace ompjit::lowering
