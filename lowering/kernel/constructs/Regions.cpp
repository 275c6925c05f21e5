// `teams` and `parallel`.
#include "lowering/kernel/constructs/Regions.h"

#include "lowering/ir/Markers.h"
#include "lowering/kernel/constructs/Reductions.h"
#include "lowering/kernel/constructs/State.h"
#include "lowering/support/Privatise.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace ompjit::lowering::constructs {
namespace {

/// A clause's count as an i32: 0 if it is absent, 1 if `condition` is false.
Value requestedCount(Builder &builder, Value count, Value condition = {}) {
  if (count) {
    count = builder.resize(count, builder.getI64Type());
    count = builder.make<LLVM::SMinOp>(count, builder.i64(INT32_MAX));
    count = builder.resize(builder.make<LLVM::SMaxOp>(count, builder.i64(0)), builder.getI32Type());
  } else {
    count = builder.i32(0);
  }
  return condition ? builder.make<LLVM::SelectOp>(condition, count, builder.i32(1)) : count;
}

/// Turns what `function` uses of its caller's values into parameters, and adds them to `arguments`.
void capture(LLVM::LLVMFuncOp function, SmallVectorImpl<Value> &arguments) {
  Region &body = function.getBody();
  SetVector<Value> outer;
  function.walk([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (!body.isAncestor(operand.getParentRegion()))
        outer.insert(operand);
  });
  Builder entry(function.getLoc(), &body.front());
  for (Value value : outer) {
    Operation *definition = value.getDefiningOp();
    if (definition && definition->hasTrait<OpTrait::ConstantLike>()) {
      replaceAllUsesInRegionWith(value, entry.clone(*definition)->getResult(0), body);
      continue;
    }
    replaceAllUsesInRegionWith(value, body.addArgument(value.getType(), value.getLoc()), body);
    arguments.push_back(value);
  }
  function.setFunctionType(LLVM::LLVMFunctionType::get(function.getFunctionType().getReturnType(),
                                                       llvm::to_vector(body.getArgumentTypes())));
}

} // namespace

void emitRegion(State &state, Builder &builder, unsigned id, Value threads,
                function_ref<void(Builder &)> body) {
  // In the order of RegionParameter. Only the caller's context knows these numbers.
  SmallVector<Value> arguments{
      builder.i1(false), builder.call("ompjit_region_size", threads, builder.getI32Type()),
      query(builder, "ompjit_teams"), query(builder, "ompjit_thread_limit"),
      query(builder, "ompjit_default_threads")};
  auto function = state.addFunction(builder.getLoc(), markers::regionPrefix, id,
                                    llvm::to_vector(ValueRange(arguments).getTypes()));
  Builder inside(builder.getLoc(), &function.front());
  inside.setInsertionPoint(inside.make<LLVM::ReturnOp>(ValueRange()));
  inside.ifThen(inside.call("ompjit_open_region", function.getArguments(), inside.getI1Type()),
                [&] { body(inside); });
  capture(function, arguments);
  builder.make<LLVM::CallOp>(function, arguments);
}

void lowerParallel(State &state, omp::ParallelOp parallel) {
  Builder builder(parallel);
  // Where the launch has followed the clauses, the region is known to have the whole team, and so
  // needs none of the code for spare threads.
  Value threads = state.options.gpu && parallel->hasAttr(markers::sizedByHost)
                      ? builder.i32(parallel.getNumThreads() ? INT32_MAX : 0)
                      : requestedCount(builder, parallel.getNumThreads(), parallel.getIfExpr());
  emitRegion(state, builder, state.idOf(parallel), threads, [&](Builder &inside) {
    bool wait = copiesNeedBarrier(parallel);
    PrivateCopies copies(inside, parallel);
    if (wait)
      barrier(inside);
    Reductions reductions(state, inside, parallel);
    std::optional<Reductions> ofLeague;
    if (state.finishingRegions.contains(parallel)) {
      ofLeague.emplace(state, inside, parallel->getParentOp());
      removeReductions(parallel->getParentOp());
    }
    inside.move(parallel.getRegion());
    reductions.finishInTeam(inside, /*barrierFollows=*/true);
    if (ofLeague)
      ofLeague->finishInLeagueTogether(inside);
    copies.release(inside);
  });
}

void lowerTeams(State &state, omp::TeamsOp teams) {
  Builder builder(teams);
  Value count = requestedCount(builder, teams.getNumTeamsUpper(), teams.getIfExpr());
  Value limit = requestedCount(builder, teams.getThreadLimit());
  builder.ifThen(builder.call("ompjit_open_teams", {count, limit}, builder.getI1Type()), [&] {
    PrivateCopies copies(builder, teams);
    Reductions reductions(state, builder, teams);
    builder.move(teams.getRegion());
    reductions.finishInLeague(builder);
    copies.release(builder);
  });
}

} // namespace ompjit::lowering::constructs
