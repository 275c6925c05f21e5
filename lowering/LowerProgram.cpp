// The pipeline from sources to a program: its exports, kernels, sites and host object.

#include "lowering/Lowering.h"
#include "lowering/host/Compile.h"
#include "lowering/host/Imports.h"
#include "lowering/host/Mend.h"
#include "lowering/host/Pieces.h"
#include "lowering/input/Convert.h"
#include "lowering/input/Descriptive.h"
#include "lowering/input/Exports.h"
#include "lowering/input/Limits.h"
#include "lowering/input/Link.h"
#include "lowering/input/LoopTransformations.h"
#include "lowering/input/Read.h"
#include "lowering/input/Retarget.h"
#include "lowering/input/Storage.h"
#include "lowering/input/Supported.h"
#include "lowering/ir/Machine.h"
#include "lowering/offload/Offload.h"
#include "lowering/offload/hostloops/HostLoops.h"
#include "lowering/support/Compilation.h"
#include "lowering/support/Lines.h"
#include "lowering/targets/SharedObject.h"
#include "support/Try.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/thread.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// The caller's stack may be too small for deeply nested input.
Status runOnOwnStack(const Options &options, function_ref<Status(Compilation &)> pipeline) {
  Status status;
  llvm::thread(std::optional(compilerStackBytes), [&] {
    status = Compilation::run(options, pipeline);
  }).join();
  return status;
}

using Units = std::vector<OwningOpRef<ModuleOp>>;

/// Brings each module of `source`, in whichever dialects, to `omp` over `llvm`.
Status convert(Compilation &compilation, const Source &source, const llvm::TargetMachine &machine,
               Units &units, std::vector<Export> &exports) {
  OMPJIT_ASSIGN(parts, splitSource(source));
  DenseSet<StringAttr> defined;
  for (const SourcePart &part : parts) {
    OwningOpRef<ModuleOp> &unit = units.emplace_back();
    OMPJIT_TRY(compilation.step("read", unit, [&] {
      unit = readModule(part, compilation.mlir);
      return success(bool(unit));
    }));
    OMPJIT_TRY(compilation.step("retarget", unit, [&] { return retarget(*unit, machine); }));
    // These two need the source's types.
    describeExports(*unit, exports);
    OMPJIT_TRY(compilation.step("prepare-maps", unit, [&] { return prepareMaps(*unit); }));
    OMPJIT_TRY(compilation.step("convert", unit, [&] { return convertToLlvm(*unit); }));
    if (parts.size() > 1)
      hideRepeats(*unit, defined);
  }
  return {};
}

Status resume(Compilation &compilation, const Source &converted, Units &units,
              std::vector<Export> &exports) {
  OwningOpRef<ModuleOp> &unit = units.emplace_back();
  OMPJIT_TRY(compilation.step("read-converted", unit, [&] {
    unit = readOwnBytecode(converted, compilation.mlir);
    return success(bool(unit));
  }));
  adoptExports(*unit, *converted.exports, exports);
  return {};
}

Status compileModule(Compilation &compilation, const std::unique_ptr<llvm::Module> &module,
                     llvm::TargetMachine &machine, std::string &object) {
  OMPJIT_TRY(compilation.step("optimise-host", module, [&] {
    runPasses(*module, machine, concat("default<O", int(machine.getOptLevel()), ">"));
    return success();
  }));
  return compilation.step("emit-host", module, [&] {
    object = emitCode(*module, machine, llvm::CodeGenFileType::ObjectFile);
    return success();
  });
}

Result<std::string> compilePiece(const std::string &bitcode, const Options &options) {
  OMPJIT_ASSIGN(machine, createHostMachine(options.optLevel));
  std::string object;
  OMPJIT_TRY(runOnOwnStack(options, [&](Compilation &compilation) {
    auto piece = llvm::cantFail(llvm::parseBitcodeFile({bitcode, "host"}, compilation.llvm));
    return compileModule(compilation, piece, *machine, object);
  }));
  return object;
}

Result<std::string> compilePieces(ArrayRef<std::string> pieces, const Options &options) {
  llvm::DefaultThreadPool pool;
  std::vector<std::shared_future<Result<std::string>>> outcomes;
  for (const std::string &piece : pieces)
    outcomes.push_back(pool.async([&] {
      auto compile = [&] { return compilePiece(piece, options); };
      return options.reuse ? options.reuse(piece, compile) : compile();
    }));
  std::vector<std::string> objects;
  for (const auto &outcome : outcomes) {
    OMPJIT_ASSIGN(object, outcome.get());
    objects.push_back(std::move(object));
  }
  return mergeObjects(objects);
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
  std::vector<std::string> pieces;
  OMPJIT_TRY(compilation.step("weigh-host", host, [&] {
    if (compilation.options.optLevel > 0 && isWorthOptimising(*host, machine))
      pieces = cutIntoPieces(*host);
    else
      machine.setOptLevel(llvm::CodeGenOptLevel::None);
    return success();
  }));
  if (pieces.empty()) {
    OMPJIT_TRY(compileModule(compilation, host, machine, program.hostObject));
  } else {
    OMPJIT_ASSIGN(object, compilePieces(pieces, compilation.options));
    program.hostObject = std::move(object);
  }
  program.imports = uses.importsOf(*host);
  return {};
}

Status lower(Compilation &compilation, std::span<const Source> sources, bool withHost,
             Program &program) {
  OMPJIT_ASSIGN(machine, createHostMachine(compilation.options.optLevel));

  Units units;
  for (const Source &source : sources)
    OMPJIT_TRY(source.exports ? resume(compilation, source, units, program.exports)
                              : convert(compilation, source, *machine, units, program.exports));
  if (units.empty())
    return makeError(ErrorKind::Input, "no input");

  const OwningOpRef<ModuleOp> &module = units.front();
  OMPJIT_TRY(compilation.step("link", module, [&] { return linkIntoFirst(units); }));
  bindExports(*module, program.exports);
  OMPJIT_TRY(compilation.step("legality", module, [&] { return checkSupported(*module); }));

  // Host and kernels alike are spared these constructs.
  OMPJIT_TRY(compilation.step("storage", module, [&] { return settleStorage(*module); }));
  OMPJIT_TRY(compilation.step("divide-work", module, [&] {
    chooseWorkDivision(*module);
    serialiseScans(*module);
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

Result<Source> convertSource(const Source &source, const Options &options) {
  Source converted{.name = source.name, .exports = std::vector<Export>()};
  OMPJIT_TRY(runOnOwnStack(options, [&](Compilation &compilation) -> Status {
    OMPJIT_ASSIGN(machine, createHostMachine(options.optLevel));
    Units units;
    OMPJIT_TRY(convert(compilation, source, *machine, units, *converted.exports));
    return compilation.step("write-converted", units.front(), [&] {
      llvm::raw_string_ostream stream(converted.bytes);
      return success(succeeded(linkIntoFirst(units)) &&
                     succeeded(writeBytecodeToFile(*units.front(), stream)));
    });
  }));
  return converted;
}

Result<Program> lowerProgram(std::span<const Source> sources, const Options &options,
                             bool withHost) {
  Program program;
  OMPJIT_TRY(runOnOwnStack(options, [&](Compilation &compilation) {
    return lower(compilation, sources, withHost, program);
  }));
  return program;
}

} // namespace ompjit::lowering
