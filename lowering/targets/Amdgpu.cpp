#include "abi/KernelAbi.h"
#include "lowering/ir/Machine.h"
#include "lowering/targets/Gpu.h"
#include "lowering/targets/SharedObject.h"
#include "support/Try.h"

#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

std::vector<std::string> ocmlPaths() {
  constexpr const char *inRocm = "/amdgcn/bitcode/ocml.bc";
  if (const char *rocm = std::getenv("ROCM_PATH"))
    return {concat(rocm, inRocm)};
  return {concat("/opt/rocm", inRocm), concat("/usr/lib/x86_64-linux-gnu", inRocm)};
}

class Amdgpu : public GpuTarget {
public:
  Amdgpu(unsigned warpWidth, int optLevel, std::unique_ptr<TargetMachine> machine,
         unsigned objectVersion)
      : GpuTarget({.gpu = true, .lockstep = true, .warpWidth = warpWidth}, optLevel,
                  std::move(machine)),
        objectVersion(objectVersion) {}

  // The sizes come from HSA's dispatch packet, which every code object version has.
  Grid readGrid(IRBuilder<> &builder, Value *) override {
    constexpr unsigned workgroupSizeX = 4, gridSizeX = 12;
    Value *packet = builder.CreateIntrinsic(Intrinsic::amdgcn_dispatch_ptr, {});
    auto read = [&](unsigned offset, Type *type) {
      LoadInst *load = builder.CreateLoad(
          type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), packet, offset));
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
      return builder.CreateZExt(load, builder.getInt32Ty());
    };
    Value *threads = read(workgroupSizeX, builder.getInt16Ty());
    Value *teams = builder.CreateExactUDiv(read(gridSizeX, builder.getInt32Ty()), threads);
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
    return builder.CreateIntrinsic(Intrinsic::amdgcn_ds_bpermute,
                                   {builder.CreateShl(source, 2), value});
  }

  void pause(IRBuilder<> &builder, Value *) override {
    builder.CreateIntrinsic(Intrinsic::amdgcn_s_sleep, builder.getInt32(1));
  }
  void exitThread(IRBuilder<> &builder, Value *) override {
    builder.CreateIntrinsic(Intrinsic::amdgcn_endpgm, {});
  }

  Status prepare(Function &entry, unsigned maxThreads) override {
    Module &module = *entry.getParent();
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
  OMPJIT_ASSIGN(machine, createMachine("amdgcn-amd-amdhsa", parts.front(), features, optLevel));
  unsigned objectVersion = description.isaVersion ? std::clamp(description.isaVersion, 4U, 5U) : 5;
  return std::make_unique<Amdgpu>(warpWidth, optLevel, std::move(machine), objectVersion);
}

} // namespace ompjit::lowering
