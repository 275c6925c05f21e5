#include "lowering/fortran/Lower.h"

#include "lowering/fortran/Unit.h"
#include "lowering/fortran/rewrites/Constants.h"

#include "flang/Frontend/CodeGenOptions.h"
#include "flang/Frontend/TargetOptions.h"
#include "flang/Lower/Bridge.h"
#include "flang/Optimizer/Dialect/Support/KindMapping.h"
#include "flang/Optimizer/Passes/Pipelines.h"
#include "flang/Optimizer/Support/InitFIR.h"
#include "flang/Optimizer/Support/Utils.h"
#include "flang/Tools/CrossToolHelpers.h"

using namespace Fortran;

namespace ompjit::fortran {
namespace {

/// These complete the maps, and verify the module.
bool runOpenmpPasses(mlir::ModuleOp module) {
  mlir::PassManager passes(module->getName(), mlir::OpPassManager::Nesting::Implicit);
  fir::createOpenMPFIRPassPipeline(
      passes,
      {.isTargetDevice = false,
       .doConcurrentMappingKind = frontend::CodeGenOptions::DoConcurrentMappingKind::DCMK_None});
  return mlir::succeeded(passes.run(module));
}

} // namespace

bool lowerToHlfir(Unit &unit, llvm::raw_ostream &out) {
  mlir::DialectRegistry registry;
  fir::support::registerNonCodegenDialects(registry);
  fir::support::addFIRExtensions(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  fir::support::loadNonCodegenDialects(context);

  fir::KindMapping kinds(&context, llvm::ArrayRef<fir::KindTy>(fir::fromDefaultKinds(unit.kinds)));
  lower::LoweringOptions options;
  options.setOptimizeTranspose(false).setSkipExternalRttiDefinition(unit.settings.sharesTypeTables);
  std::vector<lower::EnvironmentDefault> environment;
  semantics::SemanticsContext &semantics = *unit.semantics;
  auto bridge = lower::LoweringBridge::create(
      context, semantics, unit.kinds, semantics.intrinsics(), semantics.targetCharacteristics(),
      unit.texts, unit.machine->getTargetTriple().str(), kinds, options, environment,
      unit.options.features, *unit.machine, {}, {});
  mlir::ModuleOp module = bridge.getModule();
  setOffloadModuleInterfaceAttributes(module, unit.language);
  setOpenMPVersionAttribute(module, unit.language.OpenMPVersion);
  bridge.lower(unit.tree(), semantics);

  copyConstantsIntoRegions(module);
  if (!runOpenmpPasses(module))
    return false;
  // Flang's custom syntax does not always parse back.
  module.print(out, mlir::OpPrintingFlags().printGenericOpForm().enableDebugInfo());
  return true;
}

} // namespace ompjit::fortran
