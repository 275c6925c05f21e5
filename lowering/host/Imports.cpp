#include "lowering/host/Imports.h"

#include "lowering/support/Compilation.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace ompjit::lowering {

FirstUses::FirstUses(ModuleOp module) {
  module.walk([&](Operation *op) {
    if (auto call = dyn_cast<LLVM::CallOp>(op); call && call.getCallee())
      uses.try_emplace(*call.getCallee(), op->getLoc());
    else if (auto address = dyn_cast<LLVM::AddressOfOp>(op))
      uses.try_emplace(address.getGlobalName(), op->getLoc());
  });
}

std::vector<Import> FirstUses::importsOf(const llvm::Module &host) const {
  std::vector<Import> imports;
  for (const llvm::GlobalObject &symbol : host.global_objects()) {
    if (!symbol.isDeclaration() || symbol.use_empty() || symbol.hasExternalWeakLinkage() ||
        symbol.getName().starts_with("llvm."))
      continue;
    auto use = uses.find(symbol.getName());
    imports.push_back({symbol.getName().str(),
                       use == uses.end() ? SourceLocation() : toSourceLocation(use->second)});
  }
  return imports;
}

} // namespace ompjit::lowering
