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

Value initialisedBy(Operation *op) {
  auto call = dyn_cast<fir::CallOp>(op);
  if (!call || !call.getCallee() || call.getCallee()->getRootReference() != "_FortranAInitialize" ||
      call.getArgs().empty() || !call->use_empty())
    return nullptr;
  auto erased = call.getArgs().front().getDefiningOp<fir::ConvertOp>();
  return erased && isa<fir::BoxType>(erased.getValue().getType()) ? erased.getValue() : Value();
}

void dropIdleInitialisation(ModuleOp module) {
  DenseSet<Type> withoutDefaults;
  for (auto type : module.getOps<fir::TypeInfoOp>())
    if (type.getNoInit())
      withoutDefaults.insert(type.getRecordType());
  module.walk([&](fir::CallOp call) {
    Value descriptor = initialisedBy(call);
    if (descriptor && (withoutDefaults.contains(fir::getFortranElementType(descriptor.getType())) ||
                       isFilledByConstructor(descriptor)))
      call.erase();
  });
}

} // namespace ompjit::lowering
