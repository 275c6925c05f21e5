#include "lowering/kernel/constructs/Odometer.h"

using namespace mlir;
using LLVM::ICmpPredicate;

namespace ompjit::lowering::constructs {

SmallVector<Value> toCounters(Builder &builder, Value index, ArrayRef<Value> extents) {
  SmallVector<Value> counters(extents.size());
  for (size_t i = extents.size() - 1; i > 0; --i) {
    counters[i] = builder.make<LLVM::URemOp>(index, extents[i]);
    index = builder.make<LLVM::UDivOp>(index, extents[i]);
  }
  counters[0] = index;
  return counters;
}

Odometer::Odometer(Builder &builder, ArrayRef<Value> extents, Value begin, Value stride)
    : extents(extents), steps(toCounters(builder, stride, extents)) {
  for (Value counter : toCounters(builder, begin, extents))
    builder.store(counter, slots.emplace_back(builder.allocate(begin.getType())));
}

void Odometer::visit(Builder &builder, Body body) {
  Type type = steps[0].getType();
  auto counters = llvm::map_to_vector(slots, [&](Value at) { return builder.load(type, at); });
  body(counters);
  Value carries;
  auto add = [&](Value left, Value right) -> Value {
    return builder.make<LLVM::AddOp>(left, right, LLVM::IntegerOverflowFlags::nuw);
  };
  for (size_t i = extents.size(); i-- > 0;) {
    Value step = steps[i];
    if (carries)
      step = builder.make<LLVM::SelectOp>(carries, add(step, builder.constant(type, 1)), step);
    Value next = add(counters[i], step);
    if (i > 0) {
      carries = builder.compare(ICmpPredicate::uge, next, extents[i]);
      next =
          builder.make<LLVM::SelectOp>(carries, builder.make<LLVM::SubOp>(next, extents[i]), next);
    }
    builder.store(next, slots[i]);
  }
}

Operation *walk(Builder &builder, ArrayRef<Value> extents, Value begin, Value end, Value stride,
                Body body) {
  if (extents.size() == 1)
    return builder.loop(begin, end, stride, [&](Value index) { body(index); });
  Operation *latch = nullptr;
  builder.ifThen(builder.compare(ICmpPredicate::ult, begin, end), [&] {
    Odometer odometer(builder, extents, begin, stride);
    latch = builder.loop(begin, end, stride, [&](Value) { odometer.visit(builder, body); });
  });
  return latch;
}

} // namespace ompjit::lowering::constructs
