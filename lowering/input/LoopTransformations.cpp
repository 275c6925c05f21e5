#include "lowering/input/LoopTransformations.h"

#include "lowering/support/LoopNests.h"
#include "lowering/support/Unsupported.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

using Loops = SmallVector<omp::CanonicalLoopOp>;

/// Opens a loop inside those of `loops`, and gives its index.
Value enterLoop(Builder &builder, Loops &loops, Value count) {
  loops.push_back(builder.make<omp::CanonicalLoopOp>(TypeRange(), count, /*cli=*/Value()));
  return enter(builder, loops.back(), count)->getArgument(0);
}

/// The index must have no uses left.
void moveBody(Builder &builder, omp::CanonicalLoopOp loop) {
  hoistAllocas(loop.getRegion());
  builder.move(loop.getRegion());
}

/// Replaces a perfect nest by a loop over the tiles for each of its loops, and then a loop within
/// the tile for each. Where those must be `rectangular`, a test leaves out what a last tile lacks.
Loops tile(Loops loops, ValueRange sizes, bool rectangular) {
  Builder builder(loops.front());
  Value one = builder.i64(1);
  SmallVector<Value> counts, widths, tiles, starts;
  for (auto [loop, size] : llvm::zip(loops, sizes)) {
    Value count = counts.emplace_back(builder.resize(loop.getTripCount(), one.getType(), false));
    Value width = builder.make<LLVM::UMinOp>(builder.resize(size, one.getType(), false), count);
    widths.push_back(builder.make<LLVM::UMaxOp>(width, one));
    tiles.push_back(builder.tripCount(builder.i64(0), count, widths.back(), /*inclusive=*/false));
  }

  Loops made;
  for (Value count : tiles)
    starts.push_back(enterLoop(builder, made, count));
  SmallVector<Value> offsets, indices;
  auto startOf = [&](size_t loop) { return builder.make<LLVM::MulOp>(starts[loop], widths[loop]); };
  SmallVector<Value> extents = widths;
  for (size_t loop = 0; loop < loops.size() && !rectangular; ++loop)
    extents[loop] = builder.make<LLVM::UMinOp>(
        widths[loop], builder.make<LLVM::SubOp>(counts[loop], startOf(loop)));
  for (Value extent : extents)
    offsets.push_back(enterLoop(builder, made, extent));

  Value inside = builder.i1(true);
  for (auto [position, loop] : llvm::enumerate(loops)) {
    Value index = builder.make<LLVM::AddOp>(startOf(position), offsets[position]);
    inside = builder.make<LLVM::AndOp>(
        inside, builder.compare(LLVM::ICmpPredicate::ult, index, counts[position]));
    Value old = loop.getInductionVar();
    old.replaceAllUsesWith(builder.resize(index, old.getType(), false));
  }
  if (rectangular)
    builder.ifThen(inside, [&] { moveBody(builder, loops.back()); });
  else
    moveBody(builder, loops.back());
  loops.front().erase();
  return made;
}

Operation *generatorOf(Value handle) {
  OpOperand *generator = std::get<1>(omp::decodeCli(handle));
  return generator ? generator->getOwner() : nullptr;
}

bool isTiledAgain(Value handle) {
  OpOperand *consumer = std::get<2>(omp::decodeCli(handle));
  return consumer && isa<omp::TileOp>(consumer->getOwner());
}

/// Whether `loop` is all that `outer` holds, and its count is known outside `outermost`.
bool isPerfectlyNested(omp::CanonicalLoopOp loop, Operation *outer, Operation *outermost) {
  return loop->getParentOp() == outer && outer->getRegion(0).hasOneBlock() &&
         llvm::hasNItems(*loop->getBlock(), 2) &&
         !outermost->isAncestor(loop.getTripCount().getParentRegion()->getParentOp());
}

LogicalResult apply(omp::TileOp op) {
  Loops loops;
  for (Value handle : op.getApplyees()) {
    auto loop = cast<omp::CanonicalLoopOp>(generatorOf(handle));
    if (!loops.empty() && !isPerfectlyNested(loop, loops.back(), loops.front()))
      return emitUnsupported(
          op.getLoc(), "tiling loops that are not a rectangular, perfect nest is not supported");
    loops.push_back(loop);
  }
  if (loops.front()->isAncestor(op))
    return emitUnsupported(op.getLoc(), "tiling a loop from inside it is not supported");
  SmallVector<Value> sizes;
  for (Value size : op.getSizes()) {
    if (matchPattern(size, m_Constant()))
      size = Builder(loops.front()).clone(*size.getDefiningOp())->getResult(0);
    else if (!DominanceInfo().properlyDominates(size, loops.front()))
      return emitUnsupported(op.getLoc(),
                             "a tile size that is computed after its loop is not supported");
    sizes.push_back(size);
  }
  Loops made = tile(loops, sizes, llvm::any_of(op.getGeneratees(), isTiledAgain));
  for (auto [loop, handle] : llvm::zip(made, op.getGeneratees()))
    loop.getCliMutable().assign(handle);
  op.erase();
  return success();
}

