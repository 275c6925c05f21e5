#include "lowering/kernel/facts/Updates.h"

#include "lowering/kernel/facts/SameValue.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ompjit::lowering::facts {
namespace {

enum class Operator { None, Sum, Product, Minimum, Maximum, And, Or, Xor, Other };

/// Whether `op` only changes the form of a value: its parts, or its kind.
bool isReshaping(Operation *op) {
  if (auto test = dyn_cast<LLVM::ICmpOp>(op))
    return test.getPredicate() == LLVM::ICmpPredicate::ne && matchPattern(test.getRhs(), m_Zero());
  return isa<LLVM::ExtractValueOp, LLVM::InsertValueOp, LLVM::FPExtOp, LLVM::FPTruncOp,
             LLVM::SExtOp, LLVM::TruncOp>(op) ||
         (isa<LLVM::ZExtOp>(op) && op->getOperand(0).getType().isInteger(1));
}

/// What taking `chosen` computes, when `test` compares it with another value and has `outcome`.
Operator extremumOf(Operation *test, Value chosen, bool outcome, const PointsTo &pointsTo) {
  StringRef relation = llvm::TypeSwitch<Operation *, StringRef>(test)
                           .Case<LLVM::ICmpOp, LLVM::FCmpOp>([](auto compare) {
                             return LLVM::stringifyEnum(compare.getPredicate()).take_back(2);
                           })
                           .Default(StringRef());
  bool isGreater = relation == "gt" || relation == "ge";
  if (!isGreater && relation != "lt" && relation != "le")
    return Operator::Other;
  bool isLeft = isSameValue(chosen, test->getOperand(0), pointsTo);
  if (!isLeft && !isSameValue(chosen, test->getOperand(1), pointsTo))
    return Operator::Other;
  return (isGreater == isLeft) == outcome ? Operator::Maximum : Operator::Minimum;
}

Operator operatorOf(Operation *op, const PointsTo &pointsTo) {
  auto is = [](Operator result) { return [result](auto) { return result; }; };
  return llvm::TypeSwitch<Operation *, Operator>(op)
      .Case<LLVM::AddOp, LLVM::FAddOp, LLVM::SubOp, LLVM::FSubOp>(is(Operator::Sum))
      .Case<LLVM::MulOp, LLVM::FMulOp>(is(Operator::Product))
      .Case<LLVM::MinNumOp, LLVM::MinimumOp, LLVM::SMinOp, LLVM::UMinOp>(is(Operator::Minimum))
      .Case<LLVM::MaxNumOp, LLVM::MaximumOp, LLVM::SMaxOp, LLVM::UMaxOp>(is(Operator::Maximum))
      .Case<LLVM::AndOp>(is(Operator::And))
      .Case<LLVM::OrOp>(is(Operator::Or))
      .Case<LLVM::XOrOp>(is(Operator::Xor))
      .Case([](LLVM::ICmpOp test) {
        bool isEquivalence =
            test.getLhs().getType().isInteger(1) && test.getPredicate() <= LLVM::ICmpPredicate::ne;
        return isEquivalence ? Operator::Xor : Operator::None;
      })
      .Case<LLVM::FCmpOp>(is(Operator::None))
      .Case([&](LLVM::SelectOp choice) {
        Operation *test = choice.getCondition().getDefiningOp();
        if (!test)
          return Operator::Other;
        Operator kind = extremumOf(test, choice.getTrueValue(), true, pointsTo);
        return kind == extremumOf(test, choice.getFalseValue(), false, pointsTo) ? kind
                                                                                 : Operator::Other;
      })
      .Default(Operator::Other);
}

/// The one operator that a combiner applies to the data, leaving its address arithmetic aside.
Operator operatorOf(omp::DeclareReductionOp declaration, const PointsTo &pointsTo) {
  SetVector<Operation *> computing;
  auto add = [&](Value value) {
    Operation *op = value.getDefiningOp();
    if (op && !isa<LLVM::LoadOp, LLVM::ConstantOp, LLVM::UndefOp, LLVM::PoisonOp>(op))
      computing.insert(op);
  };
  for (Operation &op : declaration.getReductionRegion().getOps())
    if (isa<LLVM::StoreOp, omp::YieldOp>(op) && op.getNumOperands())
      add(op.getOperand(0));
    else if (isa<LLVM::CallOp>(op))
      return Operator::Other;

  Operator found = Operator::None;
  for (size_t next = 0; next < computing.size(); ++next) {
    Operation *op = computing[next];
    llvm::for_each(op->getOperands(), add);
    Operator kind = isReshaping(op) ? Operator::None : operatorOf(op, pointsTo);
    if (kind != Operator::None)
      found = found == Operator::None || found == kind ? kind : Operator::Other;
  }
  return found == Operator::None ? Operator::Other : found;
}

class Tracer {
public:
  Tracer(ReductionUse &use, Operator kind, const PointsTo &pointsTo)
      : use(use), kind(kind), pointsTo(pointsTo) {}

