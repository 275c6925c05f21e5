#include "lowering/ir/Machine.h"
#include "lowering/targets/Gpu.h"
#include "support/Try.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

constexpr StringLiteral triple = "nvptx64-nvidia-cuda";
/// The first whose lanes can wait for one another, as barriers and locks here assume.
constexpr unsigned oldestArchitecture = 70;

std::vector<std::string> libdevicePaths() {
  constexpr const char *inToolkit = "/nvvm/libdevice/libdevice.10.bc";
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char *toolkit = std::getenv(variable))
      return {concat(toolkit, inToolkit)};
  std::vector<std::string> paths;
  SmallString<128> compiler;
  if (auto found = sys::findProgramByName("nvcc"); found && !sys::fs::real_path(*found, compiler))
    paths.push_back(
        concat(sys::path::parent_path(sys::path::parent_path(compiler)).str(), inToolkit));
  for (const char *toolkit : {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"})
    paths.push_back(concat(toolkit, inToolkit));
  return paths;
}

/// 78 for ".version 7.8".
unsigned ptxVersion(StringRef ptx) {
  StringRef version = ptx.split("\n.version ").second;
  unsigned major = 0, minor = 0;
  if (version.consumeInteger(10, major) || !version.consume_front(".") ||
      version.consumeInteger(10, minor))
    return 0;
  return major * 10 + minor;
}

/// LLVM 22 drops the ordering of a read-modify-write for this target, so fences must give it.
void orderByFences(Module &module) {
  for (Function &function : module)
    for (Instruction &access : instructions(function)) {
      auto *update = dyn_cast<AtomicRMWInst>(&access);
      if (!update || update->getOrdering() == AtomicOrdering::Monotonic)
        continue;
      AtomicOrdering ordering = update->getOrdering();
      IRBuilder<> builder(update);
      if (isReleaseOrStronger(ordering))
        builder.CreateFence(ordering == AtomicOrdering::SequentiallyConsistent
                                ? ordering
                                : AtomicOrdering::AcquireRelease,
                            update->getSyncScopeID());
      builder.SetInsertPoint(update->getNextNode());
      if (isAcquireOrStronger(ordering))
        builder.CreateFence(AtomicOrdering::AcquireRelease, update->getSyncScopeID());
      update->setOrdering(AtomicOrdering::Monotonic);
    }
}

/// An atomic access traps if its address is on the thread's stack, where a plain one does as well.
void spareStackFromAtomics(Function &entry) {
  auto mayBeOnStack = [&](Value *address) {
    Value *object = getUnderlyingObject(address, /*MaxLookup=*/0);
    auto *slot = dyn_cast<Argument>(object);
    return !isa<Constant>(object) && !(slot && slot->getParent() == &entry);
  };
  SmallVector<Instruction *> doubtful;
  for (Function &function : *entry.getParent())
    for (Instruction &access : instructions(function))
      if (access.isAtomic() && !isa<FenceInst>(access) &&
          mayBeOnStack(access.getOperand(isa<StoreInst>(access))))
        doubtful.push_back(&access);

  for (Instruction *access : doubtful) {
    IRBuilder<> builder(access);
    Value *isLocal = builder.CreateIntrinsic(Intrinsic::nvvm_isspacep_local,
                                             access->getOperand(isa<StoreInst>(access)));
    Instruction *local = nullptr, *other = nullptr, *plain = access->clone();
    SplitBlockAndInsertIfThenElse(isLocal, access->getIterator(), &local, &other);
    if (!access->use_empty()) {
      PHINode *result = IRBuilder<>(access).CreatePHI(access->getType(), 2);
      access->replaceAllUsesWith(result);
      result->addIncoming(plain, local->getParent());
      result->addIncoming(access, other->getParent());
    }
    plain->insertBefore(local->getIterator());
    access->moveBefore(other->getIterator());
    if (auto *update = dyn_cast<AtomicRMWInst>(plain))
      lowerAtomicRMWInst(update);
    else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(plain))
      lowerAtomicCmpXchgInst(swap);
    else if (auto *load = dyn_cast<LoadInst>(plain))
      load->setAtomic(AtomicOrdering::NotAtomic);
    else
      cast<StoreInst>(plain)->setAtomic(AtomicOrdering::NotAtomic);
  }
}

/// LLVM clamps before Fortran's `INT` converts, though the instruction saturates by itself.
void convertDirectly(Module &module) {
  constexpr Intrinsic::ID conversions[2][2] = {{Intrinsic::nvvm_f2i_rz, Intrinsic::nvvm_f2ll_rz},
                                               {Intrinsic::nvvm_d2i_rz, Intrinsic::nvvm_d2ll_rz}};
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      auto *call = dyn_cast<IntrinsicInst>(&instruction);
      if (!call || call->getIntrinsicID() != Intrinsic::fptosi_sat)
        continue;
      Value *real = call->getArgOperand(0);
      Type *from = real->getType(), *to = call->getType();
      if (!(from->isFloatTy() || from->isDoubleTy()) ||
          !(to->isIntegerTy(32) || to->isIntegerTy(64)))
        continue;
      IRBuilder<> builder(call);
      Value *integer =
          builder.CreateIntrinsic(conversions[from->isDoubleTy()][to->isIntegerTy(64)], real);
      call->replaceAllUsesWith(builder.CreateSelect(builder.CreateFCmpORD(real, real), integer,
                                                    Constant::getNullValue(to)));
      call->eraseFromParent();
    }
}

