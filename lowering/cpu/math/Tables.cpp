#include "lowering/cpu/math/Tables.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

SmallVector<Constant *> asConstants(ArrayRef<double> numbers, Type *element) {
  return map_to_vector<6>(numbers, [&](double number) { return ConstantFP::get(element, number); });
}

/// For AVX-512, and for floats with AVX2.
Expr permute(ArrayRef<double> row, Expr index) {
  Formula &formula = *index.formula;
  SmallVector<Constant *> entries = asConstants(row, formula.type->getScalarType());
  Constant *lower = ConstantVector::get(ArrayRef(entries).take_front(tableColumns / 2));
  Constant *upper = ConstantVector::get(ArrayRef(entries).drop_front(tableColumns / 2));
  auto pick = [&](Intrinsic::ID id, Value *from, Value *orFrom = nullptr) -> Expr {
    return {formula, inRegisters(index, index.value, [&](ArrayRef<Value *> part) {
              return orFrom ? formula.builder.CreateIntrinsic(id, {}, {from, part[0], orFrom})
                            : formula.builder.CreateIntrinsic(id, {}, {from, part[0]});
            })};
  };
  if (!formula.processor.hasMaskRegisters)
    return select(equal(index & (tableColumns >> 1), 0), pick(Intrinsic::x86_avx2_permps, lower),
                  pick(Intrinsic::x86_avx2_permps, upper));
  return index.width() == 32
             ? pick(Intrinsic::x86_avx512_permvar_sf_512, ConstantVector::get(entries))
             : pick(Intrinsic::x86_avx512_vpermi2var_pd_512, lower, upper);
}

/// The module's copy of a table, column after column, so that a lane's entries are neighbours. One
/// more entry lets them be loaded in twos.
GlobalVariable *inMemory(ArrayRef<double> table, Type *element, Module &module) {
  SmallVector<double> columns;
  for (size_t column = 0; column < tableColumns; ++column)
    for (size_t at = column; at < table.size(); at += tableColumns)
      columns.push_back(table[at]);
  columns.push_back(0);
  Constant *entries =
      ConstantArray::get(ArrayType::get(element, columns.size()), asConstants(columns, element));
  for (GlobalVariable &global : module.globals())
    if (global.isConstant() && global.hasPrivateLinkage() && global.getInitializer() == entries)
      return &global;
  return new GlobalVariable(module, entries->getType(), true, GlobalValue::PrivateLinkage, entries,
                            "math.table");
}

SmallVector<Expr> load(ArrayRef<double> table, Expr index) {
  Formula &formula = *index.formula;
  IRBuilder<> &builder = formula.builder;
  Type *element = formula.type->getScalarType();
  unsigned rows = table.size() / tableColumns, lanes = lanesOf(formula.type);
  Value *memory = inMemory(table, element, *builder.GetInsertBlock()->getModule());
  bool isVector = formula.type->isVectorTy();
  auto columns = map_to_vector(seq(lanes), [&](unsigned lane) {
    Value *own = isVector ? builder.CreateExtractElement(index.value, lane) : index.value;
    Value *start = ((Expr(formula, own) & (tableColumns - 1)) * rows).value;
    return builder.CreateInBoundsGEP(element, memory, start);
  });
  auto loadFrom = [&](Value *column, unsigned row, Type *type) -> Value * {
    return builder.CreateAlignedLoad(type, builder.CreateConstInBoundsGEP1_64(element, column, row),
                                     Align(index.width() / 8));
  };

  SmallVector<Expr> found;
  for (unsigned row = 0; row < rows; row += isVector ? 2 : 1) {
    if (!isVector) {
      found.emplace_back(formula, loadFrom(columns[0], row, element));
      continue;
    }
    auto twos = map_to_vector(columns, [&](Value *column) {
      return loadFrom(column, row, FixedVectorType::get(element, 2));
    });
    Value *mixed = lanes > 1 ? concatenateVectors(builder, twos) : twos[0];
    for (unsigned second : {0, 1})
      found.emplace_back(formula,
                         builder.CreateShuffleVector(mixed, createStrideMask(second, 2, lanes)));
  }
  found.truncate(rows);
  return found;
}

} // namespace

SmallVector<Expr> lookUp(const Constants &table, Expr index) {
  const Formula &formula = *index.formula;
  ArrayRef<double> entries = index[table];
  if (!formula.type->isVectorTy() || (!formula.processor.hasMaskRegisters && index.width() == 64))
    return load(entries, index);
  SmallVector<Expr> found;
  for (; !entries.empty(); entries = entries.drop_front(tableColumns))
    found.push_back(permute(entries.take_front(tableColumns), index));
  return found;
}

} // namespace ompjit::lowering::cpu
