#include "RandomLoop.h"

#include "lowering/ir/LoopMarkers.h"

#include "llvm/IR/IRBuilder.h"

#include <random>

using namespace llvm;
namespace markers = ompjit::lowering::markers;

namespace ompjit::test {
namespace {

class Generator : IRBuilder<> {
public:
  Generator(Module &module, unsigned seed)
      : IRBuilder(module.getContext()), module(module), random(seed) {}

  void generate(std::optional<Extents> exact) {
    SmallVector<Type *> parameters(7, getPtrTy());
    parameters.append(2, getInt64Ty());
    kernel = Function::Create(FunctionType::get(getVoidTy(), parameters, false),
                              Function::ExternalLinkage, "kernel", module);
    if (oneIn(2))
      kernel->addParamAttr(Outputs, Attribute::NoAlias);
    SetInsertPoint(newBlock());
    rows = exact ? cast<Value>(getInt64(exact->rows)) : kernel->getArg(Rows);
    columns = exact ? cast<Value>(getInt64(exact->columns)) : kernel->getArg(Columns);
    for (unsigned variable = 0; variable < 3; ++variable) {
      integers.push_back(variableOf(getInt32Ty()));
      reals.push_back(variableOf(getDoubleTy()));
    }
    if (oneIn(4))
      scratch = variableOf(ArrayType::get(getDoubleTy(), scratchSize));
    if (oneIn(3))
      sums = {startSum(getInt64Ty()), startSum(getDoubleTy())};
    // Some bodies keep to regular accesses and uniform control, so that they get blocked.
    regular = oneIn(3);
    cellOrder = pick(regular ? 3 : 4);

    markedLoop(rows, [&](Value *outer) {
      markedLoop(columns, [&](Value *inner) { iteration(outer, inner); });
    });
    for (auto [sum, result] : zip(sums, std::array{IntegerSum, RealSum}))
      CreateStore(endSum(sum), kernel->getArg(result));
    CreateRetVoid();
  }

private:
  enum Parameter {
    Reals,
    Integers,
    Permutation,
    Triples,
    Outputs,
    IntegerSum,
    RealSum,
    Rows,
    Columns
  };
  static constexpr unsigned scratchSize = 8;

  unsigned pick(unsigned count) { return random() % count; }
  bool oneIn(unsigned count) { return pick(count) == 0; }
  template <typename Range>
  auto oneOf(const Range &range) {
    return range[pick(std::size(range))];
  }

  BasicBlock *newBlock() { return BasicBlock::Create(getContext(), "", kernel); }
  void enter(BasicBlock *block) {
    CreateBr(block);
    SetInsertPoint(block);
  }
  AllocaInst *variableOf(Type *type) {
    return IRBuilder<>(&kernel->getEntryBlock(), kernel->getEntryBlock().begin())
        .CreateAlloca(type);
  }
  Value *read(AllocaInst *variable) { return CreateLoad(variable->getAllocatedType(), variable); }
  Value *narrow(Value *value) { return CreateTrunc(value, getInt32Ty(), "", false, true); }
  Value *element(Type *type, Value *array, Value *index) {
    return CreateInBoundsGEP(type, array, CreateSExt(index, getInt64Ty()));
  }
  Value *load(Type *type, Parameter array, Value *index) {
    return CreateLoad(type, element(type, kernel->getArg(array), index));
  }
  Value *plus(Value *left, Value *right) { return CreateAdd(left, right, "", false, !oneIn(4)); }
  Value *add(Value *left, Value *right) {
    return left->getType()->isDoubleTy() ? CreateFAdd(left, right) : CreateAdd(left, right);
  }

