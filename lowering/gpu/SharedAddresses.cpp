#include "lowering/gpu/SharedAddresses.h"

#include "lowering/gpu/AddressAlgebra.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ompjit::lowering {
namespace {

using gpu::AddressAlgebra;
using Product = AddressAlgebra::Product;
using Sum = AddressAlgebra::Sum;

/// An address that lies further back would be kept in registers for too long.
constexpr size_t mostCandidates = 64;
/// Each pointer that advances holds two registers throughout its loop.
constexpr unsigned mostPointers = 6;

Use *addressOf(Instruction &instruction) {
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return &instruction.getOperandUse(0);
  return isa<StoreInst>(instruction) ? &instruction.getOperandUse(1) : nullptr;
}

/// Computes before a loop what an address is in its first trip, even if that trip makes no access.
/// So the copies may wrap. Null unless all that varies is 64-bit arithmetic on its integer
/// counters.
Value *inFirstTrip(Value *value, const Loop &loop, DenseMap<Value *, Value *> &copies) {
  if (loop.isLoopInvariant(value))
    return value;
  if (auto found = copies.find(value); found != copies.end())
    return found->second;
  auto &instruction = *cast<Instruction>(value);
  if (auto *counter = dyn_cast<PHINode>(value))
    return counter->getParent() == loop.getHeader() && counter->getType()->isIntegerTy()
               ? counter->getIncomingValueForBlock(loop.getLoopPredecessor())
               : nullptr;
  bool isModular = isa<GetElementPtrInst, SExtInst, ZExtInst>(instruction) ||
                   (isa<BinaryOperator>(instruction) && !instruction.isIntDivRem() &&
                    instruction.getType()->isIntegerTy(64));
  SmallVector<Value *> operands;
  for (Value *operand : instruction.operand_values())
    if (!isModular || !operands.emplace_back(inFirstTrip(operand, loop, copies)))
      return copies[value] = nullptr;

  IRBuilder<InstSimplifyFolder> builder(value->getContext(),
                                        InstSimplifyFolder(instruction.getDataLayout()));
  builder.SetInsertPoint(loop.getLoopPredecessor()->getTerminator());
  if (auto *element = dyn_cast<GetElementPtrInst>(value))
    return copies[value] = builder.CreateGEP(element->getSourceElementType(), operands[0],
                                             ArrayRef(operands).drop_front());
  // As the algebra reads them, a `zext nneg` extends the sign, and an `or disjoint` adds.
  if (isa<CastInst>(instruction))
    return copies[value] = builder.CreateIntCast(operands[0], value->getType(),
                                                 match(value, m_SExtLike(m_Value())));
  Instruction::BinaryOps opcode = match(value, m_DisjointOr(m_Value(), m_Value()))
                                      ? Instruction::Add
                                      : cast<BinaryOperator>(value)->getOpcode();
  return copies[value] = builder.CreateBinOp(opcode, operands[0], operands[1]);
}

class Sharer {
public:
  explicit Sharer(Function &function)
      : algebra(function.getDataLayout()), dominators(function), loops(dominators) {}

  /// Null if the access keeps its address.
  Value *visit(Instruction &access, Value *pointer) {
    AddressAlgebra::Address address = algebra.of(pointer);
    if (address.terms.empty())
      return nullptr;
    std::vector<Known> &sameBase = known[address.base];
    Value *derived = nullptr;
    if (std::optional<Step> step = findStep(access, address, sameBase)) {
      IRBuilder<> builder(&access);
      derived = step->from->pointer;
      if (!step->stride.empty())
        derived = builder.CreatePtrAdd(derived, strideAt(access, step->stride));
      // The back end folds an offset only into the access that it stands beside.
      Known entry{&access, derived, address.terms, step->from->constant};
      if (address.constant != entry.constant)
        derived = builder.CreatePtrAdd(
            derived, builder.getInt64(uint64_t(address.constant) - uint64_t(entry.constant)));
      sameBase.push_back(std::move(entry));
    } else {
      derived = advanceWithLoop(access, pointer, address.terms);
      sameBase.push_back({&access, derived ? derived : pointer, address.terms, address.constant});
    }
    return derived;
  }

private:
  /// `pointer` is the base plus `terms` plus `constant`, wherever `access` has run.
  struct Known {
    Instruction *access;
    Value *pointer;
    Sum terms;
    int64_t constant;
  };
  struct Step {
    const Known *from;
    Sum stride;
  };

  std::optional<Step> findStep(Instruction &access, const AddressAlgebra::Address &address,
                               ArrayRef<Known> sameBase) {
    Loop *inner = loops.getLoopFor(access.getParent());
    std::optional<Step> best;
    std::pair<bool, uint64_t> lowestCost;
    for (const Known &earlier : reverse(sameBase.take_back(mostCandidates))) {
      // Past the end of a loop, its values would have to be kept.
      Loop *loop = loops.getLoopFor(earlier.access->getParent());
      if (!dominators.dominates(earlier.access, &access) || (loop && !loop->contains(&access)))
        continue;
      Sum stride = address.terms;
      AddressAlgebra::add(stride, earlier.terms, -1);
      if (stride.empty())
        return Step{&earlier, {}};
      // What moves with a loop is better off with a pointer of that loop's own.
      if (stride.size() > 1 || (inner && inner != loop && !isInvariant(stride, *inner)))
        continue;
      uint64_t coefficient = stride.begin()->second;
      std::pair cost(!findStride(access, stride), std::min(coefficient, -coefficient));
      if (!best || cost < lowestCost) {
        best = {&earlier, std::move(stride)};
        lowestCost = cost;
      }
    }
    return best;
  }

