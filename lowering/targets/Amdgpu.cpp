#include "abi/KernelAbi.h"
#include "lowering/ir/ByValue.h"
#include "lowering/ir/Machine.h"
#include "lowering/targets/Gpu.h"
#include "lowering/targets/SharedObject.h"
#include "support/Try.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

std::vector<std::string> ocmlPaths() {
  const char *named = std::getenv("ROCM_PATH");
  std::string rocm = named ? named : "/opt/rocm";
  constexpr const char *file = "/amdgcn/bitcode/ocml.bc";
  // From ROCm 7.9 on, it lies with the compiler.
  std::vector<std::string> paths{concat(rocm, file), concat(rocm, "/lib/llvm", file)};
  if (!named)
    paths.push_back(concat("/usr/lib/x86_64-linux-gnu", file));
  return paths;
}

/// Stands for `ds_bpermute` until the optimiser has run. That would drop a shuffle whose result is
/// unused, though lanes that came by another path may need this one's value.
InlineAsm *opaqueShuffle(LLVMContext &context) {
  Type *word = Type::getInt32Ty(context);
  return InlineAsm::get(FunctionType::get(word, {word, word}, /*isVarArg=*/false), "shuffle",
                        "=v,v,v", /*hasSideEffects=*/true);
}

class Amdgpu : public GpuTarget {
public:
  Amdgpu(unsigned warpWidth, int optLevel, std::unique_ptr<TargetMachine> machine,
         unsigned objectVersion)
      : GpuTarget({.gpu = true, .lockstep = true, .warpWidth = warpWidth}, optLevel,
                  std::move(machine)),
        objectVersion(objectVersion) {}

  // From version 5 on, the sizes follow the kernel's parameters. Before that only HSA's dispatch
  // packet has them, which lies in uncached memory.
  Grid readGrid(IRBuilder<> &builder, Value *) override {
    constexpr unsigned hiddenBlockCountX = 0, hiddenGroupSizeX = 12;
    constexpr unsigned packetWorkgroupSizeX = 4, packetGridSizeX = 12;
    bool hasHidden = objectVersion >= 5;
    Value *record = builder.CreateIntrinsic(
        hasHidden ? Intrinsic::amdgcn_implicitarg_ptr : Intrinsic::amdgcn_dispatch_ptr, {});
    auto read = [&](unsigned offset, Type *type) {
      LoadInst *load = builder.CreateLoad(
          type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), record, offset));
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
      return builder.CreateZExt(load, builder.getInt32Ty());
    };
    Value *threads =
        read(hasHidden ? hiddenGroupSizeX : packetWorkgroupSizeX, builder.getInt16Ty());
    Value *teams =
        hasHidden ? read(hiddenBlockCountX, builder.getInt32Ty())
                  : builder.CreateExactUDiv(read(packetGridSizeX, builder.getInt32Ty()), threads);
    return {builder.CreateIntrinsic(Intrinsic::amdgcn_workgroup_id_x, {}), teams,
            builder.CreateIntrinsic(Intrinsic::amdgcn_workitem_id_x, {}), threads};
  }

  void barrier(IRBuilder<> &builder, Value *) override {
    SyncScope::ID team = builder.getContext().getOrInsertSyncScopeID("workgroup");
    builder.CreateFence(AtomicOrdering::Release, team);
    builder.CreateIntrinsic(Intrinsic::amdgcn_s_barrier, {});
    builder.CreateFence(AtomicOrdering::Acquire, team);
  }

  Value *shuffleDown(IRBuilder<> &builder, Value *, Value *value, Value *distance) override {
    Value *all = builder.getInt32(~0U);
    Value *lane = builder.CreateIntrinsic(Intrinsic::amdgcn_mbcnt_lo, {all, builder.getInt32(0)});
    if (traits.warpWidth == 64)
      lane = builder.CreateIntrinsic(Intrinsic::amdgcn_mbcnt_hi, {all, lane});
    Value *source = builder.CreateAdd(lane, distance);
    source = builder.CreateSelect(builder.CreateICmpULT(source, builder.getInt32(traits.warpWidth)),
                                  source, lane);
    CallInst *shuffle = builder.CreateCall(opaqueShuffle(builder.getContext()),
                                           {builder.CreateShl(source, 2), value});
    shuffle->setConvergent();
    shuffle->setDoesNotThrow();
    shuffle->setOnlyAccessesInaccessibleMemory();
    return shuffle;
  }

  void pause(IRBuilder<> &builder, Value *) override {
    builder.CreateIntrinsic(Intrinsic::amdgcn_s_sleep, builder.getInt32(1));
  }
  // Not the intrinsic, which no edge may follow; see lockstep/Stops.h.
  void exitThread(IRBuilder<> &builder, Value *) override {
    auto *type = FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false);
    builder.CreateCall(InlineAsm::get(type, "s_endpgm", "", /*hasSideEffects=*/true))
        ->setDoesNotThrow();
  }
  void gatherLanes(IRBuilder<> &builder) override {
    builder.CreateIntrinsic(Intrinsic::amdgcn_wave_barrier, {});
  }

  // Most atomic instructions fail silently on fine-grained memory or across PCIe, so LLVM uses
  // compare-and-swap loops unless it is told. The last lets an addition flush subnormal singles.
  void assumeOwnMemory(AtomicRMWInst &update) override {
    for (StringRef promise : {"amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory",
                              "amdgpu.ignore.denormal.mode"})
      update.setMetadata(promise, MDNode::get(update.getContext(), {}));
  }

  Status prepare(Function &entry, unsigned maxThreads) override {
    Module &module = *entry.getParent();
    copyByValueInCallers(module);
    adopt(entry, CallingConv::AMDGPU_KERNEL, "agent", "workgroup");
    entry.setVisibility(GlobalValue::ProtectedVisibility);
    entry.addFnAttr("uniform-work-group-size", "true");
    entry.addFnAttr("amdgpu-flat-work-group-size",
                    concat("1,", maxThreads ? maxThreads : abi::maxTeamThreads));
    module.addModuleFlag(Module::Error, "amdhsa_code_object_version", objectVersion * 100);
    OMPJIT_TRY(linkMath(
        module,
        [](StringRef name, bool isFloat) {
          return concat("__ocml_", name.str(), isFloat ? "_f32" : "_f64");
        },
        ocmlPaths, "ocml.bc comes with the ROCm device libraries; set ROCM_PATH to their prefix"));
    defineMathOptions(module);
    return {};
  }

  void optimise(Module &module) override {
    GpuTarget::optimise(module);
    for (User *user : make_early_inc_range(opaqueShuffle(module.getContext())->users())) {
      auto &call = *cast<CallInst>(user);
      call.replaceAllUsesWith(IRBuilder<>(&call).CreateIntrinsic(
          Intrinsic::amdgcn_ds_bpermute, {call.getArgOperand(0), call.getArgOperand(1)}));
      call.eraseFromParent();
    }
  }

  Status emit(Module &module, Stage stage, Image &image) override {
    image.teamMemory = measureTeamMemory(module);
    bool binary = stage == Stage::Binary;
    image.bytes = emitCode(module, *machine,
                           binary ? CodeGenFileType::ObjectFile : CodeGenFileType::AssemblyFile);
    return binary ? linkSharedObject(image.bytes) : Status();
  }

