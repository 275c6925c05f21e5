#include "lowering/kernel/constructs/RaceMarks.h"

#include "abi/SimAbi.h"
#include "lowering/ir/Markers.h"
#include "lowering/kernel/SourceMarks.h"

#include "mlir/IR/Dominance.h"

using namespace mlir;
using ompjit::abi::sim::LoopPoint;

namespace ompjit::lowering::constructs {
namespace {

bool floats(const IterationSpace &space) {
  // Two `distribute` loops with the same static schedule may count on it.
  return space.facts.anyOrder && space.facts.anySchedule &&
         (space.wsloop || !omp::DistributeOp(space.distribute).getDistScheduleStatic());
}

void mark(Builder &builder, LoopPoint point) {
  builder.call(markers::loopPoint, {builder.i64(int64_t(point)), query(builder, "ompjit_threads")});
}

bool isOutsideTeams(omp::LoopNestOp nest, LLVM::AllocaOp variable) {
  auto teams = nest->getParentOfType<omp::TeamsOp>();
  return teams && !teams->isAncestor(variable);
}

} // namespace

void markIteration(State &state, Builder &builder, const IterationSpace &space) {
  if (state.options.checked && space.wsloop)
    mark(builder, floats(space) ? LoopPoint::FloatingIteration : LoopPoint::Iteration);
  else if (state.options.checked && space.distribute && floats(space))
    mark(builder, LoopPoint::FloatingTeamIteration);
}

void markLoopEnd(State &state, Builder &builder, const IterationSpace &space) {
  if (state.options.checked && space.wsloop)
    mark(builder, LoopPoint::End);
  else if (state.options.checked && space.distribute && floats(space))
    mark(builder, LoopPoint::TeamEnd);
}

void markPrivatised(State &state, omp::LoopNestOp nest, LLVM::AllocaOp variable) {
  StringRef name = sourceNameOf(variable);
  if (!state.options.checked || name.empty())
    return;
  SmallVector<Operation *> loads, stores;
  for (Operation *user : variable->getUsers()) {
    if (auto store = dyn_cast<LLVM::StoreOp>(user);
        store && nest->isAncestor(user) && store.getAddr() == variable)
      stores.push_back(user);
    else if (isa<LLVM::LoadOp>(user) && nest->isAncestor(user))
      loads.push_back(user);
  }

  DominanceInfo dominance;
  bool accumulates = llvm::any_of(loads, [&](Operation *load) {
    return llvm::none_of(stores,
                         [&](Operation *store) { return dominance.dominates(store, load); }) &&
           llvm::any_of(stores, [&](Operation *store) { return dominance.dominates(load, store); });
  });
  uint64_t flags = (isOutsideTeams(nest, variable) ? abi::sim::SharedByTeams : uint64_t(0)) |
                   (accumulates ? abi::sim::Accumulated : uint64_t(0));
  for (Operation *store : stores) {
    Builder builder(store);
    builder.call((markers::privatisedPrefix + name).str(), builder.i64(int64_t(flags)));
  }
}

void markTeamScalars(State &state, omp::LoopNestOp nest, const IterationSpace &space) {
  if (!state.options.checked || !space.distribute || space.wsloop)
    return;
  SetVector<Operation *> assigned;
  for (auto store : nest.getRegion().getOps<LLVM::StoreOp>())
    if (auto variable = store.getAddr().getDefiningOp<LLVM::AllocaOp>();
        variable && isOutsideTeams(nest, variable))
      assigned.insert(variable);
  for (Operation *variable : assigned)
    markPrivatised(state, nest, cast<LLVM::AllocaOp>(variable));
}

} // namespace ompjit::lowering::constructs
