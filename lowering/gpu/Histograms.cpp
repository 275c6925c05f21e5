#include "lowering/gpu/Histograms.h"

#include "abi/KernelAbi.h"
#include "lowering/gpu/AddressAlgebra.h"
#include "lowering/gpu/TeamMemory.h"
#include "lowering/ir/SourceNames.h"
#include "lowering/support/Remarks.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

constexpr uint64_t windowSize = 4 << 10;

/// False unless every use of `address` leads to an addition like the first, whose result is unused.
bool collectAdditions(Value &address, SmallVectorImpl<AtomicRMWInst *> &additions) {
  return all_of(address.users(), [&](User *user) {
    if (isa<GetElementPtrInst>(user))
      return collectAdditions(*user, additions);
    auto *update = dyn_cast<AtomicRMWInst>(user);
    if (!update || !update->use_empty() || update->getType()->getScalarSizeInBits() < 32 ||
        !is_contained({AtomicRMWInst::Add, AtomicRMWInst::FAdd}, update->getOperation()))
      return false;
    additions.push_back(update);
    return update->isSameOperationAs(additions.front());
  });
}

/// Whether another thread could expect to see an addition before the kernel ends.
bool publishes(const Instruction &instruction) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return isStrongerThanMonotonic(update->getOrdering());
  return instruction.isAtomic();
}

class Window {
public:
  Window(Function &entry, Target &target, unsigned threads, Argument &array,
         const AtomicRMWInst &model)
      : builder(&entry.getEntryBlock(), entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()),
        place(entry.getArg(0)), array(array), type(model.getType()),
        operation(model.getOperation()), size(type->getScalarSizeInBits() / 8) {
    builder.SetCurrentDebugLocation(model.getDebugLoc());
    window = target.reserveTeamMemory(builder, place, windowSize, Align(size), "bins");
    grid = target.readGrid(builder, place);
    grid.threads = builder.getInt32(threads);
    forOwnBins([&](Value *offset) {
      builder.CreateStore(Constant::getNullValue(type), builder.CreatePtrAdd(window, offset));
    });
    emitTeamBarrier(builder);
  }

  void redirect(AtomicRMWInst &addition) {
    builder.SetInsertPoint(&addition);
    auto [offset, isBin] = locate(addition.getPointerOperand());
    Instruction *inside = nullptr, *outside = nullptr;
    SplitBlockAndInsertIfThenElse(isBin, addition.getIterator(), &inside, &outside,
                                  MDBuilder(builder.getContext()).createLikelyBranchWeights());
    addition.moveBefore(outside->getIterator());
    builder.SetInsertPoint(inside);
    add(window, offset, addition.getValOperand());
  }

  void flushBefore(Instruction &exit) {
    builder.SetInsertPoint(exit.getParent(), exit.getIterator());
    emitTeamBarrier(builder);
    forOwnBins([&](Value *offset) {
      Value *sum = builder.CreateLoad(type, builder.CreatePtrAdd(window, offset));
      Value *isUsed =
          builder.CreateIsNotNull(builder.CreateBitCast(sum, builder.getIntNTy(8 * size)));
      builder.SetInsertPoint(SplitBlockAndInsertIfThen(isUsed, builder.GetInsertPoint(), false));
      add(&array, offset, sum);
    });
  }

private:
  /// The offset of `pointer` in the window, and whether it is that of a bin.
  std::pair<Value *, Value *> locate(Value *pointer) {
    gpu::AddressAlgebra algebra(array.getParent()->getDataLayout());
    auto [base, terms, constant] = algebra.of(pointer);
    // The usual subscript is one 32-bit number, and can be tested as it is.
    if (base == &array && terms.size() == 1 && terms.begin()->first.size() == 1 &&
        terms.begin()->second == size && isInt<24>(constant) && constant % int64_t(size) == 0)
      if (auto [index, isSigned] = algebra.factor(terms.begin()->first[0]);
          isSigned && index->getType()->isIntegerTy(32)) {
        Value *bin = builder.CreateAdd(index, builder.getInt32(constant / int64_t(size)));
        Value *offset = builder.CreateMul(builder.CreateZExt(bin, builder.getInt64Ty()),
                                          builder.getInt64(size));
        return {offset, builder.CreateICmpULT(bin, builder.getInt32(windowSize / size))};
      }
    Value *offset = builder.CreatePtrDiff(builder.getInt8Ty(), pointer, &array);
    return {offset, builder.CreateIsNull(builder.CreateAnd(offset, ~(windowSize - size)))};
  }

  /// Shares the window out among the threads.
  void forOwnBins(function_ref<void(Value *)> visit) {
    auto inBytes = [&](Value *count) { return builder.CreateMul(count, builder.getInt32(size)); };
    Value *first = inBytes(grid.thread), *step = inBytes(grid.threads);
    BasicBlock *before = builder.GetInsertBlock();
    BasicBlock *after = before->splitBasicBlock(builder.GetInsertPoint());
    BasicBlock *test = BasicBlock::Create(builder.getContext(), "bin", before->getParent(), after);
    BasicBlock *body = BasicBlock::Create(builder.getContext(), "", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, test);

    builder.SetInsertPoint(test);
    PHINode *offset = builder.CreatePHI(builder.getInt32Ty(), 2);
    builder.CreateCondBr(builder.CreateICmpULT(offset, builder.getInt32(windowSize)), body, after);
    builder.SetInsertPoint(body);
    offset->addIncoming(first, before);
    offset->addIncoming(builder.CreateAdd(offset, step), body);
    builder.SetInsertPoint(builder.CreateBr(test));
    visit(offset);
    builder.SetInsertPoint(after, after->begin());
  }

  void add(Value *base, Value *offset, Value *amount) {
    builder.CreateAtomicRMW(operation, builder.CreatePtrAdd(base, offset), amount, Align(size),
                            AtomicOrdering::Monotonic);
  }

  IRBuilder<> builder;
  Value *place;
  Argument &array;
  Type *type;
  AtomicRMWInst::BinOp operation;
  uint64_t size;
  Value *window;
  Target::Grid grid;
};

} // namespace

bool gatherHistogram(Function &entry, Target &target, unsigned threads) {
  auto exits =
      to_vector(make_pointer_range(make_filter_range(instructions(entry), IsaPred<ReturnInst>)));
  if (exits.size() != 1 || any_of(*entry.getParent(), [](Function &function) {
        return any_of(instructions(function), publishes);
      }))
    return false;
  for (Argument &array : drop_begin(entry.args(), 1 + abi::headerSlots)) {
    SmallVector<AtomicRMWInst *> additions;
    if (!array.getType()->isPointerTy() || !collectAdditions(array, additions) || additions.empty())
      continue;
    Remarks::done(locationOf(*additions.front()), "the atomic additions to " +
                                                      describeVariable(array, "an array") +
                                                      " are gathered in team memory");
    Window window(entry, target, threads, array, *additions.front());
    for (AtomicRMWInst *addition : additions)
      window.redirect(*addition);
    window.flushBefore(*exits.front());
    return true;
  }
  return false;
}

} // namespace ompjit::lowering