  /// Follows what `load` reads to the stores that it decides.
  void trace(LLVM::LoadOp load) {
    SetVector<Value> running;
    running.insert(load);
    for (size_t next = 0; next < running.size(); ++next)
      for (OpOperand &use : running[next].getUses())
        traceUse(use, load, running);

    for (Value value : llvm::drop_begin(running)) {
      Operation *op = value.getDefiningOp();
      bool usesCopyTwice = !readers.insert(value).second;
      if (!op || !appliesOperator(op, running) || (usesCopyTwice && !isReshaping(op)))
        changeOtherwise(op ? op : load);
    }
  }

  /// Call it once all loads are traced.
  void checkStores(ArrayRef<LLVM::StoreOp> stores) {
    // Storing one constant is an update too, if combining that with itself changes nothing.
    bool isIdempotent = llvm::is_contained(
        {Operator::Minimum, Operator::Maximum, Operator::And, Operator::Or}, kind);
    for (LLVM::StoreOp store : stores) {
      Value stored = store.getValue();
      while (stored.getDefiningOp<LLVM::ZExtOp>())
        stored = stored.getDefiningOp()->getOperand(0);
      if (!updates.contains(store) && !(isIdempotent && matchPattern(stored, m_Constant()) &&
                                        llvm::all_of(stores, [&](LLVM::StoreOp other) {
                                          return isSameValue(other.getValue(), store.getValue(),
                                                             pointsTo);
                                        })))
        changeOtherwise(store);
    }
    // Where the combiner is the user's own, any change that builds on the old value passes for it.
    if (kind == Operator::Other) {
      const auto *blind =
          llvm::find_if(stores, [&](Operation *store) { return !dependent.contains(store); });
      use.otherChange = blind == stores.end() ? nullptr : *blind;
    }
  }

  void observe(Operation *op) { use.observer = use.observer ? use.observer : op; }
  void changeOtherwise(Operation *op) { use.otherChange = use.otherChange ? use.otherChange : op; }

private:
  bool isInCopy(Value address) const { return use.copy.contains(pointsTo.of(address)); }

  void traceStore(LLVM::StoreOp store, LLVM::LoadOp load, SetVector<Value> &running) {
    if (isSameValue(store.getAddr(), load.getAddr(), pointsTo))
      updates.insert(store);
    else if (!isInCopy(store.getAddr()) && !traceTemporary(baseOf(store.getAddr()), running))
      observe(store);
    dependent.insert(store);
  }

  /// Array syntax computes into a temporary. All that is loaded from one is then a running value.
  bool traceTemporary(Value address, SetVector<Value> &running) {
    std::optional<Object> object = pointsTo.madeBy(baseOf(address));
    return object && !pointsTo.isGiven(*object) &&
           llvm::all_of(address.getUses(), [&](OpOperand &use) {
             Operation *user = use.getOwner();
             if (isa<LLVM::LoadOp>(user))
               running.insert(user->getResult(0));
             return isa<LLVM::LoadOp>(user) ||
                    (isa<LLVM::StoreOp>(user) && use.getOperandNumber() == 1) ||
                    (isa<LLVM::GEPOp>(user) && traceTemporary(user->getResult(0), running));
           });
  }

  void traceUse(OpOperand &use, LLVM::LoadOp load, SetVector<Value> &running) {
    Operation *user = use.getOwner();
    auto branch = dyn_cast<BranchOpInterface>(user);
    if (auto store = dyn_cast<LLVM::StoreOp>(user); store && use.get() == store.getValue())
      traceStore(store, load, running);
    else if (auto passed =
                 branch ? branch.getSuccessorBlockArgument(use.getOperandNumber()) : std::nullopt)
      running.insert(*passed);
    else if (auto choice = dyn_cast<LLVM::CondBrOp>(user))
      traceBranch(choice, load, running);
    else if (isMemoryEffectFree(user) && user->getNumResults() == 1)
      running.insert(user->getResult(0));
    else
      observe(user);
  }

