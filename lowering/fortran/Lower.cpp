#include "lowering/fortran/Lower.h"

#include "lowering/fortran/Bounds.h"
#include "lowering/fortran/Inputs.h"
#include "lowering/fortran/Parts.h"
#include "lowering/fortran/TypeTables.h"
#include "lowering/fortran/Unit.h"
#include "lowering/fortran/rewrites/Comparisons.h"
#include "lowering/fortran/rewrites/Constants.h"
#include "lowering/fortran/rewrites/Repairs.h"
#include "lowering/fortran/rewrites/Variants.h"
#include "lowering/fortran/rewrites/concurrent/Recipes.h"

#include "flang/Frontend/CodeGenOptions.h"
#include "flang/Frontend/TargetOptions.h"
#include "flang/Lower/Bridge.h"
#include "flang/Optimizer/Dialect/Support/KindMapping.h"
#include "flang/Optimizer/Passes/Pipelines.h"
#include "flang/Optimizer/Support/InitFIR.h"
#include "flang/Optimizer/Support/Utils.h"
#include "flang/Tools/CrossToolHelpers.h"
#include "mlir/Bytecode/BytecodeWriter.h"

using namespace Fortran;

namespace ompjit::fortran {
namespace {

/// Fast math still honours NaNs and infinities. Lanes that are switched off may compute them, and
/// what LLVM made of those would reach the masks of the others.
void setMathOptions(common::MathOptionsBase &math, const Settings &settings) {
  math.setFPContractEnabled(settings.contracts)
      .setAssociativeMath(settings.isFastMath)
      .setReciprocalMath(settings.isFastMath)
      .setApproxFunc(settings.isFastMath)
      .setNoSignedZeros(settings.isFastMath);
}

/// These complete the maps, and verify the module.
bool runOpenmpPasses(mlir::ModuleOp module) {
  mlir::PassManager passes(module->getName(), mlir::OpPassManager::Nesting::Implicit);
  fir::createOpenMPFIRPassPipeline(
      passes,
      {.isTargetDevice = false,
       .doConcurrentMappingKind = frontend::CodeGenOptions::DoConcurrentMappingKind::DCMK_None});
  return mlir::succeeded(passes.run(module));
}

bool writePart(mlir::ModuleOp part, llvm::raw_ostream &out) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  // Bytecode keeps the order of each value's uses, which differs from run to run, but not in a
  // copy.
  if (mlir::failed(mlir::writeBytecodeToFile(part.clone(), stream)))
    return false;
  out << bytes;
  reportFact(abi::Fact::Part, "", bytes.size());
  return true;
}

bool writeInParts(mlir::ModuleOp module, llvm::raw_ostream &out) {
  auto &parts = *new auto(splitIntoParts(module));
  if (parts.empty())
    return writePart(module, out);
  return llvm::all_of(parts, [&](const auto &part) { return writePart(*part, out); });
}

} // namespace

bool lowerToHlfir(Unit &unit, llvm::raw_ostream &out) {
  mlir::DialectRegistry registry;
  fir::support::registerNonCodegenDialects(registry);
  fir::support::addFIRExtensions(registry);
  // Neither this nor the bridge is freed, as the process is about to end.
  auto &context = *new mlir::MLIRContext(registry, mlir::MLIRContext::Threading::DISABLED);
  fir::support::loadNonCodegenDialects(context);

  fir::KindMapping kinds(&context, llvm::ArrayRef<fir::KindTy>(fir::fromDefaultKinds(unit.kinds)));
  lower::LoweringOptions options;
  options.setOptimizeTranspose(false).setSkipExternalRttiDefinition(unit.settings.sharesTypeTables);
  setMathOptions(options.getMathOptions(), unit.settings);
  std::vector<lower::EnvironmentDefault> environment;
  if (!unit.settings.byteOrder.empty())
    environment.push_back({"FORT_CONVERT", unit.settings.byteOrder});
  semantics::SemanticsContext &semantics = *unit.semantics;
  auto &bridge = *new auto(lower::LoweringBridge::create(
      context, semantics, unit.kinds, semantics.intrinsics(), semantics.targetCharacteristics(),
      unit.texts, unit.machine->getTargetTriple().str(), kinds, options, environment,
      unit.options.features, *unit.machine, {}, {}));
  mlir::ModuleOp module = bridge.getModule();
  module->setLoc(mlir::FileLineColLoc::get(&context, unit.settings.shownName(), 0, 0));
  setOffloadModuleInterfaceAttributes(module, unit.language);
  setOpenMPVersionAttribute(module, unit.language.OpenMPVersion);
  bridge.lower(unit.tree(), semantics);

  completeAtomicComparisons(module);
  if (mlir::failed(callVariants(module, semantics.globalScope())))
    return false;
  separateConcurrentRecipes(module);
  copyConstantsIntoRegions(module);
  restoreUpdates(module);
  hoistReducedDescriptors(module);
  extendUserReductions(module);
  if (unit.settings.boundsChecks != BoundsChecks::None)
    checkSubscripts(module, unit.settings.boundsChecks == BoundsChecks::Lenient);
  if (mlir::failed(rebuildHostTuples(module)) || !runOpenmpPasses(module))
    return false;
  if (unit.settings.sharesTypeTables && !hasAllTypeTables(module))
    reportFact(abi::Fact::LacksTypeTable);
  if (unit.settings.writesBytecode)
    return writeInParts(module, out);
  // Flang's custom syntax does not always parse back.
  module.print(out, mlir::OpPrintingFlags().printGenericOpForm().enableDebugInfo());
  return true;
}

} // namespace ompjit::fortran
