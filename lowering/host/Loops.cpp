#include "lowering/host/Loops.h"

#include "lowering/host/Clauses.h"
#include "lowering/support/Linear.h"
#include "lowering/support/LoopNests.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

Value query(Builder &builder, StringRef routine) {
  return builder.resize(builder.call(routine, {}, builder.getI32Type()), builder.getI64Type());
}

Value atLeastOne(Builder &builder, Value count) {
  return builder.make<LLVM::SMaxOp>(builder.resize(count, builder.getI64Type()), builder.i64(1));
}

Value divideUp(Builder &builder, Value count, Value parts) {
  return builder.tripCount(builder.i64(0), count, parts, /*inclusive=*/false);
}

/// Moves `wrapper` to the builder's position, to run a part of its flat loop, and removes it.
void runChunk(Builder &builder, Operation *wrapper, omp::LoopNestOp flat, Value begin, Value end) {
  end = builder.make<LLVM::UMinOp>(end, flat.getLoopUpperBounds().front());
  flat.getLoopLowerBoundsMutable().assign(begin);
  flat.getLoopUpperBoundsMutable().assign(end);
  wrapper->moveBefore(builder.getInsertionBlock(), builder.getInsertionPoint());
  unwrap(wrapper);
}

/// Upstream would give every team all the iterations of a loop with a dynamic schedule.
void dealToTeams(omp::DistributeOp distribute, omp::LoopNestOp flat) {
  Builder builder(distribute);
  Value count = flat.getLoopUpperBounds().front();
  Value teams = query(builder, "omp_get_num_teams");
  Value size = distribute.getDistScheduleChunkSize();
  size = atLeastOne(builder, size ? size : divideUp(builder, count, teams));
  builder.loop(query(builder, "omp_get_team_num"), divideUp(builder, count, size), teams,
               [&](Value chunk) {
                 Value begin = builder.make<LLVM::MulOp>(chunk, size);
                 runChunk(builder, distribute, flat, begin, builder.make<LLVM::AddOp>(begin, size));
               });
}

/// The variable itself holds the running total.
void applyScan(omp::ScanOp scan, omp::LoopNestOp nest, Operation *wrapper) {
  bool inclusive = scan.hasInclusiveVars();
  for (ReductionItem item : reductionsOf(wrapper)) {
    Type type = item.declaration.getType();
    Value copy = Builder(wrapper).allocate(type);
    item.copy.replaceAllUsesWith(copy);
    auto startInput = [&](Builder at) {
      Region &init = item.declaration.getInitializerRegion();
      at.store(at.copy(init, at.load(type, item.original))[0], copy);
    };
    auto endInput = [&](Builder at) { combine(at, item, item.original, copy); };
    auto showTotal = [&](Builder at) { at.store(at.load(type, item.original), copy); };

    Builder start(scan.getLoc(), &nest.getRegion().front());
    if (inclusive) {
      startInput(start);
      endInput(Builder(scan));
      showTotal(Builder(scan));
      continue;
    }
    showTotal(start);
    startInput(Builder(scan));
    for (Operation *exit : exitsOf(nest.getRegion()))
      endInput(Builder(exit));
  }
  scan.erase();
}

/// Whether the loop had to be given to one thread.
bool runInOrder(omp::LoopNestOp nest, ArrayRef<Operation *> wrappers) {
  auto scans = llvm::to_vector(nest.getRegion().getOps<omp::ScanOp>());
  auto waits = llvm::to_vector(nest.getRegion().getOps<omp::OrderedOp>());
  if (scans.empty() && waits.empty())
    return false;
  for (Operation *wait : waits)
    wait->erase();
  const auto *scanning = llvm::find_if(wrappers, [](Operation *wrapper) {
    return reductionModifierOf(wrapper) == omp::ReductionModifier::inscan;
  });
  if (!scans.empty())
    applyScan(scans.front(), nest, scanning == wrappers.end() ? wrappers.front() : *scanning);
  return true;
}