/// LLVM joins the halves of a shuffled value with two conversions, a shift and an `or`.
void joinHalvesDirectly(Module &module) {
  using namespace PatternMatch;
  auto half = [](Value *&word) {
    return m_ZExt(m_CombineAnd(m_Value(word), m_Intrinsic<Intrinsic::nvvm_shfl_sync_down_i32>()));
  };
  for (Function &function : module)
    for (Instruction &whole : instructions(function)) {
      Value *low = nullptr, *high = nullptr;
      if (!whole.getType()->isIntegerTy(64) ||
          !match(&whole, m_c_Or(half(low), m_Shl(half(high), m_SpecificInt(32)))))
        continue;
      IRBuilder<> builder(&whole);
      whole.replaceAllUsesWith(builder.CreateBitCast(
          builder.CreateIntrinsic(Intrinsic::nvvm_lohi_i2d, {low, high}), whole.getType()));
    }
}

class Nvptx : public GpuTarget {
public:
  Nvptx(int optLevel, std::unique_ptr<TargetMachine> machine, unsigned driverVersion)
      : GpuTarget({.gpu = true, .warpWidth = 32}, optLevel, std::move(machine)),
        driverVersion(driverVersion) {}

  Grid readGrid(IRBuilder<> &builder, Value *) override {
    auto read = [&](Intrinsic::ID id) { return builder.CreateIntrinsic(id, {}); };
    return {read(Intrinsic::nvvm_read_ptx_sreg_ctaid_x),
            read(Intrinsic::nvvm_read_ptx_sreg_nctaid_x), read(Intrinsic::nvvm_read_ptx_sreg_tid_x),
            read(Intrinsic::nvvm_read_ptx_sreg_ntid_x)};
  }

  // Not the aligned form: a warp's spare lanes wait here while the others are still in the region.
  void barrier(IRBuilder<> &builder, Value *) override {
    builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_all, builder.getInt32(0));
  }
  Value *shuffleDown(IRBuilder<> &builder, Value *, Value *value, Value *distance) override {
    Value *allLanes = builder.getInt32(~0U), *lastLane = builder.getInt32(31);
    return builder.CreateIntrinsic(Intrinsic::nvvm_shfl_sync_down_i32,
                                   {allLanes, value, distance, lastLane});
  }
  void pause(IRBuilder<> &builder, Value *) override {
    builder.CreateIntrinsic(Intrinsic::nvvm_nanosleep, builder.getInt32(64));
  }
  void exitThread(IRBuilder<> &builder, Value *) override {
    builder.CreateIntrinsic(Intrinsic::nvvm_exit, {});
  }

  Status prepare(Function &entry, unsigned maxThreads) override {
    Module &module = *entry.getParent();
    adopt(entry, CallingConv::PTX_Kernel, "device", "block");
    orderByFences(module);
    convertDirectly(module);
    spareStackFromAtomics(entry);
    if (maxThreads)
      entry.addFnAttr("nvvm.maxntid", std::to_string(maxThreads));
    module.addModuleFlag(Module::Override, "nvvm-reflect-ftz", 0U);
    module.addModuleFlag(Module::Override, "nvvm-reflect-prec-sqrt", 1U);
    return linkMath(
        module,
        [](StringRef name, bool isFloat) {
          return concat("__nv_", name.str(), isFloat ? "f" : "");
        },
        libdevicePaths, "libdevice comes with the CUDA toolkit; set CUDA_HOME to its folder");
  }

  Status emit(Module &module, Stage, Image &image) override {
    image.teamMemory = measureTeamMemory(module);
    joinHalvesDirectly(module);
    // That pass would undo the step `share-addresses`, and give each access of an unrolled loop a
    // register and an addition of its own.
    image.bytes = emitCode(module, *machine, CodeGenFileType::AssemblyFile,
                           /*skipped=*/"Loop Strength Reduction");
    unsigned needed = ptxVersion(image.bytes);
    if (driverVersion && needed > driverVersion)
      return makeError(ErrorKind::Device, "the NVIDIA driver is too old: it reads PTX ",
                       driverVersion / 10, ".", driverVersion % 10, ", and ",
                       machine->getTargetCPU().str(), " needs ", needed / 10, ".", needed % 10);
    return {};
  }

private:
  unsigned driverVersion;
};

} // namespace

Result<std::unique_ptr<Target>> createNvptx(const TargetDescription &description, int optLevel) {
  StringRef digits = StringRef(description.arch).substr(3).rtrim("af");
  unsigned number = 0;
  if (digits.getAsInteger(10, number) || number > 999)
    return makeError(ErrorKind::Input, "unknown architecture '", description.arch, "'");
  if (number < oldestArchitecture)
    return makeError(ErrorKind::Unsupported, description.arch,
                     " is not supported: the oldest is sm_", oldestArchitecture);

  // The driver compiles an older architecture's PTX for a GPU that LLVM does not know.
  OMPJIT_ASSIGN(generic, createMachine(triple, "", "", optLevel));
  std::string arch = description.arch;
  while (!generic->getMCSubtargetInfo()->isCPUStringValid(arch))
    arch = concat("sm_", number--);
  // `nanosleep` came with PTX 6.3, which later architectures imply.
  StringRef features = arch == "sm_70" || arch == "sm_72" ? "+ptx63" : "";
  OMPJIT_ASSIGN(machine, createMachine(triple, arch, features, optLevel));
  return std::make_unique<Nvptx>(optLevel, std::move(machine), description.isaVersion);
}

} // namespace ompjit::lowering
