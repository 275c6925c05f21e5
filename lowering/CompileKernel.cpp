// The pipeline from one kernel's module to the image of one variant for one target.

#include "lowering/Lowering.h"
#include "lowering/cpu/Optimise.h"
#include "lowering/gpu/Batches.h"
#include "lowering/gpu/HeapBlocks.h"
#include "lowering/gpu/Histograms.h"
#include "lowering/gpu/Planning.h"
#include "lowering/gpu/Spill.h"
#include "lowering/gpu/TeamMemory.h"
#include "lowering/ir/Allocas.h"
#include "lowering/ir/Indices.h"
#include "lowering/ir/Link.h"
#include "lowering/ir/Machine.h"
#include "lowering/ir/Markers.h"
#include "lowering/ir/Simplify.h"
#include "lowering/kernel/Checks.h"
#include "lowering/kernel/Context.h"
#include "lowering/kernel/Contraction.h"
#include "lowering/kernel/Entry.h"
#include "lowering/kernel/Library.h"
#include "lowering/kernel/NoAlias.h"
#include "lowering/kernel/Primitives.h"
#include "lowering/kernel/StackLimits.h"
#include "lowering/kernel/Translate.h"
#include "lowering/kernel/constructs/Addresses.h"
#include "lowering/kernel/constructs/Constructs.h"
#include "lowering/kernel/team/Captures.h"
#include "lowering/kernel/team/Forks.h"
#include "lowering/kernel/team/Spmdise.h"
#include "lowering/support/Compilation.h"
#include "lowering/targets/Math.h"
#include "support/Try.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Linker/Linker.h"

