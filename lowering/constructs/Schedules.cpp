#include "lowering/constructs/Schedules.h"

#include "lowering/cpu/Markers.h"
#include "lowering/devicelib/Chunks.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using LLVM::ICmpPredicate;

namespace ompjit::lowering::constructs {
namespace {

using Body = function_ref<void(ValueRange)>;
using device::Schedule;

/// The counters of iteration `index`.
SmallVector<Value> toCounters(Builder &builder, Value index, ArrayRef<Value> extents) {
  SmallVector<Value> counters(extents.size());
  for (size_t i = extents.size() - 1; i > 0; --i) {
    counters[i] = builder.make<LLVM::URemOp>(index, extents[i]);
    index = builder.make<LLVM::UDivOp>(index, extents[i]);
  }
  counters[0] = index;
  return counters;
}

/// Goes through iterations `begin`, `begin + stride`, ... of a nest that has some. The counters
/// advance by addition with carry, so the loop itself never divides.
class Odometer {
public:
  Odometer(Builder &builder, ArrayRef<Value> extents, Value begin, Value stride)
      : extents(extents), steps(toCounters(builder, stride, extents)) {
    for (Value counter : toCounters(builder, begin, extents))
      builder.store(counter, slots.emplace_back(builder.allocate(begin.getType())));
  }