  bool isInvariant(const Product &product, const Loop &loop) const {
    return all_of(product, [&](unsigned number) {
      return loop.isLoopInvariant(algebra.factor(number).value);
    });
  }
  bool isInvariant(const Sum &sum, const Loop &loop) const {
    return all_of(sum, [&](const auto &term) { return isInvariant(term.first, loop); });
  }

  /// What each trip adds to a factor, if that is a counter of the loop.
  std::optional<Sum> stepOf(unsigned number, const Loop &loop) {
    AddressAlgebra::Factor factor = algebra.factor(number);
    auto *counter = dyn_cast<PHINode>(factor.value);
    if (!counter || counter->getParent() != loop.getHeader())
      return std::nullopt;
    Sum step = algebra.expandLike(factor, counter->getIncomingValueForBlock(loop.getLoopLatch()));
    AddressAlgebra::add(step, {{{number}, 1}}, -1);
    return isInvariant(step, loop) ? std::optional(step) : std::nullopt;
  }

  std::optional<Sum> stepOf(const Sum &terms, const Loop &loop) {
    Sum whole;
    for (const auto &[product, coefficient] : terms) {
      Product others(product);
      auto *varying =
          find_if(others, [&](unsigned one) { return !isInvariant(Product{one}, loop); });
      if (varying == others.end())
        continue;
      std::optional<Sum> step = stepOf(*varying, loop);
      others.erase(varying);
      if (step)
        step = AddressAlgebra::multiply(*step, {{others, coefficient}});
      if (!step || !isInvariant(others, loop))
        return std::nullopt;
      AddressAlgebra::add(whole, *step);
    }
    return whole;
  }

  /// Null unless the address moves by the same amount in each trip of an innermost loop.
  Value *advanceWithLoop(Instruction &access, Value *original, const Sum &terms) {
    Loop *loop = loops.getLoopFor(access.getParent());
    if (!loop || !loop->isInnermost() || !loop->getLoopPredecessor() || !loop->getLoopLatch() ||
        pointers[loop] == mostPointers)
      return nullptr;
    std::optional<Sum> step = stepOf(terms, *loop);
    DenseMap<Value *, Value *> copies;
    Value *start = step && !step->empty() ? inFirstTrip(original, *loop, copies) : nullptr;
    if (!start)
      return nullptr;
    ++pointers[loop];
    PHINode *pointer = PHINode::Create(start->getType(), 2, "", loop->getHeader()->begin());
    IRBuilder<> before(loop->getLoopPredecessor()->getTerminator());
    IRBuilder<> latch(loop->getLoopLatch()->getTerminator());
    Value *next = latch.CreatePtrAdd(pointer, algebra.emit(before, *step));
    for (BasicBlock *block : predecessors(loop->getHeader()))
      pointer->addIncoming(loop->contains(block) ? next : start, block);
    return pointer;
  }

  Value *findStride(Instruction &access, const Sum &stride) {
    auto [first, last] = strides.equal_range(stride);
    for (Value *value : make_second_range(make_range(first, last)))
      if (dominators.dominates(value, &access))
        return value;
    return nullptr;
  }

  /// Computes a stride once, outside the loops in which it does not change.
  Value *strideAt(Instruction &access, const Sum &stride) {
    if (Value *value = findStride(access, stride))
      return value;
    IRBuilder<> builder(&access);
    for (Loop *loop = loops.getLoopFor(access.getParent()); loop; loop = loop->getParentLoop()) {
      if (!loop->getLoopPredecessor() || !isInvariant(stride, *loop))
        break;
      builder.SetInsertPoint(loop->getLoopPredecessor()->getTerminator());
    }
    return strides.emplace(stride, algebra.emit(builder, stride))->second;
  }

  AddressAlgebra algebra;
  DominatorTree dominators;
  LoopInfo loops;
  DenseMap<Value *, std::vector<Known>> known; ///< By their base.
  std::multimap<Sum, Value *> strides;
  DenseMap<Loop *, unsigned> pointers;
};

} // namespace

void shareAddresses(Function &function) {
  if (function.isDeclaration())
    return;
  Sharer sharer(function);
  SmallVector<WeakTrackingVH> replaced;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    for (Instruction &instruction : *block)
      if (Use *address = addressOf(instruction))
        if (Value *derived = sharer.visit(instruction, *address)) {
          replaced.emplace_back(*address);
          address->set(derived);
        }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced);
  for (BasicBlock &block : function)
    DeleteDeadPHIs(&block);
}

} // namespace ompjit::lowering
