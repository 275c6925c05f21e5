#include "lowering/ir/Markers.h"
#include "lowering/kernel/constructs/State.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using LLVM::AtomicBinOp;
using LLVM::AtomicOrdering;

namespace ompjit::lowering::constructs {
namespace {

/// Any atomic construct: an optional change to `x`, and an optional capture of its value.
struct Atomic {
  Value x;
  Type type;
  Value written;
  Region *update = nullptr;
  Value capture;
  bool capturesNew = false;
  AtomicOrdering ordering = AtomicOrdering::monotonic;
  StringRef scope;
};

AtomicOrdering orderingOf(Operation *op) {
  auto kind = dyn_cast_if_present<omp::ClauseMemoryOrderKindAttr>(
      op->getInherentAttr("memory_order").value_or(nullptr));
  switch (kind ? kind.getValue() : omp::ClauseMemoryOrderKind::Relaxed) {
  case omp::ClauseMemoryOrderKind::Seq_cst:
    return AtomicOrdering::seq_cst;
  case omp::ClauseMemoryOrderKind::Acq_rel:
    return AtomicOrdering::acq_rel;
  case omp::ClauseMemoryOrderKind::Acquire:
    return AtomicOrdering::acquire;
  case omp::ClauseMemoryOrderKind::Release:
    return AtomicOrdering::release;
  case omp::ClauseMemoryOrderKind::Relaxed:
    break;
  }
  return AtomicOrdering::monotonic;
}

Atomic describe(Operation *op) {
  Atomic atomic{.ordering = orderingOf(op)};
  op->walk([&](Operation *part) {
    if (auto read = dyn_cast<omp::AtomicReadOp>(part)) {
      atomic.capturesNew = static_cast<bool>(atomic.x);
      atomic.x = read.getX();
      atomic.type = read.getElementType();
      atomic.capture = read.getV();
    } else if (auto write = dyn_cast<omp::AtomicWriteOp>(part)) {
      atomic.x = write.getX();
      atomic.written = write.getExpr();
      atomic.type = write.getExpr().getType();
    } else if (auto update = dyn_cast<omp::AtomicUpdateOp>(part)) {
      atomic.x = update.getX();
      atomic.update = &update.getRegion();
      atomic.type = update.getRegion().getArgument(0).getType();
    }
  });
  return atomic;
}

/// `select (a < b), a, b` and its kin, as Flang writes `min` and `max`.
std::optional<AtomicBinOp> matchMinMax(LLVM::SelectOp select) {
  auto test = select.getCondition().getDefiningOp<LLVM::ICmpOp>();
  if (!test || test.getLhs() != select.getTrueValue() || test.getRhs() != select.getFalseValue())
    return std::nullopt;
  if (test.getPredicate() == LLVM::ICmpPredicate::slt)
    return AtomicBinOp::min;
  if (test.getPredicate() == LLVM::ICmpPredicate::sgt)
    return AtomicBinOp::max;
  return std::nullopt;
}

/// The hardware operation and operand that an update amounts to, if there is one.
std::optional<std::pair<AtomicBinOp, Value>> matchInstruction(Region &update) {
  Operation *last = update.front().getTerminator()->getOperand(0).getDefiningOp();
  if (!last || last->getNumOperands() < 2 || last->getParentRegion() != &update)
    return std::nullopt;
  Value old = update.getArgument(0);
  Value left = last->getOperands().take_back(2)[0], right = last->getOperands().back();
  if (right == old && !isa<LLVM::SubOp, LLVM::FSubOp>(last))
    std::swap(left, right);
  if (left != old || right.getParentRegion() == &update)
    return std::nullopt;
  auto kind = llvm::TypeSwitch<Operation *, std::optional<AtomicBinOp>>(last)
                  .Case([](LLVM::AddOp) { return AtomicBinOp::add; })
                  .Case([](LLVM::SubOp) { return AtomicBinOp::sub; })
                  .Case([](LLVM::AndOp) { return AtomicBinOp::_and; })
                  .Case([](LLVM::OrOp) { return AtomicBinOp::_or; })
                  .Case([](LLVM::XOrOp) { return AtomicBinOp::_xor; })
                  .Case([](LLVM::SMaxOp) { return AtomicBinOp::max; })
                  .Case([](LLVM::SMinOp) { return AtomicBinOp::min; })
                  .Case([](LLVM::UMaxOp) { return AtomicBinOp::umax; })
                  .Case([](LLVM::UMinOp) { return AtomicBinOp::umin; })
                  .Case([](LLVM::FAddOp) { return AtomicBinOp::fadd; })
                  .Case([](LLVM::FSubOp) { return AtomicBinOp::fsub; })
                  .Case(matchMinMax)
                  .Default([](Operation *) { return std::nullopt; });
  if (!kind)
    return std::nullopt;
  return std::pair(*kind, right);
}

/// Moves out of an update what does not depend on the old value, so that no retry repeats it.
void hoistInvariants(Region &update, Operation *before) {
  for (Operation &op : llvm::make_early_inc_range(update.front().without_terminator()))
    if (isPure(&op) && llvm::none_of(op.getOperands(), [&](Value operand) {
          return operand.getParentRegion() == &update;
        }))
      op.moveBefore(before);
}

Value newValue(Builder &builder, const Atomic &atomic, Value old) {
  return atomic.update ? builder.copy(*atomic.update, old)[0] : atomic.written;
}

/// A relaxed update that would change nothing counts as having happened when `x` was read. So a
/// maximum or a flag soon stops writing, however many threads update it.
Value retryUntilSwapped(Builder &builder, const Atomic &atomic, unsigned size) {
  Type bits = atomic.type.isIntOrFloat() ? builder.getIntegerType(size * 8) : atomic.type;
  auto as = [&](Type type, Value value) -> Value {
    return value.getType() == type ? value : builder.make<LLVM::BitcastOp>(type, value);
  };
  Value first = builder.make<LLVM::LoadOp>(bits, atomic.x, size, false, false, false, false,
                                           AtomicOrdering::monotonic);
  Block *head = builder.getInsertionBlock();
  Block *rest = builder.split();
  Block *attempt = builder.createBlock(rest, bits, builder.getLoc());
  Value old = as(atomic.type, attempt->getArgument(0));
  Value next = as(bits, newValue(builder, atomic, old));
  if (atomic.ordering == AtomicOrdering::monotonic) {
    Value changes = builder.compare(LLVM::ICmpPredicate::ne, next, attempt->getArgument(0));
    Block *swap = builder.split();
    builder.make<LLVM::CondBrOp>(changes, swap, rest);
    builder.setInsertionPointToStart(swap);
  }
  Value outcome =
      builder.make<LLVM::AtomicCmpXchgOp>(atomic.x, attempt->getArgument(0), next, atomic.ordering,
                                          AtomicOrdering::monotonic, StringRef(), size);
  Value seen = builder.make<LLVM::ExtractValueOp>(outcome, ArrayRef<int64_t>{0});
  Value swapped = builder.make<LLVM::ExtractValueOp>(outcome, ArrayRef<int64_t>{1});
  builder.make<LLVM::CondBrOp>(swapped, rest, ValueRange(), attempt, seen);
  builder.setInsertionPointToEnd(head);
  builder.make<LLVM::BrOp>(first, attempt);
  builder.setInsertionPointToStart(rest);
  return old;
}

/// Gives the value that `x` had, or null for a plain write.
Value emitLockFree(Builder &builder, const Atomic &atomic, unsigned size) {
  // A load cannot release, nor a store acquire.
  auto onlyHalf = [&](AtomicOrdering half) {
    if (atomic.ordering == AtomicOrdering::acq_rel || atomic.ordering == half)
      return half;
    return atomic.ordering == AtomicOrdering::seq_cst ? atomic.ordering : AtomicOrdering::monotonic;
  };
  auto instruction = [&](AtomicBinOp kind, Value operand) -> Value {
    // Hardware adds more types than it subtracts, and only additions are gathered.
    if (kind == AtomicBinOp::fsub) {
      kind = AtomicBinOp::fadd;
      operand = builder.make<LLVM::FNegOp>(operand);
    } else if (kind == AtomicBinOp::sub) {
      kind = AtomicBinOp::add;
      operand = builder.make<LLVM::SubOp>(builder.constant(atomic.type, 0), operand);
    }
    return builder.make<LLVM::AtomicRMWOp>(kind, atomic.x, operand, atomic.ordering, atomic.scope,
                                           size);
  };
  if (atomic.update) {
    auto match = matchInstruction(*atomic.update);
    return match ? instruction(match->first, match->second)
                 : retryUntilSwapped(builder, atomic, size);
  }
  if (!atomic.written)
    return builder.make<LLVM::LoadOp>(atomic.type, atomic.x, size, false, false, false, false,
                                      onlyHalf(AtomicOrdering::acquire));
  if (atomic.capture)
    return instruction(AtomicBinOp::xchg, atomic.written);
  builder.make<LLVM::StoreOp>(atomic.written, atomic.x, size, false, false, false,
                              onlyHalf(AtomicOrdering::release));
  return {};
}

bool fitsHardware(Type type) {
  return isa<LLVM::LLVMPointerType>(type) ||
         (type.isIntOrFloat() && llvm::is_contained({8, 16, 32, 64}, type.getIntOrFloatBitWidth()));
}

} // namespace

void lowerAtomic(State &state, Operation *op) {
  Atomic atomic = describe(op);
  if (atomic.update)
    hoistInvariants(*atomic.update, op);
  Builder builder(op);
  auto capture = [&](Value old) {
    if (atomic.capture)
      builder.store(atomic.capturesNew ? newValue(builder, atomic, old) : old, atomic.capture);
  };
  auto emitPlain = [&] {
    Value old = builder.load(atomic.type, atomic.x);
    if (Value next = newValue(builder, atomic, old))
      builder.store(next, atomic.x);
    capture(old);
  };
  // A lone thread keeps an update as one instruction only so that lanes can take turns at it.
  if (state.isAlone && fitsHardware(atomic.type)) {
    if (!atomic.update || !matchInstruction(*atomic.update))
      return emitPlain();
    atomic.ordering = AtomicOrdering::monotonic;
    atomic.scope = "singlethread";
  }
  if (fitsHardware(atomic.type))
    return capture(emitLockFree(builder, atomic, state.sizeOf(atomic.type)));
  underLock(state, builder, markers::atomicLock, emitPlain);
}

} // namespace ompjit::lowering::constructs