  /// Runs the current iteration and moves to the next.
  void visit(Builder &builder, Body body) {
    Type type = steps[0].getType();
    auto counters = llvm::map_to_vector(slots, [&](Value at) { return builder.load(type, at); });
    body(counters);
    Value carry = builder.constant(type, 0);
    auto add = [&](Value left, Value right) -> Value {
      return builder.make<LLVM::AddOp>(left, right, LLVM::IntegerOverflowFlags::nuw);
    };
    for (size_t i = extents.size(); i-- > 0;) {
      Value next = add(add(counters[i], steps[i]), carry);
      if (i > 0) {
        Value wraps = builder.compare(ICmpPredicate::uge, next, extents[i]);
        next =
            builder.make<LLVM::SelectOp>(wraps, builder.make<LLVM::SubOp>(next, extents[i]), next);
        carry = builder.resize(wraps, type, /*isSigned=*/false);
      }
      builder.store(next, slots[i]);
    }
  }

private:
  ArrayRef<Value> extents;
  SmallVector<Value> steps, slots;
};

/// Runs iterations `begin`, `begin + stride`, ... below `end`. Gives the branch that closes the
/// loop.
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

void setUnrolling(Operation *latch, int count) {
  Builder builder(latch);
  auto unrolling = LLVM::LoopUnrollAttr::get(
      builder.getContext(), count == 1 ? builder.getBoolAttr(true) : BoolAttr(),
      count == 1 ? IntegerAttr() : builder.getI32IntegerAttr(count), {}, {}, {}, {}, {});
  cast<LLVM::BrOp>(latch).setLoopAnnotationAttr(LLVM::LoopAnnotationAttr::get(
      builder.getContext(), {}, {}, {}, unrolling, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}));
}

struct Workers {
  Value self, count;
};

Workers workersOf(Builder &builder, const IterationSpace &space, Type type) {
  Workers workers{builder.constant(type, 0), builder.constant(type, 1)};
  auto include = [&](StringRef self, StringRef count) {
    auto flags = LLVM::IntegerOverflowFlags::nuw | LLVM::IntegerOverflowFlags::nsw;
    Value size = builder.resize(query(builder, count), type, /*isSigned=*/false);
    Value position = builder.resize(query(builder, self), type, /*isSigned=*/false);
    workers.self = builder.make<LLVM::AddOp>(builder.make<LLVM::MulOp>(workers.self, size, flags),
                                             position, flags);
    workers.count = builder.make<LLVM::MulOp>(workers.count, size, flags);
  };
  if (space.distribute)
    include("ompjit_team", "ompjit_teams");
  if (space.wsloop)
    include("ompjit_thread", "ompjit_threads");
  return workers;
}

/// Neighbouring threads take neighbouring iterations, so that their accesses coalesce.
void emitGridStride(Builder &builder, const IterationSpace &space, Body body) {
  Type type = builder.getIntegerType(space.narrow ? 32 : 64);
  auto extents = llvm::map_to_vector(space.extents,
                                     [&](Value extent) { return builder.resize(extent, type); });
  Workers workers = workersOf(builder, space, type);
  Value total = builder.resize(space.total, type);
  if (space.covered)
    return builder.ifThen(builder.compare(ICmpPredicate::ult, workers.self, total),
                          [&] { body(toCounters(builder, workers.self, extents)); });
  // Counting the trips costs each thread a division. That pays only where few threads run many
  // short iterations, as in a reduction, and must unroll to keep enough loads in flight.
  if (!space.narrow || !space.isShort || !space.wsloop)
    return setUnrolling(walk(builder, extents, workers.self, total, workers.count, body), 1);
  builder.ifThen(builder.compare(ICmpPredicate::ult, workers.self, total), [&] {
    Value zero = builder.constant(type, 0), one = builder.constant(type, 1);
    Value beyond = builder.make<LLVM::SubOp>(builder.make<LLVM::SubOp>(total, workers.self), one);
    Value trips = builder.make<LLVM::AddOp>(builder.make<LLVM::UDivOp>(beyond, workers.count), one);
    Odometer odometer(builder, extents, workers.self, workers.count);
    setUnrolling(builder.loop(zero, trips, one, [&](Value) { odometer.visit(builder, body); }), 4);
  });
}

/// Each worker takes a rectangular block, and runs it as a nest.
void emitBlock(Builder &builder, const IterationSpace &space, Workers workers, Body body) {
  Type i64 = builder.getI64Type();
  Value block = builder.allocate(i64, sizeof(device::Block) / 8);
  auto field = [&](int offset) { return builder.element(builder.getI8Type(), block, offset); };
  builder.store(workers.self, field(offsetof(device::Block, self)));
  builder.store(workers.count, field(offsetof(device::Block, workers)));

  SmallVector<std::pair<Value, Value>> ranges;
  for (auto [index, extent] : llvm::enumerate(space.extents)) {
    // A few components inside a long dimension stay whole, so that they can be unrolled.
    Value inside = builder.i64(1);
    for (Value later : ArrayRef(space.extents).drop_front(index + 1))
      inside = builder.make<LLVM::MulOp>(inside, later);
    Value isLast = builder.make<LLVM::AndOp>(
        builder.compare(ICmpPredicate::ule, inside, builder.i64(8)),
        builder.compare(ICmpPredicate::uge, extent,
                        builder.i64(index + 1 < space.extents.size() ? 256 : 0)));
    builder.call("ompjit_cut_block", {block, extent, isLast});
    Value begin = builder.load(i64, field(offsetof(device::Block, begin)));
    Value end = builder.load(i64, field(offsetof(device::Block, end)));
    // The minima change nothing, but show the optimiser the range of the counter.
    begin = builder.make<LLVM::UMinOp>(begin, extent);
    ranges.emplace_back(begin, builder.make<LLVM::UMinOp>(end, extent));
  }

  SmallVector<Value> counters;
  std::function<void()> nest = [&] {
    if (counters.size() == ranges.size())
      return body(counters);
    auto [begin, end] = ranges[counters.size()];
    Operation *latch = builder.loop(begin, end, builder.i64(1), [&](Value counter) {
      counters.push_back(counter);
      nest();
    });
    if (space.independentIn) {
      Builder atLatch(latch);
      atLatch.call(markers::independentLoop, atLatch.i32(*space.independentIn));
    }
  };
  nest();
}

/// Runs `body` on each chunk of [begin, end) that the schedule gives to this worker.
void forEachChunk(Builder &builder, Schedule schedule, Value chunk, Value begin, Value end,
                  function_ref<void(Value, Value)> body) {
  Type i64 = builder.getI64Type();
  Value chunks = builder.allocate(i64, sizeof(device::Chunks) / 8);
  Value kind = builder.i32(static_cast<int>(schedule));
  builder.call("ompjit_start_chunks",
               {chunks, kind, begin, end, chunk ? builder.resize(chunk, i64) : builder.i64(0)});
  Block *head = builder.getInsertionBlock();
  Block *rest = builder.split();
  Block *test = builder.createBlock(rest);
  Value more = builder.call("ompjit_next_chunk", {chunks, kind}, builder.getI1Type());
  Block *work = builder.createBlock(rest);
  builder.setInsertionPoint(builder.make<LLVM::BrOp>(test));
  auto field = [&](int offset) {
    return builder.load(i64, builder.element(builder.getI8Type(), chunks, offset));
  };
  Value first = field(offsetof(device::Chunks, begin));
  body(first, field(offsetof(device::Chunks, end)));

  builder.setInsertionPointToEnd(head);
  builder.make<LLVM::BrOp>(test);
  builder.setInsertionPointToEnd(test);
  builder.make<LLVM::CondBrOp>(more, work, rest);
  builder.setInsertionPointToStart(rest);
}

/// Nothing where the clause leaves the choice to the implementation.
std::optional<Schedule> scheduleOf(omp::WsloopOp wsloop) {
  if (!wsloop)
    return std::nullopt;
  if (wsloop.getOrdered())
    return Schedule::InTurn;
  switch (wsloop.getScheduleKind().value_or(omp::ClauseScheduleKind::Auto)) {
  case omp::ClauseScheduleKind::Static:
    return Schedule::Static;
  case omp::ClauseScheduleKind::Dynamic:
    return Schedule::Dynamic;
  case omp::ClauseScheduleKind::Guided:
    return Schedule::Guided;
  default:
    return std::nullopt;
  }
}

/// Whether a program that cannot tell its threads apart may still know, from the schedule, two
/// iterations that one thread runs: of one chunk, of two loops, or a known number of threads apart.
bool promisesAnything(const State &state, omp::WsloopOp wsloop) {
  Value chunk = wsloop.getScheduleChunk();
  if (wsloop.getOrdered() || (chunk && !matchPattern(chunk, m_One())))
    return true;
  return scheduleOf(wsloop) == Schedule::Static &&
         (state.staticLoops > 1 || (chunk && state.knowsThreadCount));
}

void emitScheduled(State &state, Builder &builder, const IterationSpace &space, Body body) {
  auto run = [&](Value begin, Value end) {
    walk(builder, space.extents, begin, end, builder.i64(1), body);
  };
  auto shareInTeam = [&](Value begin, Value end) {
    omp::WsloopOp wsloop = space.wsloop;
    if (!wsloop)
      return run(begin, end);
    std::optional<Schedule> schedule = scheduleOf(wsloop);
    Value chunk = wsloop.getScheduleChunk();
    if (!schedule)
      chunk = builder.i64(state.options.gpu ? 1 : 0);
    forEachChunk(builder, schedule.value_or(Schedule::Static), chunk, begin, end, run);
  };
  omp::DistributeOp distribute = space.distribute;
  if (!distribute)
    return shareInTeam(builder.i64(0), space.total);
  forEachChunk(builder, Schedule::Distribute, distribute.getDistScheduleChunkSize(), builder.i64(0),
               space.total, shareInTeam);
}

} // namespace

