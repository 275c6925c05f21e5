#include "lowering/kernel/constructs/Addresses.h"

#include "lowering/ir/Markers.h"
#include "lowering/support/Builder.h"
#include "lowering/support/Unsupported.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

void devirtualise(LLVM::CallOp call, ArrayRef<LLVM::LLVMFuncOp> candidates, bool gpu) {
  Builder builder(call);
  Value result = call.getResult() ? builder.allocate(call.getResult().getType()) : Value();
  auto keep = [&](Operation *made) {
    if (result)
      builder.store(made->getResult(0), result);
  };
  std::function<void(ArrayRef<LLVM::LLVMFuncOp>)> choose = [&](ArrayRef<LLVM::LLVMFuncOp> rest) {
    if (rest.empty() && gpu)
      return void(builder.call("ompjit_unknown_callee", {}));
    if (rest.empty())
      return keep(builder.clone(*call));
    LLVM::LLVMFuncOp callee = rest.front();
    if (callee.getFunctionType() != call.getCalleeFunctionType())
      return choose(rest.drop_front());
    Value address = builder.make<LLVM::AddressOfOp>(callee);
    builder.ifThen(
        builder.compare(LLVM::ICmpPredicate::eq, call.getOperand(0), address),
        [&] {
          auto direct = builder.make<LLVM::CallOp>(callee, call.getArgOperands());
          direct.setArgAttrsAttr(call.getArgAttrsAttr());
          keep(direct);
        },
        [&] { choose(rest.drop_front()); });
  };
  choose(candidates);
  if (result)
    call.getResult().replaceAllUsesWith(builder.load(call.getResult().getType(), result));
  call.erase();
}

} // namespace

LogicalResult lowerAddresses(ModuleOp module, bool gpu) {
  SmallVector<std::string> slots;
  llvm::StringMap<unsigned> indices;
  SmallVector<LLVM::LLVMFuncOp> candidates;
  for (Operation &symbol : module.getOps()) {
    auto slot = symbol.getAttrOfType<IntegerAttr>(markers::addressSlot);
    if (!slot)
      continue;
    indices[SymbolTable::getSymbolName(&symbol)] = slots.size();
    slots.push_back(std::to_string(slot.getValue().getZExtValue()));
    if (auto function = dyn_cast<LLVM::LLVMFuncOp>(symbol); function && !function.isExternal())
      candidates.push_back(function);
  }

  SmallVector<LLVM::CallOp> indirect;
  module.walk([&](LLVM::CallOp call) {
    if (!call.getCallee())
      indirect.push_back(call);
  });
  for (LLVM::CallOp call : indirect)
    devirtualise(call, candidates, gpu);

  SmallVector<LLVM::AddressOfOp> uses;
  module.walk([&](LLVM::AddressOfOp use) {
    if (indices.contains(use.getGlobalName()))
      uses.push_back(use);
  });
  for (LLVM::AddressOfOp use : uses) {
    if (auto holder = use->getParentOfType<LLVM::GlobalOp>()) {
      if (module.lookupSymbol<LLVM::LLVMFuncOp>(use.getGlobalName()))
        continue;
      return emitUnsupported(holder.getLoc())
             << "a constant that holds the address of '" << use.getGlobalName()
             << "' is not supported in a target region";
    }
    Builder builder(use);
    use.replaceAllUsesWith(builder.call("ompjit_address", builder.i32(indices[use.getGlobalName()]),
                                        builder.pointerType()));
    use.erase();
  }
  mlir::Builder attributes(module);
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (function->hasAttr(markers::kernelEntry))
      function.setPassthroughAttr(attributes.getArrayAttr(
          attributes.getStrArrayAttr({markers::addressTable, llvm::join(slots, ",")})));
  return success();
}

} // namespace ompjit::lowering
