#include "lowering/offload/HostLoops.h"

#include "lowering/offload/Closure.h"
#include "lowering/support/Reduce.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

bool hasOnlyPlainClauses(Operation *construct) {
  auto clauses = cast<omp::BlockArgOpenMPOpInterface>(construct);
  if (construct->getNumOperands() !=
      clauses.numPrivateBlockArgs() + clauses.numReductionBlockArgs())
    return false;
  for (StringRef clause : {"schedule_kind", "ordered", "proc_bind_kind", "reduction_mod"})
    if (construct->getInherentAttr(clause).value_or(nullptr))
      return false;
  auto symbols = dyn_cast_if_present<ArrayAttr>(*construct->getInherentAttr("private_syms"));
  for (Attribute symbol : symbols ? symbols.getValue() : ArrayRef<Attribute>()) {
    auto privatiser = SymbolTable::lookupNearestSymbolFrom<omp::PrivateClauseOp>(
        construct, cast<SymbolRefAttr>(symbol));
    if (!privatiser.getType().isIntOrFloat() || !privatiser.getInitRegion().empty())
      return false;
  }
  return llvm::all_of(reductionsOf(construct), [](ReductionItem item) {
    return !item.byReference && item.declaration.getType().isIntOrFloat();
  });
}

bool isPlainCode(Operation &op) {
  if (auto load = dyn_cast<LLVM::LoadOp>(op))
    return load.getType().isIntOrFloat() && !load.getVolatile_();
  return isa<omp::YieldOp, LLVM::StoreOp, LLVM::BrOp, LLVM::CondBrOp>(op) ||
         (isa<LLVM::LLVMDialect>(op.getDialect()) && isMemoryEffectFree(&op) &&
          !isa<LLVM::AddressOfOp, LLVM::IntToPtrOp, LLVM::CallOp>(op));
}

/// The region's one loop, if it qualifies. LLVM alone vectorises a straight body well enough.
omp::WsloopOp findLoop(omp::ParallelOp parallel) {
  Region &region = parallel.getRegion();
  auto loops = region.getOps<omp::WsloopOp>();
  if (!region.hasOneBlock() || !llvm::hasSingleElement(loops) || !reductionsOf(parallel).empty())
    return {};
  omp::WsloopOp wsloop = *loops.begin();
  auto nest = dyn_cast<omp::LoopNestOp>(wsloop.getRegion().front().front());
  if (!nest || !hasOnlyPlainClauses(parallel) || !hasOnlyPlainClauses(wsloop) ||
      !llvm::all_of(nest.getRegion().getOps(), isPlainCode))
    return {};
  // What precedes the loop will run once, before the region.
  for (Operation &op : region.front().without_terminator()) {
    bool mayLeave = (isPure(&op) || isa<LLVM::LoadOp>(op)) && op.isBeforeInBlock(wsloop) &&
                    llvm::none_of(op.getOperands(), [&](Value operand) {
                      return llvm::is_contained(region.getArguments(), operand);
                    });
    if (&op != wsloop && !mayLeave)
      return {};
  }
  for (Value operand : llvm::concat<Value>(wsloop.getReductionVars(), nest->getOperands()))
    if (llvm::is_contained(region.getArguments(), operand))
      return {};
  bool gains = !nest.getRegion().hasOneBlock() || nest.getNumLoops() > 1 ||
               !wsloop.getReductionVars().empty();
  return gains ? wsloop : nullptr;
}

/// Has the region capture the fields of a memref, which can each be specialised, instead of the
/// whole.
void hoistFields(omp::ParallelOp parallel) {
  parallel.walk([&](LLVM::ExtractValueOp field) {
    if (!parallel.getRegion().isAncestor(field.getContainer().getParentRegion()))
      field->moveBefore(parallel);
  });
}

/// A kernel takes several times as long to compile as host code, which a small loop never repays.
Value isLarge(Builder &builder, omp::LoopNestOp nest) {
  constexpr int64_t fewestSteps = 1 << 17, stepsOfInnerLoop = 256;
  bool hasInnerLoop =
      llvm::any_of(nest.getRegion(), [](Block &block) { return block.isReachable(&block); });
  Value steps = builder.i64(hasInnerLoop ? stepsOfInnerLoop : 1);
  for (auto [lower, upper, step] :
       llvm::zip(nest.getLoopLowerBounds(), nest.getLoopUpperBounds(), nest.getLoopSteps()))
    steps = builder.make<LLVM::MulOp>(
        steps, builder.tripCount(lower, upper, step, nest.getLoopInclusive()));
  return builder.compare(LLVM::ICmpPredicate::uge, steps, builder.i64(fewestSteps));
}

