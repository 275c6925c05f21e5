#include "lowering/support/Builder.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using LLVM::ICmpPredicate;

namespace ompjit::lowering {

SmallVector<Operation *> exitsOf(Region &region) {
  SmallVector<Operation *> exits;
  for (Block &block : region)
    if (!block.empty() && isa<omp::TerminatorOp, omp::YieldOp>(block.back()))
      exits.push_back(&block.back());
  return exits;
}

Value Builder::constant(Type type, int64_t value) {
  APInt bits = APInt(64, value, /*isSigned=*/true).sextOrTrunc(type.getIntOrFloatBitWidth());
  return make<LLVM::ConstantOp>(type, getIntegerAttr(type, bits));
}

Value Builder::resize(Value value, Type type, bool isSigned) {
  if (value.getType() == type)
    return value;
  if (value.getType().getIntOrFloatBitWidth() > type.getIntOrFloatBitWidth())
    return make<LLVM::TruncOp>(type, value);
  if (isSigned)
    return make<LLVM::SExtOp>(type, value);
  return make<LLVM::ZExtOp>(type, value);
}

Value Builder::compare(ICmpPredicate predicate, Value left, Value right) {
  return make<LLVM::ICmpOp>(predicate, left, right);
}

Value Builder::load(Type type, Value address) { return make<LLVM::LoadOp>(type, address); }

void Builder::store(Value value, Value address) { make<LLVM::StoreOp>(value, address); }

Value Builder::element(Type type, Value base, LLVM::GEPArg index) {
  return make<LLVM::GEPOp>(base.getType(), type, base, ArrayRef(index));
}

Value Builder::allocate(Type type, int64_t count) {
  Region *scope = getInsertionBlock()->getParent();
  while (!isa<omp::OutlineableOpenMPOpInterface, omp::TargetOp, omp::DeclareMapperOp,
              omp::PrivateClauseOp, omp::DeclareReductionOp, FunctionOpInterface>(
             scope->getParentOp()) ||
         isa<omp::LoopWrapperInterface>(scope->getParentOp()))
    scope = scope->getParentRegion();
  Builder entry(getLoc(), &scope->front());
  return entry.make<LLVM::AllocaOp>(pointerType(), type, entry.i64(count));
}

Value Builder::call(StringRef name, ValueRange arguments, Type result) {
  auto type = LLVM::LLVMFunctionType::get(result ? result : LLVM::LLVMVoidType::get(getContext()),
                                          llvm::to_vector(arguments.getTypes()));
  // Declarations go first in the module, so that this search is short however large it is.
  auto module = getInsertionBlock()->getParentOp()->getParentOfType<ModuleOp>();
  if (!module.lookupSymbol(name))
    Builder(getUnknownLoc(), module.getBody()).make<LLVM::LLVMFuncOp>(name, type);
  return make<LLVM::CallOp>(type, name, arguments).getResult();
}

Value Builder::tripCount(Value lower, Value upper, Value step, bool inclusive) {
  lower = resize(lower, getI64Type());
  upper = resize(upper, getI64Type());
  step = resize(step, getI64Type());
  Value falls = compare(ICmpPredicate::slt, step, i64(0));
  Value low = make<LLVM::SelectOp>(falls, upper, lower);
  Value high = make<LLVM::SelectOp>(falls, lower, upper);
  // A step of zero counts as one, so that it cannot trap.
  Value stride = make<LLVM::UMaxOp>(make<LLVM::AbsOp>(getI64Type(), step, false), i64(1));
  Value span = make<LLVM::SubOp>(make<LLVM::SubOp>(high, low), i64(inclusive ? 0 : 1));
  Value count = make<LLVM::AddOp>(make<LLVM::UDivOp>(span, stride), i64(1));
  Value runs = compare(inclusive ? ICmpPredicate::sle : ICmpPredicate::slt, low, high);
  return make<LLVM::SelectOp>(runs, count, i64(0));
}

Block *Builder::split() {
  Block *block = getInsertionBlock();
  Block *rest = block->splitBlock(getInsertionPoint());
  setInsertionPointToEnd(block);
  return rest;
}

void Builder::ifThen(Value condition, function_ref<void()> then, function_ref<void()> otherwise) {
  Block *head = getInsertionBlock();
  Block *rest = split();
  auto buildArm = [&](function_ref<void()> arm) {
    if (!arm)
      return rest;
    Block *first = createBlock(rest);
    setInsertionPoint(make<LLVM::BrOp>(rest));
    arm();
    return first;
  };
  Block *taken = buildArm(then);
  Block *other = buildArm(otherwise);
  setInsertionPointToEnd(head);
  make<LLVM::CondBrOp>(condition, taken, other);
  setInsertionPointToStart(rest);
}

Operation *Builder::loop(Value begin, Value end, Value step, function_ref<void(Value)> body) {
  Block *head = getInsertionBlock();
  Block *rest = split();
  Block *test = createBlock(rest, begin.getType(), getLoc());
  Value index = test->getArgument(0);
  Block *first = createBlock(rest);
  auto next = make<LLVM::AddOp>(index, step, LLVM::IntegerOverflowFlags::nuw);
  auto latch = make<LLVM::BrOp>(ValueRange{next}, test);

  setInsertionPointToEnd(head);
  make<LLVM::BrOp>(begin, test);
  setInsertionPointToEnd(test);
  make<LLVM::CondBrOp>(compare(ICmpPredicate::ult, index, end), first, rest);
  setInsertionPoint(next);
  body(index);
  setInsertionPointToStart(rest);
  return latch;
}

Operation *Builder::whileTrue(function_ref<Value()> condition, function_ref<void()> body) {
  Block *head = getInsertionBlock();
  Block *rest = split();
  Block *test = createBlock(rest);
  Value holds = condition();
  Block *first = createBlock(rest);
  auto latch = make<LLVM::BrOp>(test);
  setInsertionPointToEnd(head);
  make<LLVM::BrOp>(test);
  setInsertionPointToEnd(test);
  make<LLVM::CondBrOp>(holds, first, rest);
  setInsertionPoint(latch);
  body();
  setInsertionPointToStart(rest);
  return latch;
}

SmallVector<Value> Builder::move(Region &region, ValueRange arguments) {
  if (region.empty())
    return {};
  Block &entry = region.front();
  for (auto [parameter, argument] : llvm::zip(entry.getArguments(), arguments))
    parameter.replaceAllUsesWith(argument);
  entry.eraseArguments(0, entry.getNumArguments());

  SmallVector<Operation *> exits = exitsOf(region);
  if (region.hasOneBlock() &&
      (entry.empty() || !entry.back().hasTrait<OpTrait::IsTerminator>() || !exits.empty())) {
    SmallVector<Value> results;
    if (!exits.empty()) {
      results = exits[0]->getOperands();
      exits[0]->erase();
    }
    getInsertionBlock()->getOperations().splice(getInsertionPoint(), entry.getOperations());
    return results;
  }

  Block *rest = split();
  make<LLVM::BrOp>(&entry);
  if (!exits.empty())
    for (Type type : exits[0]->getOperandTypes())
      rest->addArgument(type, getLoc());
  for (Operation *exit : exits) {
    Builder(exit).make<LLVM::BrOp>(exit->getOperands(), rest);
    exit->erase();
  }
  rest->getParent()->getBlocks().splice(rest->getIterator(), region.getBlocks());
  setInsertionPointToStart(rest);
  return SmallVector<Value>(rest->getArguments());
}

SmallVector<Value> Builder::copy(Region &region, ValueRange arguments) {
  Region clone;
  IRMapping mapping;
  region.cloneInto(&clone, mapping);
  return move(clone, arguments);
}

} // namespace ompjit::lowering
