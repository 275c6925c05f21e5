#include "lowering/input/SectionReductions.h"

#include "lowering/support/Builder.h"

#include "flang/Optimizer/Dialect/FIROps.h"
#include "flang/Optimizer/HLFIR/HLFIROps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

bool isIntrinsicOnArrays(omp::DeclareReductionOp declaration) {
  constexpr StringLiteral operators[] = {"add_reduction", "multiply_reduction",
                                         "and_reduction", "or_reduction",
                                         "eqv_reduction", "neqv_reduction",
                                         "max",           "min",
                                         "iand",          "ior",
                                         "ieor"};
  auto [name, type] = declaration.getSymName().split("_byref_box_");
  return !type.empty() && llvm::is_contained(operators, name);
}

bool isConstant(Value value) {
  Operation *op = value.getDefiningOp();
  return isa_and_present<arith::ConstantOp, fir::ConvertOp, fir::UndefOp, fir::InsertValueOp>(op) &&
         llvm::all_of(op->getOperands(), isConstant);
}

Value cloneConstant(Builder &builder, Value value) {
  IRMapping operands;
  for (Value operand : value.getDefiningOp()->getOperands())
    operands.map(operand, cloneConstant(builder, operand));
  return builder.clone(*value.getDefiningOp(), operands)->getResult(0);
}

Value differs(Builder &builder, Value left, Value right) {
  if (isa<fir::LogicalType>(left.getType())) {
    left = builder.make<fir::ConvertOp>(builder.getI1Type(), left);
    right = builder.make<fir::ConvertOp>(builder.getI1Type(), right);
  }
  if (isa<IntegerType>(left.getType()))
    return builder.make<arith::CmpIOp>(arith::CmpIPredicate::ne, left, right);
  if (isa<FloatType>(left.getType()))
    return builder.make<arith::CmpFOp>(arith::CmpFPredicate::UNE, left, right);
  return builder.make<fir::CmpcOp>(arith::CmpFPredicate::UNE, left, right);
}

/// The loop's body must end `%a = load %out; %b = load %in; ...; store %out`.
void guard(fir::StoreOp store, Value identity) {
  auto loads = llvm::to_vector(store->getBlock()->getOps<fir::LoadOp>());
  if (loads.size() != 2 || loads[0].getMemref() != store.getMemref() ||
      loads[1].getType() != identity.getType())
    return;
  loads[1]->moveBefore(loads[0]);
  Builder builder(loads[0]);
  auto branch = builder.make<fir::IfOp>(
      differs(builder, loads[1], cloneConstant(builder, identity)), /*withElseRegion=*/false);
  Block &then = branch.getThenRegion().front();
  then.getOperations().splice(then.begin(), store->getBlock()->getOperations(),
                              loads[0]->getIterator(), std::next(store->getIterator()));
}

} // namespace

void spareUnreducedElements(ModuleOp module) {
  for (auto declaration : module.getOps<omp::DeclareReductionOp>()) {
    if (!isIntrinsicOnArrays(declaration))
      continue;
    Value identity;
    declaration.getInitializerRegion().walk(
        [&](hlfir::AssignOp fill) { identity = fill.getRhs(); });
    fir::StoreOp store;
    declaration.getReductionRegion().walk([&](fir::StoreOp op) { store = op; });
    if (identity && isConstant(identity) && store && isa<fir::DoLoopOp>(store->getParentOp()))
      guard(store, identity);
  }
}

} // namespace ompjit::lowering
