#include "lowering/input/IdleCalls.h"

#include "flang/Optimizer/Dialect/FIROps.h"

using namespace mlir;

namespace ompjit::lowering {

void dropIdleInitialisation(ModuleOp module) {
  DenseSet<Type> withoutDefaults;
  for (auto type : module.getOps<fir::TypeInfoOp>())
    if (type.getNoInit())
      withoutDefaults.insert(type.getRecordType());
  if (withoutDefaults.empty())
    return;
  module.walk([&](fir::CallOp call) {
    if (!call.getCallee() || call.getCallee()->getRootReference() != "_FortranAInitialize" ||
        call.getArgs().empty() || !call->use_empty())
      return;
    auto erased = call.getArgs().front().getDefiningOp<fir::ConvertOp>();
    auto box = erased ? dyn_cast<fir::BoxType>(erased.getValue().getType()) : nullptr;
    if (box && withoutDefaults.contains(fir::getFortranElementType(box)))
      call.erase();
  });
}

} // namespace ompjit::lowering
