#include "lowering/kernel/constructs/Accumulators.h"

#include "lowering/ir/Markers.h"
#include "lowering/kernel/constructs/Elementwise.h"
#include "lowering/support/SerialLoops.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace ompjit::lowering::constructs {
namespace {

/// The constructs around `nest` whose reductions its facts speak of, innermost first: those whose
/// copies are the running thread's, or just the `simd`.
SmallVector<Operation *> threadScopes(omp::LoopNestOp nest, const LoopFacts &facts) {
  SmallVector<Operation *> scopes;
  for (Operation *op = nest->getParentOp(); !isa<LLVM::LLVMFuncOp>(op); op = op->getParentOp()) {
    scopes.push_back(op);
    if (!(facts.anyOrder || facts.associativeReductions) || isa<omp::ParallelOp, omp::TeamsOp>(op))
      break;
  }
  return scopes;
}

/// Whether the accumulators of an array reduction would fit well in the first-level cache.
bool isSmall(ReductionItem item) {
  constexpr uint64_t mostBits = 4096;
  std::optional<Elementwise> array = Elementwise::match(item);
  return array && array->count <= mostBits / array->type.getIntOrFloatBitWidth();
}

/// Whether constants in the source show that it would not fill the accumulators twice.
bool isShort(const CFGLoop &loop) {
  constexpr uint64_t fewestTrips = 64;
  std::optional<SerialBounds> bounds = SerialBounds::match(loop);
  APInt first, limit;
  return bounds && matchPattern(bounds->first, m_ConstantInt(&first)) &&
         matchPattern(bounds->limit, m_ConstantInt(&limit)) &&
         (first.sextOrTrunc(64) - limit.sextOrTrunc(64)).abs().ult(fewestTrips);
}

bool isSelfContained(Region &region) {
  return region.getOps<LLVM::CallOp>().empty() && region.getOps<LLVM::AddressOfOp>().empty();
}

} // namespace

SmallVector<ReductionItem> findAccumulators(omp::LoopNestOp nest, const IterationSpace &space) {
  assert(space.facts.plainReductions);
  SmallVector<ReductionItem> accumulators;
  for (Operation *scope : threadScopes(nest, space.facts))
    for (ReductionItem item : reductionsOf(scope))
      if (llvm::any_of(item.copy.getUsers(),
                       [&](Operation *user) { return nest->isAncestor(user); }) &&
          isSelfContained(item.declaration.getReductionRegion()) &&
          // The accumulators of an array take too long to fold for a mere `simd` loop.
          (isSmallValue(item) ||
           ((space.facts.anyOrder || space.facts.associativeReductions) && isSmall(item))))
        accumulators.push_back(item);
  return accumulators;
}

void withLaneAccumulators(State &state, Builder &builder, ArrayRef<ReductionItem> accumulators,
                          function_ref<void()> loop, StringRef start) {
  if (accumulators.empty())
    return loop();
  ReductionItem item = accumulators.front();
  std::optional<Elementwise> array = Elementwise::match(item);
  Type type = array ? array->type : item.declaration.getType();
  unsigned id = state.newId();
  auto mark = [&](StringRef prefix, ValueRange arguments) {
    return builder.call((prefix + Twine(id)).str(), arguments, array ? Type() : type);
  };

  auto combine =
      state.addFunction(builder.getLoc(), markers::combinerPrefix, id, {type, type}, type);
  Builder inside(builder.getLoc(), &combine.front());
  inside.make<LLVM::ReturnOp>(
      array ? array->combine(inside, combine.getArgument(0), combine.getArgument(1))
            : inside.copy(item.declaration.getReductionRegion(), combine.getArguments())[0]);
  Value combiner = builder.make<LLVM::AddressOfOp>(combine);

  if (array) {
    Value elements = array->elementsOf(builder, item.copy);
    mark(markers::arrayReductionStart,
         {elements, builder.i64(array->count), array->identity(builder)});
    withLaneAccumulators(state, builder, accumulators.drop_front(), loop, start);
    mark(markers::arrayReductionEnd, {elements, combiner});
    return;
  }
  Value soFar = builder.load(type, item.copy);
  Value identity = builder.copy(item.declaration.getInitializerRegion(), soFar)[0];
  builder.store(mark(start, {soFar, identity}), item.copy);
  withLaneAccumulators(state, builder, accumulators.drop_front(), loop, start);
  builder.store(mark(markers::reductionEnd, {builder.load(type, item.copy), combiner}), item.copy);
}

void markInnerAccumulation(State &state, omp::LoopNestOp nest,
                           ArrayRef<ReductionItem> accumulators) {
  struct Inner {
    Operation *entry, *after;
    SmallVector<ReductionItem> items;
  };
  SmallVector<Inner> found;
  withSerialLoops(nest.getRegion(), [&](ArrayRef<CFGLoop *> outermost) {
    for (CFGLoop *outer : outermost)
      for (CFGLoop *loop : outer->getLoopsInPreorder()) {
        Block *exit = loop->getExitBlock();
        if (!SerialBounds::match(*loop) || isShort(*loop) || !exit ||
            exit->getSinglePredecessor() != loop->getHeader())
          continue;
        auto isUpdatedIn = [](ReductionItem item, CFGLoop *code) {
          return llvm::any_of(item.copy.getUsers(),
                              [&](Operation *user) { return code->contains(user->getBlock()); });
        };
        found.push_back({loop->getLoopPredecessor()->getTerminator(), &exit->front(),
                         llvm::filter_to_vector(accumulators, [&](ReductionItem item) {
                           // They go to the innermost long loop that updates it.
                           return isSmallValue(item) && isUpdatedIn(item, loop) &&
                                  llvm::none_of(loop->getLoopsInPreorder(), [&](CFGLoop *inner) {
                                    return inner != loop && !isShort(*inner) &&
                                           isUpdatedIn(item, inner);
                                  });
                         })});
      }
  });
  for (const Inner &inner : found) {
    Builder builder(inner.entry);
    withLaneAccumulators(
        state, builder, inner.items, [&] { builder.setInsertionPoint(inner.after); },
        markers::serialReductionStart);
  }
}

} // namespace ompjit::lowering::constructs
