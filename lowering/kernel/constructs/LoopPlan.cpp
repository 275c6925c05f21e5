#include "lowering/kernel/constructs/LoopPlan.h"

#include "abi/LibraryFunctions.h"
#include "lowering/ir/Markers.h"
#include "lowering/kernel/facts/LoopFacts.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

constexpr std::pair<StringLiteral, unsigned LoopPlan::*> numbers[] = {
    {markers::planBatch, &LoopPlan::batch}, {markers::planTileWidth, &LoopPlan::tileWidth}};

} // namespace

LoopPlan LoopPlan::of(omp::LoopNestOp nest) {
  auto order = nest->getParentOp()->getAttrOfType<DenseI32ArrayAttr>(markers::planOrder);
  if (!order)
    return {};
  LoopPlan plan{.order = SmallVector<int>(order.asArrayRef())};
  for (auto [name, field] : numbers)
    plan.*field = nest->getParentOp()->getAttrOfType<IntegerAttr>(name).getInt();
  plan.transposes = nest->getParentOp()->hasAttr(markers::planTransposes);
  return plan;
}

void LoopPlan::attachTo(omp::LoopNestOp nest) const {
  mlir::Builder builder(nest.getContext());
  nest->getParentOp()->setAttr(markers::planOrder, builder.getDenseI32ArrayAttr(order));
  for (auto [name, field] : numbers)
    nest->getParentOp()->setAttr(name, builder.getI64IntegerAttr(this->*field));
  if (transposes)
    nest->getParentOp()->setAttr(markers::planTransposes, builder.getUnitAttr());
}

bool hasNoLoopGrid(omp::LoopNestOp nest, const Variant &variant) {
  if (!variant.narrow || !variant.anyLeague || !nest->hasAttr(markers::countedByHost) ||
      !LoopFacts::of(nest).anySchedule)
    return false;
  auto distribute = nest->getParentOfType<omp::DistributeOp>();
  auto wsloop = nest->getParentOfType<omp::WsloopOp>();
  if (!distribute || (wsloop && !wsloop.getReductionVars().empty()))
    return false;
  Operation *around = distribute->getParentOp();
  auto isPlain = [](auto op) { return op && op->getNumOperands() == op.getPrivateVars().size(); };
  if (!wsloop)
    return isPlain(dyn_cast<omp::TeamsOp>(around));
  return isPlain(dyn_cast<omp::ParallelOp>(around)) &&
         isPlain(dyn_cast<omp::TeamsOp>(around->getParentOp()));
}

bool hidesItsGrid(omp::LoopNestOp nest, const Variant &variant) {
  auto countsThreads = [](LLVM::LLVMFuncOp function) {
    return abi::findLibraryFunction(function.getName()).effect == abi::Effect::CountsThreads;
  };
  return !variant.knownThreads && LoopFacts::of(nest).anonymous &&
         llvm::none_of(nest->getParentOfType<ModuleOp>().getOps<LLVM::LLVMFuncOp>(), countsThreads);
}

void setProbed(omp::LoopNestOp nest, unsigned id) {
  nest->setAttr(markers::probed, mlir::Builder(nest.getContext()).getI64IntegerAttr(id));
}

std::optional<unsigned> probedAs(omp::LoopNestOp nest) {
  auto id = nest->getAttrOfType<IntegerAttr>(markers::probed);
  return id ? std::optional<unsigned>(id.getInt()) : std::nullopt;
}

} // namespace ompjit::lowering
