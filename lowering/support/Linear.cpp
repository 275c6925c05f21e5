#include "lowering/support/Linear.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ompjit::lowering {

void LinearVariables::add(Builder &builder, Operation *wrapper) {
  llvm::TypeSwitch<Operation *>(wrapper).Case<omp::WsloopOp, omp::SimdOp>([&](auto op) {
    for (auto [index, original, step] :
         llvm::enumerate(op.getLinearVars(), op.getLinearStepVars())) {
      Type type = step.getType();
      if (auto types = op.getLinearVarTypes(); types && index < types->size())
        type = cast<TypeAttr>((*types)[index]).getValue();
      // Both wrappers may name a variable; the inner one then finds the outer one's copy.
      if (llvm::any_of(variables, [&](Variable &known) { return known.copy == original; }))
        continue;
      variables.push_back(
          {original, Builder(wrapper).allocate(type), builder.load(type, original), step});
      replaceAllUsesInRegionWith(original, variables.back().copy, op.getRegion());
    }
    op.getLinearVarsMutable().clear();
    op.getLinearStepVarsMutable().clear();
    op.removeLinearVarTypesAttr();
  });
}

void LinearVariables::begin(Builder &builder, Value iteration) const {
  for (const Variable &variable : variables) {
    Type type = variable.start.getType();
    Value offset =
        builder.make<LLVM::MulOp>(iteration, builder.resize(variable.step, builder.getI64Type()));
    builder.store(isa<IntegerType>(type)
                      ? builder.make<LLVM::AddOp>(variable.start, builder.resize(offset, type))
                      : builder.element(builder.getI8Type(), variable.start, offset),
                  variable.copy);
  }
}

void LinearVariables::end(Builder &builder, Value iteration, Value count) const {
  Value last = builder.make<LLVM::SubOp>(count, builder.i64(1));
  builder.ifThen(builder.compare(LLVM::ICmpPredicate::eq, iteration, last), [&] {
    for (const Variable &variable : variables)
      builder.store(builder.load(variable.start.getType(), variable.copy), variable.original);
  });
}

} // namespace ompjit::lowering