namespace ompjit::lowering {
namespace {

/// LLVM keeps a GPU's 32-bit loop variables narrow, and then multiplies in 64 bits at every access.
/// Extended as for the host, they turn into pointers that advance.
constexpr llvm::StringLiteral indexExtension =
    "function(loop-mssa(loop-rotate,licm),instcombine<no-verify-fixpoint>,loop(indvars))";

template <typename Module>
std::string print(Module &&module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

class KernelPipeline {
public:
  /// Until the target takes over, the IR is the `host`'s, so all GPUs and `sim` get the same.
  KernelPipeline(Compilation &compilation, Target &target, llvm::TargetMachine &host,
                 Variant variant, Image &image)
      : compilation(compilation), target(target), host(host), variant(std::move(variant)),
        image(image) {}

  Status run(const Kernel &kernel, Stage stage) {
    const bool gpu = target.traits.gpu;
    image.noLoop.reset();
    OMPJIT_TRY(compilation.step("read-kernel", source, [&] { return read(kernel); }));
    if (stage == Stage::Mlir) {
      image.bytes += print(*source) + "\n";
      return {};
    }
    SymbolUses uses(*source);
    const llvm::DataLayout hostLayout = host.createDataLayout();

    if (gpu && target.optLevel > 0)
      OMPJIT_TRY(compilation.step("plan-loops", source, [&] {
        return planLoops(*source, kernel, compilation.llvm, host);
      }));
    mlir::FailureOr<llvm::SmallVector<unsigned>> addressSlots;
    OMPJIT_TRY(compilation.step("constructs", source, [&] {
      lowerConstructs(*source, {hostLayout, gpu, variant}, image);
      // After outlining, so that a region finds an address itself instead of capturing it.
      addressSlots = lowerAddresses(*source, gpu);
      return mlir::LogicalResult(addressSlots);
    }));
    OMPJIT_TRY(compilation.step("translate", module, [&] {
      module = translateKernel(*source, compilation.llvm, host,
                               target.traits.sourceLines ||
                                   (compilation.options.debugInfo && !target.traits.gpu));
      return mlir::success(module != nullptr);
    }));
    OMPJIT_TRY(step("contract", [&] { decideContraction(*module); }));

    const bool sharesStacks = sharesPrivateVariables(*module);
    OMPJIT_TRY(step("entry", [&] { return addEntry(kernel, *addressSlots, sharesStacks); }));
    OMPJIT_TRY(step("forks", [&] { chooseWideRegions(*entry); }));
    OMPJIT_TRY(step("indices", [&] {
      if (!gpu)
        return prepareForCpu(*module, host);
      runPasses(*module, host, "globaldce,function(sroa)");
      for (llvm::Function &function : *module)
        extendIndices(function);
    }));
    OMPJIT_TRY(step("simplify", [&] { simplify(*module, host); }));

    if (findSequentialStart(*entry)) {
      OMPJIT_TRY(step("captures", [&] {
        passCapturesByValue(*entry);
        runPasses(*module, host, "function(sroa<modify-cfg>,early-cse,simplifycfg)");
      }));
      // A CPU's threads can reach the leader's stack.
      if (gpu)
        OMPJIT_TRY(step("team-memory", [&] {
          spillVariables(*entry, placeTeamVariables(*entry, target), sharesStacks);
        }));
      OMPJIT_TRY(step("spmdise", [&] { spmdiseEntry(*entry, target); }));
      OMPJIT_TRY(step("merge", [&] {
        linkDeviceLibrary(*module);
        foldTargetConstants(*module, target);
        simplify(*module, host);
        if (gpu && moveBlocksOffHeap(*entry))
          simplify(*module, host);
      }));
    }

    if (gpu)
      OMPJIT_TRY(uses.checkSelfContained(*module));
    OMPJIT_TRY(step("aliases", [&] {
      noteNeeds(*entry, host, image);
      if (variant.disjoint)
        markDisjointAddresses(*entry);
    }));
    if (gpu)
      OMPJIT_TRY(step("batches", [&] { gatherLoads(*entry, host); }));
    if (variant.shape.manyWaves && variant.disjoint && !image.usesLog && target.optLevel > 0)
      OMPJIT_TRY(step("atomics", [&] { image.gathersAtomics = gatherHistogram(*entry, target); }));
    // The heap has no room for a temporary in every thread of a full GPU, and a team must run many
    // iterations to have atomics to gather.
    if (image.noLoop && (image.usesHeap || image.gathersAtomics)) {
      variant.anyLeague = false;
      return run(kernel, stage);
    }
    OMPJIT_TRY(step("target", [&]() -> Status {
      if (!target.traits.hostEntry && target.optLevel > 0)
        runPasses(*module, host, indexExtension);
      entry = fitEntryToAbi(*entry, target);
      hoistAllocas(*module);
      OMPJIT_TRY(target.prepare(*entry, variant.maxThreads));
      expandPrimitives(*module, target);
      return compilation.options.verify ? checkAllocas(*module) : Status();
    }));
    return step("optimise", [&] { target.optimise(*module); });
  }

  std::unique_ptr<llvm::Module> module;

private:
  mlir::LogicalResult read(const Kernel &kernel) {
    compilation.mlir
        .loadDialect<mlir::LLVM::LLVMDialect, mlir::omp::OpenMPDialect, mlir::DLTIDialect>();
    // Flang leaves its own types in attributes that nothing reads.
    compilation.mlir.allowUnregisteredDialects();
    mlir::ParserConfig config(&compilation.mlir, /*verifyAfterParse=*/false);
    source = mlir::parseSourceString<mlir::ModuleOp>(kernel.bytecode, config);
    return source ? checkKernel(*source) : mlir::failure();
  }

  Status addEntry(const Kernel &kernel, llvm::ArrayRef<unsigned> addressSlots, bool sharesStacks) {
    const bool gpu = target.traits.gpu;
    if (gpu)
      exposeRuntimeCalls(*module);
    hoistAllocas(*module);
    std::unique_ptr<llvm::Module> library = openDeviceLibrary(compilation.llvm, gpu);
    OMPJIT_TRY(passContext(*module, *library, gpu));
    // The launch may then fit the size of a team to the kernel's registers.
    Variant assumed = variant;
    if (kernel.mode == KernelMode::Spmd && image.noLoop && image.noLoop->takesAnyTeam())
      assumed.shape.threads = 0;
    entry = buildEntry(*module, kernel.name, target, assumed, addressSlots);
    linkWhatIsNeeded(*module, std::move(library));
    if (gpu) {
      limitRuntimeInlining(*module);
      if (module->getFunction(markers::arenaAllocate) ||
          llvm::any_of(*module, [&](auto &function) { return maySpill(function, sharesStacks); }))
        image.heapPerThread = std::max<uint64_t>(image.heapPerThread, 1);
    }
    foldTargetConstants(*module, target);
    return {};
  }

  /// A step on LLVM IR, whose action gives a `Status` or nothing.
  template <typename Action>
  Status step(llvm::StringRef name, Action action) {
    return compilation.step(name, module, [&] {
      if constexpr (std::is_void_v<decltype(action())>) {
        action();
        return mlir::success();
      } else {
        Status status = action();
        return status ? mlir::success() : compilation.report(std::move(status.error()));
      }
    });
  }

  Compilation &compilation;
  Target &target;
  llvm::TargetMachine &host;
  Variant variant;
  Image &image;
  mlir::OwningOpRef<mlir::ModuleOp> source;
  llvm::Function *entry = nullptr;
};

} // namespace

Result<Image> compileKernels(std::span<const KernelVariant> kernels,
                             const TargetDescription &description, const Options &options,
                             Stage stage) {
  Image image;
  if (kernels.empty())
    return image;
  OMPJIT_TRY(Compilation::run(options, [&](Compilation &compilation) -> Status {
    OMPJIT_ASSIGN(target, Target::create(description, options.optLevel));
    std::unique_ptr<llvm::TargetMachine> host;
    if (!target->traits.hostEntry) {
      OMPJIT_ASSIGN(created, createHostMachine(0));
      host = std::move(created);
    }

    std::unique_ptr<llvm::Module> all;
    for (const auto &[kernel, variant] : kernels) {
      image.entry = kernel.name;
      KernelPipeline pipeline(compilation, *target, host ? *host : *target->machine, variant,
                              image);
      if (Status status = pipeline.run(kernel, stage); !status) {
        if (status.error().location.line == 0)
          status.error().location = kernel.location;
        return status;
      }
      if (!all)
        all = std::move(pipeline.module);
      else if (llvm::Linker::linkModules(*all, std::move(pipeline.module)))
        return makeError(ErrorKind::Internal, "the kernels do not link with one another");
    }
    if (stage == Stage::Llvm)
      image.bytes = print(*all);
    if (stage < Stage::Assembly)
      return {};
    return compilation.step("emit", all, [&] {
      Status status = target->emit(*all, stage, image);
      return status ? mlir::success() : compilation.report(std::move(status.error()));
    });
  }));
  return image;
}

Result<Image> compileKernel(const Kernel &kernel, const TargetDescription &target,
                            const Variant &variant, const Options &options, Stage stage) {
  KernelVariant only{kernel, variant};
  return compileKernels({&only, 1}, target, options, stage);
}

} // namespace ompjit::lowering
