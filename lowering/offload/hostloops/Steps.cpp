#include "lowering/offload/hostloops/Steps.h"

#include "lowering/support/SerialLoops.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

constexpr int64_t guessedTrips = 256, stepsOfCall = 16;
/// Keeps the products from overflowing.
constexpr int64_t mostSteps = INT32_MAX;

class Estimator {
public:
  Estimator(Builder &builder, Region &region) : builder(builder), region(region) {}

  Value stepsOf(omp::LoopNestOp nest) {
    Value steps = stepsOf(nest.getRegion());
    for (auto [lower, upper, step] :
         llvm::zip(nest.getLoopLowerBounds(), nest.getLoopUpperBounds(), nest.getLoopSteps())) {
      Value from = computeOutside(lower), to = computeOutside(upper), by = computeOutside(step);
      steps =
          times(steps, from && to && by ? builder.tripCount(from, to, by, nest.getLoopInclusive())
                                        : builder.i64(guessedTrips));
    }
    return steps;
  }

private:
  /// Of one pass through a loop's body.
  Value stepsOf(Region &body) {
    Value steps = builder.i64(1 + stepsOfCall * llvm::count_if(body.getOps(), isCostly));
    body.walk<WalkOrder::PreOrder>([&](omp::LoopNestOp inner) {
      steps = builder.make<LLVM::AddOp>(steps, stepsOf(inner));
      return WalkResult::skip();
    });
    withSerialLoops(body, [&](ArrayRef<CFGLoop *> loops) { steps = add(steps, loops); });
    return steps;
  }

  Value add(Value steps, ArrayRef<CFGLoop *> loops) {
    for (CFGLoop *loop : loops)
      steps = builder.make<LLVM::AddOp>(
          steps, times(add(builder.i64(1), loop->getSubLoops()), tripsOf(*loop)));
    return steps;
  }

  Value tripsOf(const CFGLoop &loop) {
    std::optional<SerialBounds> bounds = SerialBounds::match(loop);
    Value first = bounds ? computeOutside(bounds->first) : Value();
    Value limit = bounds ? computeOutside(bounds->limit) : Value();
    if (!first || !limit)
      return builder.i64(guessedTrips);
    Value distance = builder.resize(builder.make<LLVM::SubOp>(first, limit), builder.getI64Type());
    return builder.make<LLVM::AbsOp>(distance.getType(), distance, false);
  }

  Value times(Value one, Value other) {
    auto cap = [&](Value value) {
      return builder.make<LLVM::UMinOp>(value, builder.i64(mostSteps));
    };
    Value left = cap(one);
    return cap(builder.make<LLVM::MulOp>(left, cap(other)));
  }

  /// Null if `value` depends on memory, or on where the region stands.
  Value computeOutside(Value value) {
    if (!region.isAncestor(value.getParentRegion()))
      return value;
    if (auto known = copies.find(value); known != copies.end())
      return known->second;
    Operation *op = value.getDefiningOp();
    IRMapping operands;
    bool follows = op && isPure(op) && op->getNumResults() == 1 &&
                   !isa<LLVM::SDivOp, LLVM::UDivOp, LLVM::SRemOp, LLVM::URemOp>(op) &&
                   llvm::all_of(op->getOperands(), [&](Value operand) {
                     operands.map(operand, computeOutside(operand));
                     return operands.lookupOrNull(operand) != nullptr;
                   });
    Value copy = follows ? builder.clone(*op, operands)->getResult(0) : Value();
    return copies[value] = copy;
  }

  Builder &builder;
  Region &region;
  DenseMap<Value, Value> copies;
};

} // namespace

bool isCostly(Operation &op) {
  return isa<LLVM::CallOp, LLVM::ExpOp, LLVM::LogOp, LLVM::PowOp, LLVM::SinOp, LLVM::CosOp,
             LLVM::TanhOp, LLVM::ATan2Op>(op);
}

Value estimateSteps(Builder &builder, omp::ParallelOp parallel) {
  Estimator estimator(builder, parallel.getRegion());
  Value steps = builder.i64(0);
  for (auto wsloop : parallel.getRegion().getOps<omp::WsloopOp>())
    steps = builder.make<LLVM::AddOp>(
        steps, estimator.stepsOf(cast<omp::LoopNestOp>(wsloop.getWrappedLoop())));
  // What a loop would never have computed may be poison.
  return builder.make<LLVM::FreezeOp>(steps);
}

} // namespace ompjit::lowering