  /// Gives the branch that closes the loop.
  Instruction *loop(Value *begin, Value *end, function_ref<void(Value *)> body) {
    AllocaInst *counter = variableOf(begin->getType());
    CreateStore(begin, counter);
    BasicBlock *header = newBlock(), *inside = newBlock(), *latch = newBlock(), *after = newBlock();
    enter(header);
    Value *index = read(counter);
    CreateCondBr(CreateICmpSLT(index, end), inside, after);
    SetInsertPoint(inside);
    size_t enclosing = jumpTargets.size();
    if (index->getType()->isIntegerTy(32))
      jumpTargets.append({latch, after});
    body(index);
    jumpTargets.truncate(enclosing);
    enter(latch);
    CreateStore(CreateNSWAdd(index, ConstantInt::get(index->getType(), 1)), counter);
    Instruction *closer = CreateBr(header);
    SetInsertPoint(after);
    return closer;
  }

  void markedLoop(Value *count, function_ref<void(Value *)> body) {
    markers::setProperty(*loop(getInt64(0), count, body), markers::independentLoop, 1);
  }

  FunctionCallee marker(StringRef prefix, Type *type, Type *second) {
    return module.getOrInsertFunction((prefix + (type->isDoubleTy() ? "1" : "0")).str(), type, type,
                                      second);
  }

  AllocaInst *startSum(Type *type) {
    AllocaInst *sum = variableOf(type);
    Value *sofar = type->isDoubleTy() ? ConstantFP::get(type, 7) : getInt64(7);
    CreateStore(CreateCall(marker(markers::reductionStart, type, type),
                           {sofar, Constant::getNullValue(type)}),
                sum);
    return sum;
  }

  Value *endSum(AllocaInst *sum) {
    Type *type = sum->getAllocatedType();
    Function *combine = Function::Create(FunctionType::get(type, {type, type}, false),
                                         Function::InternalLinkage, "combine", module);
    {
      InsertPointGuard restore(*this);
      SetInsertPoint(BasicBlock::Create(getContext(), "", combine));
      CreateRet(add(combine->getArg(0), combine->getArg(1)));
    }
    return CreateCall(marker(markers::reductionEnd, type, getPtrTy()), {read(sum), combine});
  }

  void iteration(Value *outer, Value *inner) {
    row = narrow(outer);
    column = narrow(inner);
    cell = narrow(cellOrder == 1 ? CreateNSWAdd(CreateNSWMul(inner, rows), outer)
                                 : CreateNSWAdd(CreateNSWMul(outer, columns), inner));
    if (cellOrder == 2)
      cell = CreateNSWSub(narrow(CreateSub(CreateMul(rows, columns), getInt64(1))), cell);
    if (cellOrder == 3)
      cell = load(getInt32Ty(), Permutation, cell);
    for (AllocaInst *variable : integers)
      CreateStore(integer(0), variable);
    for (AllocaInst *variable : reals)
      CreateStore(real(0), variable);
    if (scratch)
      for (unsigned position = 0; position < scratchSize; ++position)
        CreateStore(read(reals[position % 3]), element(getDoubleTy(), scratch, getInt32(position)));
    ready = true;

    BasicBlock *done = newBlock();
    jumpTargets = {done};
    statements(3);
    enter(done);
    jumpTargets.clear();
    Value *all = ConstantFP::get(getDoubleTy(), 0);
    for (auto [whole, fraction] : zip(integers, reals))
      all = CreateFAdd(CreateFAdd(all, read(fraction)), CreateSIToFP(read(whole), getDoubleTy()));
    CreateStore(all, output(0));
  }

  /// Three planes of cells, then three fields for each cell.
  Value *output(unsigned which) {
    Value *cells = narrow(CreateMul(rows, columns));
    Value *start = CreateMul(cells, getInt32(std::min(which, 3U)));
    Value *offset =
        which < 3 ? cell : CreateNSWAdd(CreateNSWMul(cell, getInt32(3)), getInt32(which - 3));
    return element(getDoubleTy(), kernel->getArg(Outputs), plus(start, offset));
  }

  Value *counter() { return counters.empty() ? getInt32(pick(4)) : oneOf(counters); }

