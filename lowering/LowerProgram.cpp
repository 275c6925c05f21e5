// The pipeline from sources to a program: its exports, kernels, sites and host object.

#include "lowering/Lowering.h"
#include "lowering/host/Compile.h"
#include "lowering/host/Imports.h"
#include "lowering/host/Mend.h"
#include "lowering/input/Convert.h"
#include "lowering/input/Descriptive.h"
#include "lowering/input/Exports.h"
#include "lowering/input/Legality.h"
#include "lowering/input/Limits.h"
#include "lowering/input/Link.h"
#include "lowering/input/LoopTransformations.h"
#include "lowering/input/Read.h"
#include "lowering/input/Retarget.h"
#include "lowering/input/Storage.h"
#include "lowering/offload/HostLoops.h"
#include "lowering/offload/Offload.h"
#include "lowering/support/Compilation.h"
#include "lowering/support/Lines.h"
#include "lowering/support/Machine.h"
#include "ompjit/detail/Try.h"

#include "llvm/Support/thread.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Brings one module, in whichever dialects, to `omp` over `llvm`.
Status convertUnit(Compilation &compilation, const OwningOpRef<ModuleOp> &unit,
                   const llvm::TargetMachine &machine, std::vector<Export> &exports) {
  OMPJIT_TRY(compilation.step("retarget", unit, [&] { return retarget(*unit, machine); }));
  // These two need the source's types.
  describeExports(*unit, exports);
  OMPJIT_TRY(compilation.step("prepare-maps", unit, [&] { return prepareMaps(*unit); }));
  return compilation.step("convert", unit, [&] { return convertToLlvm(*unit); });
}

Status compileHost(Compilation &compilation, const OwningOpRef<ModuleOp> &module,
                   llvm::TargetMachine &machine, Program &program) {
  OMPJIT_TRY(compilation.step("mend-host", module, [&] {
    mendHostConstructs(*module);
    return success();
  }));
  FirstUses uses(*module);
  std::unique_ptr<llvm::Module> host;
  OMPJIT_TRY(compilation.step("translate-host", host, [&] {
    if (compilation.options.debugInfo && failed(keepSourceLines(*module)))
      return failure();
    host = translateHost(*module, compilation.llvm);
    return success(host != nullptr);
  }));
  OMPJIT_TRY(compilation.step("optimise-host", host, [&] {
    optimiseHost(*host, machine, compilation.options.optLevel);
    return success();
  }));
  program.imports = uses.importsOf(*host);
  return compilation.step("emit-host", host, [&] {
    program.hostObject = emitCode(*host, machine, llvm::CodeGenFileType::ObjectFile);
    return success();
  });
}

Status lower(Compilation &compilation, std::span<const Source> sources, bool withHost,
             Program &program) {
  OMPJIT_ASSIGN(machine, createHostMachine(compilation.options.optLevel));

  std::vector<OwningOpRef<ModuleOp>> units;
  for (const Source &source : sources) {
    OMPJIT_ASSIGN(parts, splitSource(source));
    DenseSet<StringAttr> defined;
    for (const SourcePart &part : parts) {
      OwningOpRef<ModuleOp> &unit = units.emplace_back();
      OMPJIT_TRY(compilation.step("read", unit, [&] {
        unit = readModule(part, compilation.mlir);
        return success(bool(unit));
      }));
      OMPJIT_TRY(convertUnit(compilation, unit, *machine, program.exports));
      if (parts.size() > 1)
        hideRepeats(*unit, defined);
    }
  }
  if (units.empty())
    return makeError(ErrorKind::Input, "no input");

  const OwningOpRef<ModuleOp> &module = units.front();
  OMPJIT_TRY(compilation.step("link", module, [&] { return linkIntoFirst(units); }));
  bindExports(*module, program.exports);
  OMPJIT_TRY(compilation.step("legality", module, [&] { return checkLegality(*module); }));

  // Host and kernels alike are spared these constructs.
  OMPJIT_TRY(compilation.step("storage", module, [&] { return settleStorage(*module); }));
  OMPJIT_TRY(compilation.step("divide-work", module, [&] {
    chooseWorkDivision(*module);
    return success();
  }));
  OMPJIT_TRY(compilation.step("transform-loops", module,
                              [&] { return applyLoopTransformations(*module); }));

  if (withHost && compilation.options.optLevel >= 2)
    OMPJIT_TRY(compilation.step("host-loops", module, [&] {
      runHostLoopsAsKernels(*module);
      return success();
    }));
  OMPJIT_TRY(
      compilation.step("offload", module, [&] { return lowerOffloading(*module, program); }));
  return withHost ? compileHost(compilation, module, *machine, program) : Status();
}

} // namespace

Result<Program> lowerProgram(std::span<const Source> sources, const Options &options,
                             bool withHost) {
  Program program;
  Status status;
  // The caller's stack may be too small for deeply nested input.
  llvm::thread(std::optional(compilerStackBytes), [&] {
    status = Compilation::run(options, [&](Compilation &compilation) {
      return lower(compilation, sources, withHost, program);
    });
  }).join();
  OMPJIT_TRY(status);
  return program;
}

} // namespace ompjit::lowering