/// Upstream declares all of a `simd` loop's accesses independent, those to private memory too. That
/// holds only if the private variables become registers.
bool suitsUpstream(omp::SimdOp simd) {
  auto isScalar = [&](Attribute name) {
    Type type =
        SymbolTable::lookupNearestSymbolFrom<omp::PrivateClauseOp>(simd, cast<SymbolRefAttr>(name))
            .getType();
    return type.isIntOrFloat();
  };
  if (simd.getIfExpr() || reductionModifierOf(simd) ||
      llvm::is_contained(simd.getReductionByref().value_or(ArrayRef<bool>()), true) ||
      (simd.getPrivateSyms() && !llvm::all_of(*simd.getPrivateSyms(), isScalar)))
    return false;
  return llvm::none_of(simd.getWrappedLoop()->getRegion(0).getOps(), [](Operation &op) {
    return op.getNumRegions() > 0 || isa<LLVM::AllocaOp, LLVM::CallOp>(op);
  });
}

void dropHints(Operation *wrapper) {
  for (StringRef name : {"order", "order_mod", "alignments"})
    if (wrapper->getInherentAttr(name))
      wrapper->setInherentAttr(StringAttr::get(wrapper->getContext(), name), nullptr);
  if (auto simd = dyn_cast<omp::SimdOp>(wrapper)) {
    simd.getAlignedVarsMutable().clear();
    simd.getNontemporalVarsMutable().clear();
  }
}

void applyLinear(const LinearVariables &linear, omp::LoopNestOp flat, Value count) {
  Value iteration = flat.getIVs().front();
  Builder builder(flat.getLoc(), &flat.getRegion().front());
  linear.begin(builder, iteration);
  for (Operation *exit : exitsOf(flat.getRegion())) {
    builder.setInsertionPoint(exit);
    linear.end(builder, iteration, count);
  }
}

/// Appends a taskloop's clause to the parts of another construct's.
void moveReductions(omp::TaskloopOp taskloop, ReductionClause from,
                    SmallVectorImpl<Value> &variables, SmallVectorImpl<bool> &byReference,
                    SmallVectorImpl<Attribute> &symbols) {
  for (ReductionItem item : reductionsOf(taskloop, from)) {
    variables.push_back(item.original);
    byReference.push_back(item.byReference);
    symbols.push_back(SymbolRefAttr::get(item.declaration));
  }
}

void makeTask(Builder &builder, omp::TaskloopOp taskloop) {
  omp::TaskOperands clauses;
  clauses.allocateVars = taskloop.getAllocateVars();
  clauses.allocatorVars = taskloop.getAllocatorVars();
  clauses.final = taskloop.getFinal();
  clauses.ifExpr = taskloop.getIfExpr();
  clauses.priority = taskloop.getPriority();
  clauses.privateVars = taskloop.getPrivateVars();
  if (taskloop.getPrivateSyms())
    llvm::append_range(clauses.privateSyms, *taskloop.getPrivateSyms());
  for (auto clause : {ReductionClause::InReduction, ReductionClause::Reduction})
    moveReductions(taskloop, clause, clauses.inReductionVars, clauses.inReductionByref,
                   clauses.inReductionSyms);

  auto old = cast<omp::BlockArgOpenMPOpInterface>(*taskloop);
  auto arguments = llvm::to_vector_of<Value>(llvm::concat<BlockArgument>(
      old.getInReductionBlockArgs(), old.getReductionBlockArgs(), old.getPrivateBlockArgs()));
  Block *body = enter(builder, builder.make<omp::TaskOp>(clauses), arguments);
  for (auto [argument, replacement] : llvm::zip(arguments, body->getArguments()))
    argument.replaceAllUsesWith(replacement);
}

} // namespace