  /// Between 0 and `tableSize`.
  Value *position() {
    Value *near = plus(oneIn(4) ? row : column, counter()), *count = narrow(columns);
    switch (pick(regular ? 3 : 12)) {
    case 0:
      return near;
    case 1:
      return plus(CreateNSWMul(counter(), count), column);
    case 2:
      return plus(counter(), oneIn(2) ? row : getInt32(0));
    case 3:
      return CreateSRem(near, count);
    case 4:
      return CreateBinaryIntrinsic(oneIn(2) ? Intrinsic::smin : Intrinsic::smax, near,
                                   getInt32(20));
    case 5:
      return CreateSelect(CreateICmpSGE(near, count), CreateSub(near, count), near);
    case 6:
      return CreateNSWSub(getInt32(1000), near);
    case 7:
      return plus(CreateNSWMul(near, getInt32(2 + pick(9))), getInt32(pick(3)));
    case 8:
      return CreateAnd(near, 31);
    case 9:
      return oneIn(2) ? CreateSDiv(near, plus(row, getInt32(5))) : CreateLShr(near, 5);
    case 10: {
      // Wraps around in the middle of a vector.
      Value *wrapped = CreateSExt(CreateAdd(near, getInt32(INT32_MAX - 20)), getInt64Ty());
      return narrow(CreateURem(wrapped, getInt64(1000)));
    }
    default:
      return CreateAnd(integer(0), tableSize - 1);
    }
  }

  Value *integer(unsigned depth) {
    if (depth == 0) {
      unsigned choice = pick(ready ? 7 : 4);
      if (choice < 3)
        return std::array{row, column, counter()}[choice];
      return choice == 3 ? load(getInt32Ty(), Integers, position()) : read(oneOf(integers));
    }
    Value *left = integer(depth - 1), *right = integer(pick(depth));
    switch (pick(5)) {
    case 2:
      // Often out of range, and sometimes no number.
      return CreateIntrinsic(getInt32Ty(), Intrinsic::fptosi_sat,
                             CreateFDiv(CreateSIToFP(left, getDoubleTy()),
                                        CreateSIToFP(CreateAnd(right, 1), getDoubleTy())));
    case 0:
      return CreateSelect(condition(), left, right);
    case 1:
      return CreateBinOp(oneOf(std::array{Instruction::SDiv, Instruction::SRem, Instruction::UDiv,
                                          Instruction::URem}),
                         left, CreateAdd(CreateAnd(right, 1023), getInt32(1)));
    default:
      return CreateBinOp(oneOf(std::array{Instruction::Add, Instruction::Sub, Instruction::Mul,
                                          Instruction::Xor, Instruction::Or}),
                         left, right);
    }
  }

  Value *scratchElement() {
    return element(getDoubleTy(), scratch,
                   CreateAnd(oneIn(2) ? counter() : integer(0), scratchSize - 1));
  }

  Value *real(unsigned depth) {
    if (depth == 0) {
      switch (pick(ready ? 8 : 4)) {
      case 0:
        return CreateFPExt(
            load(getFloatTy(), Triples, plus(CreateNSWMul(cell, getInt32(3)), getInt32(pick(3)))),
            getDoubleTy());
      case 1:
        return CreateLoad(getDoubleTy(), output(pick(6)));
      case 2:
      case 3:
        return load(getDoubleTy(), Reals, position());
      case 4:
        return scratch ? CreateLoad(getDoubleTy(), scratchElement())
                       : CreateSIToFP(integer(1), getDoubleTy());
      default:
        return read(oneOf(reals));
      }
    }
    Value *left = real(depth - 1), *right = real(pick(depth));
    switch (pick(12)) {
    case 0:
      return CreateSelect(condition(), left, right);
    case 1:
      return CreateUnaryIntrinsic(Intrinsic::sqrt, CreateUnaryIntrinsic(Intrinsic::fabs, left));
    case 2:
      // Has no vector form.
      return CreateCall(module.getOrInsertFunction("j0", getDoubleTy(), getDoubleTy()), left);
    default:
      return CreateBinOp(oneOf(std::array{Instruction::FAdd, Instruction::FSub, Instruction::FMul}),
                         left, right);
    }
  }

