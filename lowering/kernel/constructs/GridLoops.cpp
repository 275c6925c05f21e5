#include "lowering/kernel/constructs/GridLoops.h"

#include "lowering/ir/Markers.h"
#include "lowering/kernel/constructs/Odometer.h"
#include "lowering/support/Compilation.h"
#include "lowering/support/Remarks.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using LLVM::ICmpPredicate;

namespace ompjit::lowering::constructs {
namespace {

/// With `unlessCounted`, LLVM may still unroll a loop whose trip count is a constant.
void forbidUnrolling(Operation *latch, bool unlessCounted = false) {
  MLIRContext *context = latch->getContext();
  BoolAttr yes = BoolAttr::get(context, true), always = unlessCounted ? BoolAttr() : yes;
  auto unrolling = LLVM::LoopUnrollAttr::get(context, /*disable=*/always, /*count=*/{},
                                             /*runtimeDisable=*/yes, {}, {}, {}, {});
  cast<LLVM::BrOp>(latch).setLoopAnnotationAttr(LLVM::LoopAnnotationAttr::get(
      context, {}, {}, {}, unrolling, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}));
}

class GridLoop {
public:
  GridLoop(Builder &builder, const IterationSpace &space, const LoopShape &shape, Body body)
      : builder(builder), space(space), plan(space.plan), shape(shape), body(body),
        order(plan.order), type(builder.getIntegerType(space.narrow ? 32 : 64)),
        total(builder.resize(space.total, type)) {
    if (order.empty())
      llvm::append_range(order, llvm::seq<int>(space.extents.size()));
    for (int loop : order)
      extents.push_back(builder.resize(space.extents[loop], type));
  }

  void emitStride() {
    Workers workers = workersOf(builder, space, type);
    // Unrolled by LLVM, the loop would cost each thread a division, to count its trips. But the
    // threads of one team may have a constant number.
    auto close = [&](Operation *latch) { forbidUnrolling(latch, !space.distribute); };
    if (plan.batch == 1)
      return close(walk(builder, extents, workers.self, total, workers.count,
                        [&](ValueRange counters) { run(counters); }));
    builder.ifThen(below(workers.self, total), [&] {
      std::optional<Odometer> odometer;
      if (extents.size() > 1)
        odometer.emplace(builder, extents, workers.self, workers.count);
      Value next = builder.allocate(type);
      builder.store(workers.self, next);
      auto visit = [&](unsigned position) {
        if (odometer)
          return odometer->visit(builder, [&](ValueRange counters) { run(counters); });
        run(add(builder.load(type, next), multiply(workers.count, number(position))));
      };
      auto whileLeft = [&](unsigned count, function_ref<void()> iterations) {
        // A batch of strides may not fit in the type, unless it fits in the loop.
        auto wide = [&](Value value) { return builder.resize(value, builder.getI64Type(), false); };
        Value span = multiply(wide(workers.count), builder.i64(count - 1));
        Value end = builder.resize(builder.make<LLVM::USubSat>(wide(total), span), type);
        return builder.whileTrue(
            [&] { return below(builder.load(type, next), end); },
            [&] {
              iterations();
              Value done = builder.make<LLVM::MulOp>(workers.count, number(count));
              builder.store(builder.make<LLVM::AddOp>(builder.load(type, next), done,
                                                      LLVM::IntegerOverflowFlags::nuw),
                            next);
            });
      };
      close(whileLeft(plan.batch, [&] { emitBatch(plan.batch, visit); }));
      forbidUnrolling(whileLeft(1, [&] { visit(0); }));
    });
  }

  NoLoopGrid emitRun(unsigned batch) {
    auto iteration = [&](Value index) { run(toCounters(builder, index, extents)); };
    if (batch == 1) {
      emitSome(1, workersOf(builder, space, type).self, 0, total, iteration);
      return {};
    }
    Value start = multiply(query(builder, "ompjit_team"), number(batch * shape.threads));
    emitSome(batch, add(start, thread()), shape.threads, total, iteration);
    return {.batch = batch};
  }

  bool fitsTiles() const {
    return plan.tileWidth && llvm::all_of(ArrayRef(order).take_back(2), [&](int loop) {
             return loop < 32 && (shape.roundLoops >> loop & 1);
           });
  }