void distribute(omp::ParallelOp parallel, omp::WsloopOp wsloop) {
  Builder builder(wsloop);
  auto wrapper = builder.make<omp::DistributeOp>(omp::DistributeOperands());
  Block *body = builder.createBlock(&wrapper.getRegion());
  wsloop->moveBefore(body, body->end());
  parallel.setComposite(true);
  wrapper.setComposite(true);
  wsloop.setComposite(true);
  wsloop.setNowait(false);
}

/// Moves `op` into the new region of `construct`.
void enclose(Operation *construct, Operation *op, TypeRange arguments) {
  Builder builder(construct);
  builder.createBlock(&construct->getRegion(0), {}, arguments,
                      SmallVector<Location>(arguments.size(), op->getLoc()));
  op->moveBefore(builder.make<omp::TerminatorOp>());
}

omp::TeamsOp encloseInTeams(omp::ParallelOp parallel, omp::WsloopOp wsloop) {
  Builder builder(parallel);
  omp::TeamsOperands clauses;
  // One team of one thread runs in order, as the program would on one thread.
  clauses.numTeamsUpper = builder.call("omp_get_max_threads", {}, builder.getI32Type());
  clauses.threadLimit = builder.i32(1);
  for (ReductionItem item : reductionsOf(wsloop)) {
    clauses.reductionVars.push_back(item.original);
    clauses.reductionByref.push_back(false);
    clauses.reductionSyms.push_back(SymbolRefAttr::get(item.declaration));
  }
  auto teams = builder.make<omp::TeamsOp>(clauses);
  enclose(teams, parallel, ValueRange(clauses.reductionVars).getTypes());
  wsloop.getReductionVarsMutable().assign(teams.getRegion().getArguments());
  return teams;
}

void encloseInTarget(omp::TeamsOp teams) {
  SetVector<Value> captured;
  captured.insert_range(teams->getOperands());
  getUsedValuesDefinedAbove(teams.getRegion(), captured);
  auto isConstant = [](Value value) {
    return value.getDefiningOp<LLVM::ConstantOp>() || value.getDefiningOp<LLVM::ZeroOp>();
  };

  Builder builder(teams);
  omp::TargetOperands clauses;
  clauses.ifExpr = builder.i1(false);
  for (Value value : captured) {
    if (isConstant(value))
      continue;
    Value home = builder.allocate(value.getType());
    builder.store(value, home);
    clauses.mapVars.push_back(builder.make<omp::MapInfoOp>(
        builder.pointerType(), home, value.getType(), omp::ClauseMapFlags::implicit,
        omp::VariableCaptureKind::ByCopy, Value(), ValueRange(), nullptr, ValueRange(), nullptr,
        nullptr));
  }
  auto target = builder.make<omp::TargetOp>(clauses);
  enclose(target, teams, ValueRange(clauses.mapVars).getTypes());

  builder.setInsertionPoint(teams);
  const BlockArgument *copy = target.getRegion().args_begin();
  for (Value value : captured)
    replaceAllUsesInRegionWith(value,
                               isConstant(value)
                                   ? builder.clone(*value.getDefiningOp())->getResult(0)
                                   : builder.load(value.getType(), *copy++),
                               target.getRegion());
}

} // namespace

void runHostLoopsAsKernels(ModuleOp module) {
  SmallVector<omp::WsloopOp> loops;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    for (auto parallel : function.getBody().getOps<omp::ParallelOp>())
      if (omp::WsloopOp wsloop = findLoop(parallel))
        loops.push_back(wsloop);
  if (loops.empty())
    return;

  // A kernel cannot launch another.
  SymbolGraph graph(module);
  DenseSet<Operation *> inKernels;
  module.walk([&](omp::TargetOp target) {
    inKernels.insert_range(graph.closureOf(target.getRegion(), target).symbols);
  });
  for (omp::WsloopOp wsloop : loops) {
    auto parallel = cast<omp::ParallelOp>(wsloop->getParentOp());
    if (inKernels.contains(parallel->getParentOp()))
      continue;
    while (wsloop->getPrevNode())
      wsloop->getBlock()->front().moveBefore(parallel);
    hoistFields(parallel);
    Builder builder(parallel);
    builder.ifThen(
        isLarge(builder, cast<omp::LoopNestOp>(wsloop.getWrappedLoop())),
        [&] { parallel->moveBefore(&*builder.getInsertionPoint()); },
        [&] { builder.clone(*parallel); });
    distribute(parallel, wsloop);
    encloseInTarget(encloseInTeams(parallel, wsloop));
  }
}

} // namespace ompjit::lowering
