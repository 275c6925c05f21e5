#include "lowering/fortran/rewrites/Constants.h"

#include "flang/Optimizer/Dialect/FortranVariableInterface.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace ompjit::fortran {
namespace {

bool isConstant(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions() || !llvm::all_of(op->getOperands(), isConstant))
    return false;
  if (auto variable = dyn_cast<fir::FortranVariableOpInterface>(op))
    return variable.isParameter();
  return isMemoryEffectFree(op);
}

Value copy(Value value, OpBuilder &builder, IRMapping &copies) {
  if (!copies.contains(value)) {
    for (Value operand : value.getDefiningOp()->getOperands())
      copy(operand, builder, copies);
    builder.clone(*value.getDefiningOp(), copies);
  }
  return copies.lookup(value);
}

} // namespace

void copyConstantsIntoRegions(ModuleOp module) {
  module.walk([](omp::TargetOp target) {
    Region &region = target.getRegion();
    SetVector<Value> outside;
    getUsedValuesDefinedAbove(region, outside);
    auto builder = OpBuilder::atBlockBegin(&region.front());
    IRMapping copies;
    for (Value value : outside)
      if (isConstant(value))
        replaceAllUsesInRegionWith(value, copy(value, builder, copies), region);
  });
}

} // namespace ompjit::fortran
