#include "lowering/host/Compile.h"

#include "lowering/host/Effort.h"
#include "lowering/ir/Machine.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/OpenMP/OpenMPToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Verifier.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Inlining shows a helper's loops their callers' bounds. Exported functions are left out: they
/// stay anyway, and are judged by the calls of them that remain.
void exposeTripCounts(llvm::Module &module, llvm::TargetMachine &machine) {
  SmallVector<llvm::Function *> held;
  for (llvm::Function &function : module)
    if (function.hasExternalLinkage() && !function.isDeclaration() &&
        !function.hasFnAttribute(llvm::Attribute::NoInline) &&
        !function.hasFnAttribute(llvm::Attribute::AlwaysInline))
      held.emplace_back(&function)->addFnAttr(llvm::Attribute::NoInline);
  runPasses(module, machine,
            "globaldce,function(simplifycfg,sroa,early-cse),"
            "cgscc(inline,function(sroa,early-cse,simplifycfg))");
  for (llvm::Function *function : held)
    function->removeFnAttr(llvm::Attribute::NoInline);
}

} // namespace

std::unique_ptr<llvm::Module> translateHost(ModuleOp module, llvm::LLVMContext &context) {
  DialectRegistry registry;
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerOpenMPDialectTranslation(registry);
  module.getContext()->appendDialectRegistry(registry);

  // Offloading is lowered already; upstream would add entries for its own runtime.
  module->removeAttr("omp.requires");
  for (Operation &op : module.getOps())
    op.removeAttr("omp.declare_target");
  auto host = translateModuleToLLVMIR(module, context, "host", /*disableVerification=*/true);

  // Upstream's own check would print what it finds, and report nothing.
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (!host || !llvm::verifyModule(*host, &stream))
    return host;
  emitError(module.getLoc(), "LLVM refuses the host code: ") << StringRef(problems).rtrim();
  return nullptr;
}

bool isWorthOptimising(llvm::Module &module, llvm::TargetMachine &machine) {
  exposeTripCounts(module, machine);
  return rationEffort(module);
}

} // namespace ompjit::lowering
