#include "lowering/gpu/Histograms.h"

#include "abi/KernelAbi.h"
#include "lowering/ir/SourceNames.h"
#include "lowering/support/Remarks.h"

#include "llvm/IR/InstIterator.h"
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
  Window(Function &entry, Target &target, Argument &array, const AtomicRMWInst &model)
      : builder(&entry.getEntryBlock(), entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()),
        place(entry.getArg(0)), array(array), type(model.getType()),
        operation(model.getOperation()), size(type->getScalarSizeInBits() / 8) {
    builder.SetCurrentDebugLocation(model.getDebugLoc());
    window = target.reserveTeamMemory(builder, place, windowSize, Align(size), "bins");
    grid = target.readGrid(builder, place);
    forOwnBins([&](Value *offset) {
      builder.CreateStore(Constant::getNullValue(type), builder.CreatePtrAdd(window, offset));
    });
    barrier();
  }

  void redirect(AtomicRMWInst &addition) {
    builder.SetInsertPoint(&addition);
    Value *offset =
        builder.CreatePtrDiff(builder.getInt8Ty(), addition.getPointerOperand(), &array);
    Value *isBin = builder.CreateIsNull(builder.CreateAnd(offset, ~(windowSize - size)));
    Instruction *inside = nullptr, *outside = nullptr;
    SplitBlockAndInsertIfThenElse(isBin, addition.getIterator(), &inside, &outside);
    addition.moveBefore(outside->getIterator());
    builder.SetInsertPoint(inside);
    add(window, offset, addition.getValOperand());
  }

  void flushBefore(Instruction &exit) {
    builder.SetInsertPoint(exit.getParent(), exit.getIterator());
    barrier();
    forOwnBins([&](Value *offset) {
      Value *sum = builder.CreateLoad(type, builder.CreatePtrAdd(window, offset));
      Value *isUsed =
          builder.CreateIsNotNull(builder.CreateBitCast(sum, builder.getIntNTy(8 * size)));
      builder.SetInsertPoint(SplitBlockAndInsertIfThen(isUsed, builder.GetInsertPoint(), false));
      add(&array, offset, sum);
    });
  }

private:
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

  void barrier() {
    Module &module = *array.getParent()->getParent();
    FunctionCallee callee =
        module.getOrInsertFunction("__ompjit_team_barrier", builder.getVoidTy(), place->getType());
    builder.CreateCall(callee, place)->setConvergent();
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

bool gatherHistogram(Function &entry, Target &target) {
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
    Window window(entry, target, array, *additions.front());
    for (AtomicRMWInst *addition : additions)
      window.redirect(*addition);
    window.flushBefore(*exits.front());
    return true;
  }
  return false;
}

} // namespace ompjit::lowering