bool hasFreeSchedule(const State &state, const IterationSpace &space) {
  omp::DistributeOp distribute = space.distribute;
  bool teamsFixed = distribute && distribute.getDistScheduleStatic();
  bool threadsFixed = scheduleOf(space.wsloop).has_value();
  if (state.anonymous && threadsFixed)
    threadsFixed = promisesAnything(state, space.wsloop);
  if (state.anonymous && distribute && space.wsloop)
    return !teamsFixed || !threadsFixed;
  return !teamsFixed && !threadsFixed;
}

void forEachIteration(State &state, Builder &builder, const IterationSpace &space, Body body) {
  bool isShared = space.distribute || space.wsloop;
  // One thread runs a worksharing loop in order under any schedule.
  bool isTrivial = !isShared || (!space.distribute && state.options.variant.maxThreads == 1);
  if (!space.isFree && !isTrivial)
    return emitScheduled(state, builder, space, body);
  if (state.options.gpu && !isTrivial) {
    state.image.coversLoop |= space.covered;
    return emitGridStride(builder, space, body);
  }

  Workers workers = workersOf(builder, space, builder.getI64Type());
  std::optional<Schedule> schedule = scheduleOf(space.wsloop);
  if (isTrivial || (schedule != Schedule::Dynamic && schedule != Schedule::Guided))
    return emitBlock(builder, space, workers, body);
  // The clause warns of uneven iterations, which small blocks dealt in turn even out.
  Value blocks = builder.make<LLVM::MulOp>(workers.count, builder.i64(32));
  builder.loop(workers.self, blocks, workers.count,
               [&](Value block) { emitBlock(builder, space, {block, blocks}, body); });
}

} // namespace ompjit::lowering::constructs
