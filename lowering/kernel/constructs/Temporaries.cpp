#include "lowering/kernel/constructs/Temporaries.h"

#include "lowering/kernel/constructs/RaceMarks.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace ompjit::lowering::constructs {
namespace {

constexpr uint64_t largestScalar = 16;

bool isAssignment(OpOperand &use) {
  auto store = dyn_cast<LLVM::StoreOp>(use.getOwner());
  return store && &use == &store.getAddrMutable() && !store.getVolatile_() &&
         store.getOrdering() == LLVM::AtomicOrdering::not_atomic;
}

bool onlyAssigns(OpOperand &use) {
  return isAssignment(use) ||
         (isa<LLVM::GEPOp>(use.getOwner()) && llvm::all_of(use.getOwner()->getUses(), onlyAssigns));
}

/// Whether only the loop reads `variable`, and it cannot hold a value from an earlier run of the
/// loop.
bool isTemporary(Value variable, omp::LoopNestOp nest, bool runsOnce) {
  Operation *first = nullptr;
  for (OpOperand &use : variable.getUses()) {
    Operation *user = use.getOwner();
    if (!nest->isAncestor(user)) {
      if (!onlyAssigns(use) || nest->getParentOfType<omp::ParallelOp>()->isAncestor(user))
        return false;
    } else if (!isAssignment(use) && !isa<LLVM::LoadOp>(user)) {
      return false;
    } else if (user->getBlock() == &nest.getRegion().front() &&
               (!first || user->isBeforeInBlock(first))) {
      first = user;
    }
  }
  return runsOnce || isa_and_present<LLVM::StoreOp>(first);
}

} // namespace

void privatiseTemporaries(State &state, Builder &builder, omp::LoopNestOp nest,
                          const IterationSpace &space) {
  auto parallel = nest->getParentOfType<omp::ParallelOp>();
  if (!space.wsloop || !parallel || !space.facts.anonymous)
    return;
  SetVector<Operation *> assigned;
  for (auto store : nest.getRegion().getOps<LLVM::StoreOp>())
    if (auto variable = store.getAddr().getDefiningOp<LLVM::AllocaOp>();
        variable && !parallel->isAncestor(variable))
      assigned.insert(variable);

  bool runsOnce = space.distribute && parallel->getParentRegion()->hasOneBlock();
  for (Operation *op : assigned) {
    auto variable = cast<LLVM::AllocaOp>(op);
    Type type = variable.getElemType();
    if (!matchPattern(variable.getArraySize(), m_One()) || state.sizeOf(type) > largestScalar ||
        !isTemporary(variable, nest, runsOnce))
      continue;
    markPrivatised(state, nest, variable);
    Value own = builder.allocate(type);
    own.getDefiningOp<LLVM::AllocaOp>().setAlignment(variable.getAlignment());
    builder.store(builder.load(type, variable), own);
    replaceAllUsesInRegionWith(variable, own, nest.getRegion());
  }
}

} // namespace ompjit::lowering::constructs