void mendLoop(omp::LoopNestOp nest, bool canReduceUpstream) {
  SmallVector<Operation *> wrappers; // Outermost first.
  for (Operation *op = outermostWrapper(nest); op != nest; op = &op->getRegion(0).front().front())
    wrappers.push_back(op);
  auto distribute = dyn_cast<omp::DistributeOp>(wrappers.front());
  auto wsloop = dyn_cast<omp::WsloopOp>(wrappers[distribute && wrappers.size() > 1 ? 1 : 0]);
  auto simd = dyn_cast<omp::SimdOp>(wrappers.back());
  bool inOrder = runInOrder(nest, wrappers);
  bool keepsSimd = simd && !inOrder && suitsUpstream(simd);

  // The clauses' code stands round all wrappers, and before the closing barrier.
  if (wsloop)
    detachBarrier(wsloop);
  Builder builder(wrappers.front());
  if (wsloop && inOrder) {
    omp::SingleOperands clauses;
    clauses.nowait = builder.getUnitAttr();
    Block *single = enter(builder, builder.make<omp::SingleOp>(clauses));
    wrappers.front()->moveBefore(single->getTerminator());
    builder.setInsertionPoint(wrappers.front());
  }
  SmallVector<ThreadData> data;
  LinearVariables linear;
  bool wait = false;
  for (Operation *wrapper : wrappers) {
    wait |= bool(wrapper->getInherentAttr("private_needs_barrier").value_or(nullptr));
    dropHints(wrapper);
    if (inOrder || (wrapper == simd && (!keepsSimd || wrappers.size() > 1)))
      removeReductions(wrapper);
    data.emplace_back(builder, wrapper, canReduceUpstream);
    linear.add(builder, wrapper);
  }
  // The last iteration writes originals that a slower thread may still have to read.
  if (wsloop && !inOrder && (wait || !linear.empty()))
    builder.make<omp::BarrierOp>();
  builder.setInsertionPointAfter(wrappers.front());
  for (const ThreadData &made : llvm::reverse(data))
    made.finish(builder);

  // Upstream counts a nest in its indices' type, which must have 32 or 64 bits.
  Type index = nest.getIVs().front().getType();
  if (distribute || !linear.empty() || nest.getNumLoops() > 1 ||
      !(index.isInteger(32) || index.isInteger(64)))
    nest = flatten(nest);
  if (!linear.empty())
    applyLinear(linear, nest, nest.getLoopUpperBounds().front());
  if (simd && !keepsSimd)
    unwrap(simd);
  if (wsloop && inOrder)
    unwrap(wsloop);
  if (distribute)
    dealToTeams(distribute, nest);
}

void splitIntoTasks(omp::TaskloopOp taskloop) {
  omp::LoopNestOp flat = flatten(cast<omp::LoopNestOp>(taskloop.getWrappedLoop()));
  Value count = flat.getLoopUpperBounds().front();
  Builder builder(taskloop);
  Value grain = taskloop.getGrainsize() ? atLeastOne(builder, taskloop.getGrainsize()) : Value();
  Value tasks, size, extra; // The first `extra` tasks have one iteration more than `size`.
  if (grain && taskloop.getGrainsizeMod()) {
    tasks = divideUp(builder, count, grain);
    size = grain;
    extra = builder.i64(0);
  } else {
    constexpr int tasksPerThread = 8;
    Value wanted = taskloop.getNumTasks();
    if (grain)
      wanted = builder.make<LLVM::UDivOp>(count, grain);
    else if (!wanted)
      wanted = builder.make<LLVM::MulOp>(query(builder, "omp_get_num_threads"),
                                         builder.i64(tasksPerThread));
    wanted = atLeastOne(builder, wanted);
    tasks = builder.make<LLVM::UMinOp>(wanted, count);
    size = builder.make<LLVM::UDivOp>(count, wanted);
    extra = builder.make<LLVM::URemOp>(count, wanted);
  }

  // Linear variables count from the whole loop's start, which is read before any task runs.
  auto simd = dyn_cast<omp::SimdOp>(flat->getParentOp());
  Operation *start = builder.i64(0).getDefiningOp();
  if (simd && !areValuesDefinedAbove(simd.getLinearVars(), taskloop.getRegion()))
    simd = nullptr;

  if (!taskloop.getNogroup()) {
    omp::TaskgroupOperands group;
    moveReductions(taskloop, ReductionClause::Reduction, group.taskReductionVars,
                   group.taskReductionByref, group.taskReductionSyms);
    enter(builder, builder.make<omp::TaskgroupOp>(group), group.taskReductionVars);
  }
  builder.loop(start->getResult(0), tasks, builder.i64(1), [&](Value task) {
    auto startOf = [&](Value number) -> Value {
      return builder.make<LLVM::AddOp>(builder.make<LLVM::MulOp>(number, size),
                                       builder.make<LLVM::UMinOp>(number, extra));
    };
    Value begin = startOf(task), end = startOf(builder.make<LLVM::AddOp>(task, builder.i64(1)));
    makeTask(builder, taskloop);
    runChunk(builder, taskloop, flat, begin, end);
  });
  if (simd && !simd.getLinearVars().empty()) {
    LinearVariables linear;
    builder.setInsertionPoint(start);
    linear.add(builder, simd);
    applyLinear(linear, flat, count);
  }
}

} // namespace ompjit::lowering