/// A tile can be applied once those that generate its loops have been.
LogicalResult applyTiles(ModuleOp module) {
  SmallVector<omp::TileOp> pending;
  module.walk([&](omp::TileOp op) { pending.push_back(op); });
  while (!pending.empty()) {
    SmallVector<omp::TileOp> waiting;
    for (omp::TileOp op : pending) {
      if (!llvm::all_of(op.getApplyees(), [](Value handle) {
            return isa_and_present<omp::CanonicalLoopOp>(generatorOf(handle));
          }))
        waiting.push_back(op);
      else if (failed(apply(op)))
        return failure();
    }
    if (waiting.size() == pending.size())
      return waiting.front().emitError("no loop is generated for this 'omp.tile' to apply to");
    pending = std::move(waiting);
  }
  return success();
}

/// Leaves the collapsed loops in the nest, and makes canonical loops of the others.
void peelInnerLoops(omp::LoopNestOp nest) {
  size_t collapsed = nest.getCollapseNumLoops();
  Builder builder(outermostWrapper(nest));
  SmallVector<Value> counts = countIterations(builder, nest);
  SmallVector<Value> sizes, numbers;
  for (int64_t size : nest.getTileSizes().value_or(ArrayRef<int64_t>()))
    sizes.push_back(builder.i64(size));

  Loops loops;
  for (Value count : counts)
    numbers.push_back(enterLoop(builder, loops, count));
  moveIteration(builder, nest, numbers);
  if (!sizes.empty()) {
    Loops untiled(llvm::drop_begin(loops, sizes.size()));
    loops.truncate(sizes.size());
    loops = tile(loops, sizes, /*rectangular=*/collapsed > sizes.size());
    loops.append(untiled);
  }

  loops.truncate(collapsed);
  builder.setInsertionPoint(nest);
  auto shared = enterLoopNest(
      builder, llvm::map_to_vector(loops, [](auto loop) -> Value { return loop.getTripCount(); }));
  for (auto [loop, index] : llvm::zip(loops, shared.getIVs()))
    loop.getInductionVar().replaceAllUsesWith(index);
  moveBody(builder, loops.back());
  loops.front().erase();
  nest.erase();
}

/// A `host_eval` value may only be a bound or a count of threads. Other uses get a mapped copy.
void mapHostValues(omp::TargetOp target) {
  auto clauses = cast<omp::BlockArgOpenMPOpInterface>(*target);
  auto isComputation = [](OpOperand &use) {
    return !isa<omp::TeamsOp, omp::ParallelOp, omp::LoopNestOp>(use.getOwner());
  };
  for (auto [value, argument] : llvm::zip(SmallVector<Value>(target.getHostEvalVars()),
                                          SmallVector<Value>(clauses.getHostEvalBlockArgs()))) {
    if (llvm::none_of(argument.getUses(), isComputation))
      continue;
    Builder host(target);
    Value copy = host.allocate(value.getType());
    host.store(value, copy);
    target.getMapVarsMutable().append(
        host.make<omp::MapInfoOp>(copy.getType(), copy, value.getType(),
                                  omp::ClauseMapFlags::to | omp::ClauseMapFlags::implicit,
                                  omp::VariableCaptureKind::ByCopy, Value(), ValueRange(),
                                  ArrayAttr(), ValueRange(), FlatSymbolRefAttr(), StringAttr())
            .getResult());
    Block &body = target.getRegion().front();
    Value address =
        body.insertArgument(clauses.getMapBlockArgsStart() + clauses.numMapBlockArgs() - 1,
                            copy.getType(), target.getLoc());
    argument.replaceUsesWithIf(Builder(target.getLoc(), &body).load(value.getType(), address),
                               isComputation);
  }
}

void makePlain(omp::CanonicalLoopOp loop) {
  Builder builder(loop);
  Value count = loop.getTripCount();
  Operation *latch = builder.loop(builder.constant(count.getType(), 0), count,
                                  builder.constant(count.getType(), 1), [&](Value index) {
                                    loop.getInductionVar().replaceAllUsesWith(index);
                                    moveBody(builder, loop);
                                  });
  if (loop.getCli() &&
      llvm::any_of(loop.getCli().getUsers(), llvm::IsaPred<omp::UnrollHeuristicOp>)) {
    MLIRContext *context = builder.getContext();
    auto unroll =
        LLVM::LoopUnrollAttr::get(context, builder.getBoolAttr(false), {}, {}, {}, {}, {}, {});
    cast<LLVM::BrOp>(latch).setLoopAnnotationAttr(LLVM::LoopAnnotationAttr::get(
        context, {}, {}, {}, unroll, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}));
  }
  loop.erase();
}

} // namespace

LogicalResult applyLoopTransformations(ModuleOp module) {
  if (failed(applyTiles(module)))
    return failure();
  SmallVector<omp::LoopNestOp> nests;
  module.walk([&](omp::LoopNestOp nest) {
    if (nest.getTileSizes() || nest.getCollapseNumLoops() < nest.getNumLoops())
      nests.push_back(nest);
  });
  for (omp::LoopNestOp nest : nests) {
    auto target = nest->getParentOfType<omp::TargetOp>();
    peelInnerLoops(nest);
    if (target)
      mapHostValues(target);
  }

  Loops loops;
  SmallVector<Operation *> handles;
  module.walk([&](Operation *op) {
    if (auto loop = dyn_cast<omp::CanonicalLoopOp>(op))
      loops.push_back(loop);
    else if (isa<omp::UnrollHeuristicOp, omp::NewCliOp>(op))
      handles.push_back(op);
  });
  llvm::for_each(loops, makePlain);
  for (Operation *op : handles) {
    op->dropAllUses();
    op->erase();
  }
  return success();
}

} // namespace ompjit::lowering
