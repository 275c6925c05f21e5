#include "lowering/input/Retarget.h"

#include "lowering/support/Builder.h"
#include "lowering/support/Unsupported.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/Import.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

void dropProcessor(LLVM::LLVMFuncOp function) {
  function.removeTargetCpuAttr();
  function.removeTuneCpuAttr();
  function.removeTargetFeaturesAttr();
  if (!function.getPassthrough())
    return;
  auto kept = llvm::filter_to_vector(*function.getPassthrough(), [](Attribute attribute) {
    auto pair = dyn_cast<ArrayAttr>(attribute);
    auto key = pair && !pair.empty() ? dyn_cast<StringAttr>(pair[0]) : StringAttr();
    return !key || !llvm::is_contained({"target-cpu", "tune-cpu", "target-features"}, key.strref());
  });
  function.setPassthroughAttr(ArrayAttr::get(function.getContext(), kept));
}

/// Makes `address` generic. Uses that want its old space get a cast.
void makeGeneric(Value address) {
  Type old = address.getType(), generic = LLVM::LLVMPointerType::get(old.getContext());
  if (old == generic)
    return;
  address.setType(generic);
  for (OpOperand &use : llvm::make_early_inc_range(address.getUses())) {
    Operation *user = use.getOwner();
    if (isa<LLVM::AddrSpaceCastOp>(user) && user->getResult(0).getType() == generic) {
      user->getResult(0).replaceAllUsesWith(address);
      user->erase();
    } else if (!isa<LLVM::LoadOp, LLVM::AddrSpaceCastOp>(user) &&
               !(isa<LLVM::StoreOp>(user) && use.getOperandNumber() == 1)) {
      Builder builder(address.getDefiningOp());
      builder.setInsertionPointAfterValue(address);
      use.set(builder.make<LLVM::AddrSpaceCastOp>(old, address));
    }
  }
}

/// A GPU's module puts its stack and globals in that GPU's address spaces.
void useGenericAddresses(ModuleOp module) {
  SmallVector<Value> addresses;
  module.walk([&](Operation *op) {
    if (auto global = dyn_cast<LLVM::GlobalOp>(op))
      global.setAddrSpace(0);
    else if (isa<LLVM::AllocaOp, LLVM::AddressOfOp>(op))
      addresses.push_back(op->getResult(0));
  });
  llvm::for_each(addresses, makeGeneric);
}

} // namespace

LogicalResult retarget(ModuleOp module, const llvm::TargetMachine &machine) {
  if (auto name = module->getAttrOfType<StringAttr>(LLVM::LLVMDialect::getTargetTripleAttrName())) {
    llvm::Triple triple(name.getValue());
    // Flang has already fixed the width of sizes, and the bytes of some constants.
    if (module->hasAttr("fir.defaultkind") && triple.getArch() != llvm::Triple::UnknownArch &&
        (!triple.isArch64Bit() || !triple.isLittleEndian()))
      return emitUnsupported(module.getLoc(), "Fortran compiled for ")
             << name.getValue() << " is not supported: it must be 64-bit and little-endian";
    if (triple.isGPU())
      useGenericAddresses(module);
  }
  for (StringRef name : {"omp.is_gpu", "omp.is_target_device", "omp.flags", "omp.host_ir_filepath",
                         "omp.target_triples", "fir.target_cpu", "fir.tune_cpu",
                         "fir.target_features", "llvm.target", "dlti.target_system_spec"})
    module->removeAttr(name);

  MLIRContext *context = module.getContext();
  llvm::DataLayout layout = machine.createDataLayout();
  module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  StringAttr::get(context, machine.getTargetTriple().str()));
  module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  StringAttr::get(context, layout.getStringRepresentation()));
  module->setAttr(DLTIDialect::kDataLayoutAttrName, translateDataLayout(layout, context));

  llvm::for_each(module.getOps<LLVM::LLVMFuncOp>(), dropProcessor);
  return success();
}

} // namespace ompjit::lowering
