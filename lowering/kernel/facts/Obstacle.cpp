#include "lowering/kernel/facts/Obstacle.h"

#include "lowering/ir/Markers.h"
#include "lowering/support/FortranNames.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;

namespace ompjit::lowering::facts {
namespace {

std::string nameOf(PointsTo::Origin origin, const PointsTo &pointsTo, const Kernel &kernel) {
  auto value = dyn_cast<Value>(origin);
  Operation *place = value ? value.getParentRegion()->getParentOp() : cast<Operation *>(origin);
  if (auto privatiser = isa<omp::PrivateClauseOp>(place)
                            ? cast<omp::PrivateClauseOp>(place)
                            : place->getParentOfType<omp::PrivateClauseOp>())
    return variableIn(privatiser.getSymName()).str();
  if (!value)
    return {};
  if (auto global = value.getDefiningOp<LLVM::AddressOfOp>())
    return variableIn(global.getGlobalName()).str();
  if (Operation *variable = value.getDefiningOp()) {
    auto name = variable->getAttrOfType<StringAttr>("bindc_name");
    return name && !name.strref().starts_with(".") ? name.str() : "";
  }
  if (unsigned slot = cast<BlockArgument>(value).getArgNumber();
      place->hasAttr(markers::kernelEntry) && slot < kernel.slots.size())
    return kernel.slots[slot].name;
  for (auto [recipe, original, copy] : pointsTo.copiesOf(place)) {
    if (copy != value)
      continue;
    if (auto privatiser = dyn_cast<omp::PrivateClauseOp>(recipe))
      return variableIn(privatiser.getSymName()).str();
    // A reduction has its original's name. That of an array lies behind a descriptor.
    for (Object object : pointsTo.reachableFrom(pointsTo.of(original)))
      if (object != PointsTo::foreign && pointsTo.originOf(object) != origin)
        if (std::string name = nameOf(pointsTo.originOf(object), pointsTo, kernel); !name.empty())
          return name;
  }
  return {};
}

} // namespace

std::string describe(Object object, const PointsTo &pointsTo, const Kernel &kernel) {
  std::string name =
      object == PointsTo::foreign ? "" : nameOf(pointsTo.originOf(object), pointsTo, kernel);
  return name.empty() ? "a variable" : "'" + name + "'";
}

} // namespace ompjit::lowering::facts