private:
  /// ocml reads its settings from constants that the program must define.
  void defineMathOptions(Module &module) const {
    AMDGPU::IsaVersion isa = AMDGPU::getIsaVersion(machine->getTargetCPU());
    const std::pair<StringRef, unsigned> options[] = {
        {"__oclc_finite_only_opt", 0},
        {"__oclc_unsafe_math_opt", 0},
        {"__oclc_daz_opt", 0},
        {"__oclc_correctly_rounded_sqrt32", 1},
        {"__oclc_wavefrontsize64", traits.warpWidth == 64},
        {"__oclc_ISA_version", isa.Major * 1000 + isa.Minor * 100 + isa.Stepping},
        {"__oclc_ABI_version", objectVersion * 100}};
    for (auto [name, value] : options)
      if (GlobalVariable *option = module.getNamedGlobal(name)) {
        option->setInitializer(ConstantInt::get(option->getValueType(), value));
        option->setVisibility(GlobalValue::DefaultVisibility);
        option->setLinkage(GlobalValue::InternalLinkage);
      }
  }

  unsigned objectVersion;
};

} // namespace

Result<std::unique_ptr<Target>> createAmdgpu(const TargetDescription &description, int optLevel) {
  // A target id is the architecture and then modes, as in "gfx90a:sramecc+:xnack-".
  SmallVector<StringRef> parts;
  StringRef(description.arch).split(parts, ':', -1, /*KeepEmpty=*/false);
  AMDGPU::GPUKind kind = AMDGPU::parseArchAMDGCN(parts.front());
  if (kind == AMDGPU::GK_NONE || AMDGPU::getIsaVersion(parts.front()).Major < 9)
    return makeError(ErrorKind::Unsupported, "the architecture '", description.arch,
                     "' is not supported: LLVM 22 must know it, and the oldest is gfx900");
  unsigned warpWidth = description.warpWidth;
  if (warpWidth == 0)
    warpWidth = AMDGPU::getArchAttrAMDGCN(kind) & AMDGPU::FEATURE_WAVE32 ? 32 : 64;
  std::string features = concat("+wavefrontsize", warpWidth);
  for (StringRef mode : drop_begin(parts)) {
    if (!is_contained({"xnack+", "xnack-", "sramecc+", "sramecc-"}, mode))
      return makeError(ErrorKind::Input, "unknown mode '", mode.str(), "' in '", description.arch,
                       "'");
    features += concat(",", mode.back(), mode.drop_back().str());
  }
  // At level 0 the back end gives each value that leaves its block a stack slot of its own, and a
  // long kernel then needs more scratch than a thread can have. So level 1 stands in, with arrays
  // left on the stack: LLVM 22 can crash on one that it has moved to registers only partly written.
  if (optLevel == 0)
    features += ",-promote-alloca";
  OMPJIT_ASSIGN(machine,
                createMachine("amdgcn-amd-amdhsa", parts.front(), features, std::max(optLevel, 1)));
  unsigned objectVersion = description.isaVersion ? std::clamp(description.isaVersion, 4U, 5U) : 5;
  return std::make_unique<Amdgpu>(warpWidth, optLevel, std::move(machine), objectVersion);
}

} // namespace ompjit::lowering
