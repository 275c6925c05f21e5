#include "lowering/input/IdleCalls.h"

#include "flang/Optimizer/HLFIR/HLFIROps.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Flang has already put the default values among a structure constructor's items.
bool isFilledByConstructor(Value descriptor) {
  auto box = descriptor.getDefiningOp<fir::EmboxOp>();
  auto variable = box ? box.getMemref().getDefiningOp<hlfir::DeclareOp>() : nullptr;
  return variable && variable.getUniqName() == "ctor.temp" &&
         !fir::isRecordWithDescriptorMember(fir::unwrapRefType(box.getMemref().getType()));
}

} // namespace

void dropIdleInitialisation(ModuleOp module) {
  DenseSet<Type> withoutDefaults;
  for (auto type : module.getOps<fir::TypeInfoOp>())
    if (type.getNoInit())
      withoutDefaults.insert(type.getRecordType());
  module.walk([&](fir::CallOp call) {
    if (!call.getCallee() || call.getCallee()->getRootReference() != "_FortranAInitialize" ||
        call.getArgs().empty() || !call->use_empty())
      return;
    auto erased = call.getArgs().front().getDefiningOp<fir::ConvertOp>();
    auto box = erased ? dyn_cast<fir::BoxType>(erased.getValue().getType()) : nullptr;
    if (box && (withoutDefaults.contains(fir::getFortranElementType(box)) ||
                isFilledByConstructor(erased.getValue())))
      call.erase();
  });
}

} // namespace ompjit::lowering
