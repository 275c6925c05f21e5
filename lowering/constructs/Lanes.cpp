#include "lowering/constructs/Lanes.h"

#include "lowering/cpu/Markers.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace ompjit::lowering::constructs {
namespace {

/// The constructs around `nest` whose private variables are the running thread's, innermost first.
SmallVector<Operation *> threadScopes(omp::LoopNestOp nest) {
  SmallVector<Operation *> scopes;
  for (Operation *op = nest->getParentOp(); !isa<LLVM::LLVMFuncOp>(op); op = op->getParentOp()) {
    scopes.push_back(op);
    if (isa<omp::ParallelOp, omp::TeamsOp>(op))
      break;
  }
  return scopes;
}

/// Whether a construct gives the thread memory that is not a plain variable on its stack.
bool hasIndirectPrivates(State &state, Operation *construct) {
  for (ReductionItem item : reductionsOf(construct))
    if (item.byReference || state.sizeOf(item.declaration.getType()) > cellSize)
      return true;
  auto symbols =
      dyn_cast_if_present<ArrayAttr>(construct->getInherentAttr("private_syms").value_or(nullptr));
  return symbols && llvm::any_of(symbols, [&](Attribute symbol) {
           return !SymbolTable::lookupNearestSymbolFrom<omp::PrivateClauseOp>(
                       construct, cast<SymbolRefAttr>(symbol))
                       .getDeallocRegion()
                       .empty();
         });
}

/// A program may ask for one thread just because its iterations depend on one another.
bool mayAskForOneThread(Operation *construct) {
  auto mayBeOne = [](Value count) {
    APInt value;
    return count && !(matchPattern(count, m_ConstantInt(&value)) && value.sgt(1));
  };
  if (auto parallel = dyn_cast<omp::ParallelOp>(construct))
    return parallel.getIfExpr() || mayBeOne(parallel.getNumThreads());
  if (auto teams = dyn_cast<omp::TeamsOp>(construct))
    return teams.getIfExpr() || mayBeOne(teams.getNumTeamsUpper());
  auto simd = dyn_cast<omp::SimdOp>(construct);
  return simd && (simd.getIfExpr() || simd.getSafelen());
}

bool isSelfContained(Region &region) {
  return region.getOps<LLVM::CallOp>().empty() && region.getOps<LLVM::AddressOfOp>().empty();
}

} // namespace

std::optional<unsigned> findIndependence(State &state, omp::LoopNestOp nest,
                                         const IterationSpace &space) {
  if (state.options.gpu || state.options.variant.inOrder || !state.anonymous || !space.isFree)
    return std::nullopt;
  bool isShared = space.distribute || space.wsloop;
  if (!isShared && !isa<omp::SimdOp>(nest->getParentOp()))
    return std::nullopt;
  SmallVector<Operation *> scopes = threadScopes(nest);
  // An orphaned loop's pointers may lead to its caller's private variables.
  if (isShared && !isa<omp::ParallelOp, omp::TeamsOp>(scopes.back()))
    return std::nullopt;
  for (Operation *scope : scopes)
    if (hasIndirectPrivates(state, scope) || mayAskForOneThread(scope))
      return std::nullopt;
  auto parallel = dyn_cast<omp::ParallelOp>(scopes.back());
  return parallel ? state.idOf(parallel) : 0;
}

SmallVector<ReductionItem> findAccumulators(omp::LoopNestOp nest) {
  SmallVector<ReductionItem> accumulators;
  for (Operation *scope : threadScopes(nest))
    for (ReductionItem item : reductionsOf(scope))
      if (llvm::any_of(item.copy.getUsers(),
                       [&](Operation *user) { return nest->isAncestor(user); }) &&
          isSelfContained(item.declaration.getReductionRegion()))
        accumulators.push_back(item);
  return accumulators;
}

void withLaneAccumulators(State &state, Builder &builder, ArrayRef<ReductionItem> accumulators,
                          function_ref<void()> loop) {
  SmallVector<unsigned> ids;
  for (ReductionItem item : accumulators) {
    Type type = item.declaration.getType();
    Value soFar = builder.load(type, item.copy);
    Value identity = builder.copy(item.declaration.getInitializerRegion(), soFar)[0];
    std::string start = (markers::reductionStart + Twine(ids.emplace_back(state.newId()))).str();
    builder.store(builder.call(start, {soFar, identity}, type), item.copy);
  }
  loop();
  for (auto [accumulator, id] : llvm::zip(accumulators, ids)) {
    ReductionItem item = accumulator;
    Type type = item.declaration.getType();
    auto combine = state.addFunction(builder.getLoc(), "ompjit.combine.", id, {type, type}, type);
    Builder inside(builder.getLoc(), &combine.front());
    inside.make<LLVM::ReturnOp>(
        inside.copy(item.declaration.getReductionRegion(), combine.getArguments()));

    Value last = builder.load(type, item.copy);
    std::string end = (markers::reductionEnd + Twine(id)).str();
    builder.store(builder.call(end, {last, builder.make<LLVM::AddressOfOp>(combine)}, type),
                  item.copy);
  }
}

} // namespace ompjit::lowering::constructs