  /// Until its sides meet again, a branch on the running value may only compute and change the
  /// copy.
  void traceBranch(LLVM::CondBrOp branch, LLVM::LoadOp load, SetVector<Value> &running) {
    Block *join =
        postDominance.findNearestCommonDominator(branch.getTrueDest(), branch.getFalseDest());
    if (!join)
      return observe(branch);
    SetVector<Block *> decided;
    decided.insert(join);
    decided.insert_range(branch->getSuccessors());
    for (size_t next = 1; next < decided.size(); ++next)
      decided.insert_range(decided[next]->getSuccessors());
    if (branch->getBlock() != join && decided.contains(branch->getBlock()))
      return observe(branch);

    for (Block *block : decided)
      running.insert_range(block->getArguments());
    for (Block *block : llvm::drop_begin(decided))
      for (Operation &op : block->without_terminator()) {
        auto store = dyn_cast<LLVM::StoreOp>(op);
        if (store &&
            (isInCopy(store.getAddr()) || isSameValue(store.getAddr(), load.getAddr(), pointsTo)))
          dependent.insert(store);
        else if (!isa<LLVM::LoadOp>(op) && !isMemoryEffectFree(&op) && !fillsTemporary(op))
          observe(&op);
        if (store && decided.size() == 2 && keepsExtremum(branch, store, load))
          updates.insert(store);
      }
  }

  /// `if (x > m) m = x`
  bool keepsExtremum(LLVM::CondBrOp branch, LLVM::StoreOp store, LLVM::LoadOp load) const {
    Operation *test = branch.getCondition().getDefiningOp();
    return test && llvm::is_contained(test->getOperands(), load.getResult()) &&
           isSameValue(store.getAddr(), load.getAddr(), pointsTo) && kind != Operator::Other &&
           extremumOf(test, store.getValue(), store->getBlock() == branch.getTrueDest(),
                      pointsTo) == kind;
  }

  /// Whether `op` copies a descriptor that only its own block then reads.
  static bool fillsTemporary(Operation &op) {
    auto copy = dyn_cast<LLVM::MemcpyOp>(op);
    return copy && copy.getDst().getDefiningOp<LLVM::AllocaOp>() &&
           llvm::all_of(copy.getDst().getUsers(),
                        [&](Operation *user) { return user->getBlock() == op.getBlock(); });
  }

  bool appliesOperator(Operation *op, const SetVector<Value> &running) const {
    if (isReshaping(op))
      return true;
    Operator applied = operatorOf(op, pointsTo);
    // A comparison is judged by the choice that it makes.
    if (applied == Operator::None)
      return llvm::all_of(op->getUsers(), llvm::IsaPred<LLVM::SelectOp, LLVM::CondBrOp>);
    if (applied != kind || kind == Operator::Other)
      return false;
    bool left = running.contains(op->getOperands().drop_back().back());
    bool right = running.contains(op->getOperands().back());
    return left != right && (left || !isa<LLVM::SubOp, LLVM::FSubOp>(op));
  }

  ReductionUse &use;
  Operator kind;
  const PointsTo &pointsTo;
  PostDominanceInfo postDominance;
  DenseSet<Operation *> dependent; ///< The stores that the running value decides.
  DenseSet<Operation *> updates;   ///< Those of them that put it back where it came from.
  DenseSet<Value> readers;         ///< What is computed from any of the loads.
};

} // namespace

ReductionUse findReductionUse(Operation *construct, ReductionItem item, const PointsTo &pointsTo,
                              Summaries &summaries) {
  // Of an array, the copy's descriptor is only read, which shows nothing.
  ReductionUse use;
  Objects parts = pointsTo.reachableFrom(pointsTo.of(item.copy));
  for (Object object : llvm::make_first_range(summaries.of(construct->getRegion(0)).written))
    if (parts.test(object) && !pointsTo.isGiven(object))
      use.copy.set(object);

  Operator kind = operatorOf(item.declaration, pointsTo);
  Tracer tracer(use, kind, pointsTo);
  SmallVector<LLVM::StoreOp> stores;
  pointsTo.walkClosure(construct, [&](Operation *op) {
    if (op == construct || op->getParentOfType<omp::DeclareReductionOp>())
      return;
    for (auto [recipe, original, copy] : pointsTo.copiesOf(op)) {
      auto inner = dyn_cast<omp::DeclareReductionOp>(recipe);
      if (!inner || !pointsTo.reachableFrom(pointsTo.of(original)).intersects(use.copy))
        continue;
      if (inner != item.declaration &&
          (operatorOf(inner, pointsTo) != kind || kind == Operator::Other))
        tracer.changeOtherwise(op);
    }
    for (const Access &access : accessesOf(op, pointsTo)) {
      if (!objectsOf(access, pointsTo).intersects(use.copy))
        continue;
      if (auto load = dyn_cast<LLVM::LoadOp>(op))
        tracer.trace(load);
      else if (auto store = dyn_cast<LLVM::StoreOp>(op))
        stores.push_back(store);
      else
        tracer.observe(op);
    }
  });
  tracer.checkStores(stores);
  use.isAssociative = kind != Operator::Other && !use.otherChange;
  return use;
}

} // namespace ompjit::lowering::facts
