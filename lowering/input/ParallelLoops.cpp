#include "lowering/input/ParallelLoops.h"

#include "lowering/input/Conversions.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// The identity of a combiner that is one arithmetic op on its two arguments.
TypedAttr findIdentity(Block &combiner) {
  Operation &op = combiner.front();
  if (combiner.getOperations().size() != 2 || op.getNumResults() != 1 || op.getNumOperands() != 2 ||
      op.getOperand(0) == op.getOperand(1) ||
      !llvm::all_of(op.getOperands(), [&](Value v) { return v.getParentBlock() == &combiner; }) ||
      combiner.back().getOperand(0) != op.getResult(0))
    return {};
  Type type = op.getResult(0).getType();
  if (!type.isIntOrIndexOrFloat())
    return {};
  if (isa<arith::AddFOp>(op))
    return FloatAttr::get(type, -0.0);
  if (type.isIndex())
    return isa<arith::AddIOp>(op) ? IntegerAttr::get(type, 0) : TypedAttr();
  return arith::getNeutralElement(&op).value_or(TypedAttr());
}

/// One region of an `scf.reduce`, as an OpenMP reduction over values of an `llvm` type.
class Reduction {
public:
  Reduction(Region &region, Type loweredType)
      : combiner(&region.front()), identity(findIdentity(*combiner)), valueType(loweredType),
        type(identity ? loweredType
                      : LLVM::LLVMStructType::getLiteral(
                            region.getContext(),
                            {loweredType, IntegerType::get(region.getContext(), 1)})) {}

  Value wrap(Builder &builder, Value value) const {
    value = castTo(builder, value, valueType);
    if (identity)
      return value;
    Value pair = builder.make<LLVM::InsertValueOp>(builder.make<LLVM::ZeroOp>(type), value, 0);
    return builder.make<LLVM::InsertValueOp>(pair, builder.i1(true), 1);
  }

  Value unwrap(Builder &builder, Value value) const {
    if (!identity)
      value = builder.make<LLVM::ExtractValueOp>(value, 0);
    return castTo(builder, value, combiner->getArgument(0).getType());
  }

  Value combine(Builder &builder, Value left, Value right) const {
    if (identity)
      return apply(builder, left, right);
    Value hasLeft = builder.make<LLVM::ExtractValueOp>(left, 1);
    Value hasRight = builder.make<LLVM::ExtractValueOp>(right, 1);
    auto choice = builder.make<scf::IfOp>(type, builder.make<LLVM::AndOp>(hasLeft, hasRight),
                                          /*withElseRegion=*/true);
    Builder both(builder.getLoc(), choice.thenBlock());
    both.make<scf::YieldOp>(apply(both, left, right));
    Builder either(builder.getLoc(), choice.elseBlock());
    either.make<scf::YieldOp>(either.make<LLVM::SelectOp>(hasLeft, left, right).getResult());
    return choice.getResult(0);
  }

  SymbolRefAttr declare(SymbolTable &symbols) const {
    Location location = combiner->getParent()->getLoc();
    OpBuilder detached(location.getContext());
    auto declaration =
        omp::DeclareReductionOp::create(detached, location, "scf_reduce", type, TypeAttr());
    Builder start(location,
                  detached.createBlock(&declaration.getInitializerRegion(), {}, type, location));
    start.make<omp::YieldOp>(identity ? wrap(start, start.make<arith::ConstantOp>(identity))
                                      : start.make<LLVM::ZeroOp>(type).getResult());
    Block *block = detached.createBlock(&declaration.getReductionRegion(), {}, {type, type},
                                        {location, location});
    Builder step(location, block);
    step.make<omp::YieldOp>(combine(step, block->getArgument(0), block->getArgument(1)));
    return SymbolRefAttr::get(
        symbols.insert(declaration, symbols.getOp()->getRegion(0).op_begin()->getIterator()));
  }

  Type storageType() const { return type; }

private:
  Value apply(Builder &builder, Value left, Value right) const {
    IRMapping mapping;
    visitUsedValuesDefinedAbove(*combiner->getParent(), [&](OpOperand *use) {
      builder.clone(*use->get().getDefiningOp(), mapping);
    });
    mapping.map(combiner->getArgument(0), unwrap(builder, left));
    mapping.map(combiner->getArgument(1), unwrap(builder, right));
    for (Operation &op : combiner->without_terminator())
      builder.clone(op, mapping);
    return wrap(builder, mapping.lookup(combiner->back().getOperand(0)));
  }

  Block *combiner;
  TypedAttr identity;
  Type valueType, type;
};

