#include "lowering/kernel/facts/SameValue.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace ompjit::lowering::facts {
namespace {

class Comparison {
public:
  explicit Comparison(const PointsTo &pointsTo) : pointsTo(pointsTo) {}

  bool same(Value one, Value other) {
    if (one == other)
      return true;
    Operation *left = one.getDefiningOp(), *right = other.getDefiningOp();
    if (one.getType() == other.getType() && (isLinear(left) || isLinear(right)))
      return cancel(one, other);
    if (!left || !right || left->getName() != right->getName() ||
        one.getType() != other.getType() || !spend())
      return false;
    if (isa<LLVM::AllocaOp>(left)) {
      LLVM::MemcpyOp first = onlyWriter(one), second = onlyWriter(other);
      return first && second && same(first.getSrc(), second.getSrc()) &&
             isUnchanged(first.getSrc(), first, second);
    }
    if (auto load = dyn_cast<LLVM::LoadOp>(left))
      return same(load.getAddr(), right->getOperand(0)) && isUnchanged(load.getAddr(), left, right);
    return isPure(left) && left->getPropertiesAsAttribute() == right->getPropertiesAsAttribute() &&
           llvm::equal(left->getOperands(), right->getOperands(),
                       [&](Value a, Value b) { return same(a, b); });
  }

private:
  bool spend() {
    budget -= budget > 0;
    return budget > 0;
  }

  static std::optional<uint64_t> constantOf(Value value) {
    APInt number;
    return matchPattern(value, m_ConstantInt(&number)) ? std::optional(number.getLimitedValue())
                                                       : std::nullopt;
  }

  static bool isLinear(Operation *op) {
    return isa_and_present<LLVM::AddOp, LLVM::SubOp>(op) ||
           (isa_and_present<LLVM::MulOp>(op) && constantOf(op->getOperand(1)));
  }

  /// Whether the difference of two sums has no term left, in wrapping arithmetic.
  bool cancel(Value one, Value other) {
    SmallVector<std::pair<Value, uint64_t>> pending{{one, 1}, {other, -1}}, terms;
    uint64_t constant = 0;
    while (!pending.empty()) {
      auto [value, factor] = pending.pop_back_val();
      Operation *op = value.getDefiningOp();
      if (!spend())
        return false;
      if (std::optional<uint64_t> number = constantOf(value)) {
        constant += factor * *number;
      } else if (!isLinear(op)) {
        auto *known = llvm::find_if(terms, [&](auto &term) { return same(term.first, value); });
        (known == terms.end() ? terms.emplace_back(value, 0) : *known).second += factor;
      } else if (isa<LLVM::MulOp>(op)) {
        pending.emplace_back(op->getOperand(0), factor * *constantOf(op->getOperand(1)));
      } else {
        pending.emplace_back(op->getOperand(0), factor);
        pending.emplace_back(op->getOperand(1), isa<LLVM::SubOp>(op) ? -factor : factor);
      }
    }
    return constant == 0 && llvm::all_of(terms, [](auto &term) { return term.second == 0; });
  }

  /// The copy that fills a temporary, if all else only reads it.
  static LLVM::MemcpyOp onlyWriter(Value temporary) {
    LLVM::MemcpyOp writer;
    for (Operation *user : temporary.getUsers())
      if (auto copy = dyn_cast<LLVM::MemcpyOp>(user); copy && !writer && copy.getDst() == temporary)
        writer = copy;
      else if (!isa<LLVM::GEPOp>(user) ||
               !llvm::all_of(user->getUsers(), llvm::IsaPred<LLVM::LoadOp>))
        return {};
    return writer;
  }

  /// Whether nothing writes at `address` between two ops, of which one leads straight to the other.
  bool isUnchanged(Value address, Operation *one, Operation *other) {
    return isUnchangedFrom(address, one, other) || isUnchangedFrom(address, other, one);
  }

  bool isUnchangedFrom(Value address, Operation *first, Operation *last) {
    // A temporary's one write is the copy that `same` has compared.
    if (baseOf(address).getDefiningOp<LLVM::AllocaOp>() && onlyWriter(baseOf(address)))
      return true;
    for (Operation *op = last; op != first;) {
      Block *before = op->getBlock()->getSinglePredecessor();
      op = op->getPrevNode() ? op->getPrevNode() : before ? &before->back() : nullptr;
      if (!op || !spend() || mayWrite(op, pointsTo.of(address)))
        return false;
    }
    return true;
  }

  bool mayWrite(Operation *op, const Objects &objects) const {
    if (auto call = dyn_cast<LLVM::CallOp>(op); call || op->getNumRegions())
      if (!call || !pointsTo.calleeOf(call) || !pointsTo.calleeOf(call).isExternal())
        return true;
    return llvm::any_of(accessesOf(op, pointsTo), [&](const Access &access) {
      return access.writes && pointsTo.mayMeet(objectsOf(access, pointsTo), objects);
    });
  }

  const PointsTo &pointsTo;
  /// Bounds the time of one comparison, in ops that are looked at.
  unsigned budget = 20'000;
};

} // namespace

bool isSameValue(Value one, Value other, const PointsTo &pointsTo) {
  return Comparison(pointsTo).same(one, other);
}

} // namespace ompjit::lowering::facts