  NoLoopGrid emitTile(unsigned batch) {
    size_t column = order.size() - 1, row = column - 1;
    unsigned width = plan.tileWidth, height = shape.threads / width * batch;
    SmallVector<Value> tiles(extents);
    auto countTiles = [&](size_t loop, unsigned size) {
      tiles[loop] = builder.make<LLVM::UDivOp>(add(extents[loop], number(size - 1)), number(size));
    };
    countTiles(column, width);
    countTiles(row, height);
    // The host never asks for tiles of an empty nest, so nothing divides by zero.
    SmallVector<Value> counters = toCounters(builder, query(builder, "ompjit_team"), tiles);
    SmallVector<Value> place = toCounters(builder, thread(), {Value(), number(width)});
    Value left = multiply(counters[column], number(width));
    Value top = multiply(counters[row], number(height));
    if (plan.transposes)
      builder.call(markers::tileStart, {left, top, extents[column], extents[row], thread(),
                                        number(shape.threads), number(width), number(height)});
    Value ownColumn = add(left, place[1]), firstRow = add(top, multiply(place[0], number(batch)));
    builder.ifThen(below(ownColumn, extents[column]), [&] {
      emitSome(batch, firstRow, 1, extents[row], [&](Value ownRow) {
        counters[column] = ownColumn;
        counters[row] = ownRow;
        if (plan.transposes) {
          counters[column] = builder.call(markers::tileColumn, ownColumn, type);
          counters[row] = builder.call(markers::tileRow, {counters[column], ownRow}, type);
        }
        run(counters);
      });
    });

    NoLoopGrid noLoop{.batch = batch, .tile = std::vector(order.size(), 1U)};
    noLoop.tile[order[column]] = width;
    noLoop.tile[order[row]] = height;
    return noLoop;
  }

  /// Shows planning one iteration, whose counters it can tell apart.
  void emitProbe(unsigned id) {
    // Its bound is opaque, so that the loop stays one.
    builder.loop(builder.i32(0), query(builder, "ompjit_threads"), builder.i32(1), [&](Value) {
      run(llvm::map_to_vector(order, [&](int) {
        return builder.call(markers::probeCounter, {builder.i32(id), space.total},
                            builder.getI64Type());
      }));
    });
  }

private:
  using Iteration = function_ref<void(Value)>;

  /// `counters` are in the plan's order.
  void run(ValueRange counters) {
    SmallVector<Value> asWritten(counters.size());
    for (auto [loop, counter] : llvm::zip(order, counters))
      asWritten[loop] = counter;
    body(asWritten);
  }

  /// Runs those of `first`, `first + step`, ... that are below `end`, but no more than `batch`.
  void emitSome(unsigned batch, Value first, unsigned step, Value end, Iteration iteration) {
    if (batch == 1)
      return builder.ifThen(below(first, end), [&] { iteration(first); });
    builder.ifThen(
        below(add(first, number((batch - 1) * step)), end),
        [&] {
          emitBatch(batch,
                    [&](unsigned position) { iteration(add(first, number(position * step))); });
        },
        [&] { forbidUnrolling(builder.loop(first, end, number(step), iteration)); });
  }

  void emitBatch(unsigned count, function_ref<void(unsigned)> iteration) {
    Value batch = builder.call(markers::batchStart, {}, builder.getI32Type());
    for (unsigned position = 0; position < count; ++position) {
      builder.call(markers::batchIteration, batch);
      iteration(position);
    }
  }

  Value thread() {
    return builder.make<LLVM::AndOp>(query(builder, "ompjit_thread"), number(shape.threads - 1));
  }
  Value number(int64_t value) { return builder.constant(type, value); }
  Value below(Value left, Value right) { return builder.compare(ICmpPredicate::ult, left, right); }
  Value add(Value left, Value right) { return builder.make<LLVM::AddOp>(left, right, exact); }
  Value multiply(Value left, Value right) { return builder.make<LLVM::MulOp>(left, right, exact); }

  static constexpr auto exact = LLVM::IntegerOverflowFlags::nuw | LLVM::IntegerOverflowFlags::nsw;

  Builder &builder;
  const IterationSpace &space;
  const LoopPlan &plan;
  const LoopShape &shape;
  Body body;
  SmallVector<int> order;
  Type type;
  Value total;
  SmallVector<Value> extents; ///< In `order`.
};

} // namespace

void emitGridLoop(State &state, Builder &builder, const IterationSpace &space, Body body) {
  LoopShape shape = state.options.variant.shape;
  shape.threads = state.image.tuning.threads.value_or(shape.threads);
  assert(space.facts.anySchedule && (space.facts.anyOrder || space.plan.batch == 1));
  GridLoop loop(builder, space, shape, body);
  if (space.probed)
    return loop.emitProbe(*space.probed);
  SourceLocation place = toSourceLocation(builder.getLoc());
  if (!llvm::is_sorted(space.plan.order))
    Remarks::done(place, "neighbouring threads run along loop " +
                             Twine(space.plan.order.back() + 1) +
                             " of the nest, so that their accesses coalesce");
  if (!space.noLoop) {
    Remarks::done(place, space.plan.batch > 1
                             ? "a grid stride, with the loads of " +
                                   std::to_string(space.plan.batch) + " iterations at a time"
                             : "a grid stride");
    return loop.emitStride();
  }
  unsigned batch = shape.manyWaves ? space.plan.batch : 1;
  state.image.noLoop = loop.fitsTiles() ? loop.emitTile(batch) : loop.emitRun(batch);
  std::string each =
      batch > 1 ? std::to_string(batch) + " iterations, whose loads go together" : "one iteration";
  std::string tile = llvm::join(
      llvm::map_range(state.image.noLoop->tile, [](uint32_t side) { return std::to_string(side); }),
      " x ");
  Remarks::done(place, (tile.empty() ? "" : "each team has a tile of " + tile + ", and ") +
                           (space.wsloop ? "each thread has " : "each team has ") + each);
}

} // namespace ompjit::lowering::constructs