bool canShare(scf::ParallelOp loop, const LLVMTypeConverter &types) {
  for (Operation *outer = loop->getParentOp(); !isa<FunctionOpInterface, omp::TargetOp>(outer);
       outer = outer->getParentOp())
    if (isa<scf::ParallelOp, omp::ParallelOp, omp::WsloopOp, omp::SimdOp, omp::LoopOp,
            omp::AtomicUpdateOp, ModuleOp>(outer))
      return false;
  bool closed = true;
  visitUsedValuesDefinedAbove(loop.getBody()->back().getRegions(), [&](OpOperand *use) {
    closed &= matchPattern(use->get(), m_Constant());
  });
  return closed &&
         llvm::all_of(loop.getResultTypes(), [&](Type type) { return types.convertType(type); });
}

/// An iteration's stack ends with it. Fixed-size variables are made once for each thread.
void scopeAllocas(scf::ParallelOp loop, Operation *threadStart) {
  bool grows = false;
  loop.walk([&](memref::AllocaOp alloca) {
    if (alloca->getParentOp() == loop && alloca->getNumOperands() == 0)
      alloca->moveBefore(threadStart);
    else
      grows = true;
  });
  if (!grows)
    return;
  Builder builder(loop.getLoc(), loop.getBody());
  Value stack = builder.make<LLVM::StackSaveOp>(builder.pointerType());
  Builder(loop.getBody()->getTerminator()).make<LLVM::StackRestoreOp>(stack);
}

void share(scf::ParallelOp loop, const LLVMTypeConverter &types, SymbolTable &symbols) {
  Builder builder(loop);
  auto reduce = cast<scf::ReduceOp>(loop.getBody()->getTerminator());
  SmallVector<Reduction> reductions;
  omp::WsloopOperands clauses;
  for (auto [region, first] : llvm::zip(reduce.getReductions(), loop.getInitVals())) {
    Reduction &reduction = reductions.emplace_back(region, types.convertType(first.getType()));
    clauses.reductionVars.push_back(builder.allocate(reduction.storageType()));
    clauses.reductionSyms.push_back(reduction.declare(symbols));
    clauses.reductionByref.push_back(false);
    builder.store(reduction.wrap(builder, first), clauses.reductionVars.back());
  }
  // The end of the parallel region is barrier enough.
  clauses.nowait = builder.getUnitAttr();
  clauses.order = builder.getAttr<omp::ClauseOrderKindAttr>(omp::ClauseOrderKind::Concurrent);

  auto parallel = builder.make<omp::ParallelOp>(omp::ParallelOperands());
  for (auto [reduction, total, result] :
       llvm::zip(reductions, clauses.reductionVars, loop.getResults()))
    result.replaceAllUsesWith(
        reduction.unwrap(builder, builder.load(reduction.storageType(), total)));

  builder.createBlock(&parallel.getRegion());
  auto wsloop = builder.make<omp::WsloopOp>(clauses);
  builder.make<omp::TerminatorOp>();
  Block *wrapper = builder.createBlock(&wsloop.getRegion());
  omp::LoopNestOperands bounds;
  bounds.collapseNumLoops = builder.getI64IntegerAttr(loop.getNumLoops());
  llvm::append_range(bounds.loopLowerBounds, loop.getLowerBound());
  llvm::append_range(bounds.loopUpperBounds, loop.getUpperBound());
  llvm::append_range(bounds.loopSteps, loop.getStep());
  auto nest = builder.make<omp::LoopNestOp>(bounds);

  builder.setInsertionPoint(reduce);
  for (auto [reduction, value] : llvm::zip(reductions, reduce.getOperands())) {
    Value mine = wrapper->addArgument(builder.pointerType(), loop.getLoc());
    Value sofar = builder.load(reduction.storageType(), mine);
    builder.store(reduction.combine(builder, sofar, reduction.wrap(builder, value)), mine);
  }
  scopeAllocas(loop, wsloop);
  builder.make<omp::YieldOp>();
  reduce.erase();
  nest.getRegion().takeBody(loop.getRegion());
  loop.erase();
}

} // namespace

void shareParallelLoops(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](scf::ForallOp loop) {
    if (loop.getOutputs().empty())
      (void)scf::forallToParallelLoop(rewriter, loop);
  });

  LLVMTypeConverter types(module.getContext());
  SymbolTable symbols(module);
  SmallVector<scf::ParallelOp> loops;
  module.walk<WalkOrder::PreOrder>([&](scf::ParallelOp loop) { loops.push_back(loop); });
  for (scf::ParallelOp loop : loops)
    if (canShare(loop, types))
      share(loop, types, symbols);
}

} // namespace ompjit::lowering
