#include "lowering/grid/Plan.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

constexpr StringLiteral orderName = "ompjit.order", surveyedName = "ompjit.surveyed";
constexpr std::pair<StringLiteral, unsigned LoopPlan::*> numbers[] = {
    {"ompjit.batch", &LoopPlan::batch}, {"ompjit.tile_width", &LoopPlan::tileWidth}};

} // namespace

LoopPlan LoopPlan::of(omp::LoopNestOp nest) {
  auto order = nest->getParentOp()->getAttrOfType<DenseI32ArrayAttr>(orderName);
  if (!order)
    return {};
  LoopPlan plan{.order = SmallVector<int>(order.asArrayRef())};
  for (auto [name, field] : numbers)
    plan.*field = nest->getParentOp()->getAttrOfType<IntegerAttr>(name).getInt();
  return plan;
}

void LoopPlan::attachTo(omp::LoopNestOp nest) const {
  mlir::Builder builder(nest.getContext());
  nest->getParentOp()->setAttr(orderName, builder.getDenseI32ArrayAttr(order));
  for (auto [name, field] : numbers)
    nest->getParentOp()->setAttr(name, builder.getI64IntegerAttr(this->*field));
}

void setSurveyed(omp::LoopNestOp nest, unsigned id) {
  nest->setAttr(surveyedName, mlir::Builder(nest.getContext()).getI64IntegerAttr(id));
}

std::optional<unsigned> surveyedAs(omp::LoopNestOp nest) {
  auto id = nest->getAttrOfType<IntegerAttr>(surveyedName);
  return id ? std::optional<unsigned>(id.getInt()) : std::nullopt;
}

} // namespace ompjit::lowering