  Value *condition() {
    switch (regular ? 0 : pick(5)) {
    case 0:
      return CreateICmpSLT(oneIn(2) ? counter() : narrow(rows), getInt32(1 + pick(5)));
    case 1:
      return CreateICmpSLT(oneIn(2) ? row : column, getInt32(pick(30)));
    case 2:
      return CreateIsNull(CreateAnd(integer(0), 1 + pick(15)));
    default:
      Value *left = real(0);
      return CreateFCmpOLT(left, real(0));
    }
  }

  void statements(unsigned depth) {
    for (unsigned count = 1 + pick(3); count > 0; --count)
      statement(depth);
  }

  void statement(unsigned depth) {
    switch (pick(depth ? 10 : 5)) {
    case 0: {
      Value *value = integer(2);
      CreateStore(value, oneOf(integers));
      return;
    }
    case 1: {
      Value *value = real(1);
      CreateStore(value, scratch && oneIn(2) ? scratchElement() : output(1 + pick(5)));
      return;
    }
    case 2:
      for (AllocaInst *sum : sums) {
        bool isReal = sum->getAllocatedType()->isDoubleTy();
        Value *term =
            isReal ? load(getDoubleTy(), Reals, position()) : CreateSExt(integer(1), getInt64Ty());
        CreateStore(add(read(sum), term), sum);
      }
      [[fallthrough]];
    case 3:
    case 4: {
      AllocaInst *variable = oneOf(reals);
      Value *term = real(1);
      CreateStore(CreateFAdd(read(variable), term), variable);
      return;
    }
    case 5:
    case 6:
    case 7:
      return branch(depth);
    default:
      return innerLoop(depth);
    }
  }

  void branch(unsigned depth) {
    BasicBlock *yes = newBlock(), *no = newBlock(), *join = newBlock();
    CreateCondBr(condition(), yes, no);
    SetInsertPoint(yes);
    statements(depth - 1);
    // A `cycle` or an `exit`, of any enclosing loop.
    CreateBr(oneIn(3) ? oneOf(jumpTargets) : join);
    SetInsertPoint(no);
    if (oneIn(2))
      statements(depth - 1);
    enter(join);
  }

  void innerLoop(unsigned depth) {
    Value *begin = !regular && oneIn(4) ? CreateAnd(integer(0), 3) : getInt32(0);
    Value *end = !regular && oneIn(3) ? CreateAnd(integer(0), 7)
                 : oneIn(3) ? getInt32(2 + pick(3))
                            : CreateAnd(load(getInt32Ty(), Integers, getInt32(pick(9))), 7);
    loop(begin, end, [&](Value *index) {
      counters.push_back(index);
      statements(depth - 1);
      counters.pop_back();
    });
  }

  Module &module;
  std::mt19937 random;
  Function *kernel = nullptr;
  Value *rows = nullptr, *columns = nullptr, *row = nullptr, *column = nullptr, *cell = nullptr;
  SmallVector<AllocaInst *> integers, reals, sums;
  AllocaInst *scratch = nullptr;
  SmallVector<Value *> counters;
  SmallVector<BasicBlock *> jumpTargets;
  unsigned cellOrder = 0;
  bool regular = false, ready = false;
};

} // namespace

std::unique_ptr<Module> makeRandomLoop(LLVMContext &context, unsigned seed,
                                       std::optional<Extents> exact) {
  auto module = std::make_unique<Module>("random", context);
  module->setDataLayout("e-i64:64");
  Generator(*module, seed).generate(exact);
  return module;
}

} // namespace ompjit::test
