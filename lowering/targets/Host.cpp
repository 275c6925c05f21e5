// The targets whose code runs on this machine's CPU: `cpu`, libomptarget's host device and `sim`.
#include "abi/KernelAbi.h"
#include "lowering/ir/Machine.h"
#include "lowering/ir/Markers.h"
#include "lowering/ir/Scopes.h"
#include "lowering/ir/Stacks.h"
#include "lowering/targets/SharedObject.h"
#include "lowering/targets/SimChecks.h"
#include "lowering/targets/Target.h"
#include "support/Try.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

using abi::ThreadPlace;

Value *readPlace(IRBuilder<> &builder, Value *place, size_t offset, Type *type) {
  LoadInst *load = builder.CreateLoad(
      type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), place, offset));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  return load;
}

Value *callPlace(IRBuilder<> &builder, size_t offset, Type *result, ArrayRef<Value *> arguments) {
  auto types = map_to_vector(arguments, [](Value *argument) { return argument->getType(); });
  return builder.CreateCall(FunctionType::get(result, types, false),
                            readPlace(builder, arguments[0], offset, builder.getPtrTy()),
                            arguments);
}

class HostTarget : public Target {
public:
  HostTarget(Traits traits, int optLevel, std::unique_ptr<TargetMachine> machine)
      : Target(traits, optLevel, std::move(machine)) {}

  Grid readGrid(IRBuilder<> &builder, Value *place) override {
    auto read = [&](size_t offset) {
      return readPlace(builder, place, offset, builder.getInt32Ty());
    };
    return {read(offsetof(ThreadPlace, team)), read(offsetof(ThreadPlace, teams)),
            read(offsetof(ThreadPlace, thread)), read(offsetof(ThreadPlace, threads))};
  }

  Value *reserveTeamMemory(IRBuilder<> &builder, Value *place, uint64_t size, Align alignment,
                           const Twine &name) override {
    uint64_t offset = alignTo(teamMemory, alignment);
    teamMemory = offset + size;
    Value *base = readPlace(builder, place, offsetof(ThreadPlace, teamMemory), builder.getPtrTy());
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset, name);
  }

  void barrier(IRBuilder<> &builder, Value *place) override {
    callPlace(builder, offsetof(ThreadPlace, barrier), builder.getVoidTy(), place);
  }
  Value *shuffleDown(IRBuilder<> &builder, Value *place, Value *value, Value *distance) override {
    return callPlace(builder, offsetof(ThreadPlace, shuffleDown), value->getType(),
                     {place, value, distance});
  }
  void pause(IRBuilder<> &builder, Value *place) override {
    callPlace(builder, offsetof(ThreadPlace, pause), builder.getVoidTy(), place);
  }
  void exitThread(IRBuilder<> &builder, Value *place) override {
    callPlace(builder, offsetof(ThreadPlace, exit), builder.getVoidTy(), place);
  }

  Status prepare(Function &, unsigned) override { return {}; }
  void optimise(Module &module) override {
    runPasses(module, *machine, concat("default<O", optLevel, ">"));
  }

  Status emit(Module &module, Stage stage, Image &image) override {
    image.teamMemory = teamMemory;
    mendScopes(module);
    image.bytes = emitCode(module, *machine,
                           stage == Stage::Binary ? CodeGenFileType::ObjectFile
                                                  : CodeGenFileType::AssemblyFile);
    return {};
  }

protected:
  uint64_t teamMemory = 0;
};

class CpuTarget : public HostTarget {
public:
  using HostTarget::HostTarget;

  bool movesLargeVariables() const override { return true; }

  Status emit(Module &module, Stage stage, Image &image) override {
    guardStacks(module);
    return HostTarget::emit(module, stage, image);
  }
};

class HostOffloadTarget : public HostTarget {
public:
  using HostTarget::HostTarget;

  Status emit(Module &module, Stage stage, Image &image) override {
    wrapEntry(*module.getFunction(image.entry));
    OMPJIT_TRY(HostTarget::emit(module, stage, image));
    return stage == Stage::Binary ? linkSharedObject(image.bytes) : Status();
  }

private:
  /// Exports an `abi::HostOffloadEntry` in the entry's stead.
  static void wrapEntry(Function &entry) {
    IRBuilder<> builder(entry.getContext());
    Type *pointer = builder.getPtrTy();
    Function *wrapper =
        Function::Create(FunctionType::get(builder.getVoidTy(), {pointer, pointer, pointer}, false),
                         Function::ExternalLinkage, "", entry.getParent());
    wrapper->takeName(&entry);
    entry.setName(markers::threadEntry);
    entry.setLinkage(Function::InternalLinkage);
    builder.SetInsertPoint(BasicBlock::Create(entry.getContext(), "", wrapper));
    builder.CreateCall(entry.getFunctionType(), wrapper->getArg(1), {wrapper->getArg(2), &entry});
    builder.CreateRetVoid();
  }
};

class SimTarget : public HostTarget {
public:
  using HostTarget::HostTarget;

  Value *reserveTeamMemory(IRBuilder<> &builder, Value *place, uint64_t size, Align alignment,
                           const Twine &name) override {
    Value *address = HostTarget::reserveTeamMemory(builder, place, size, alignment, name);
    noteTeamVariable(*builder.GetInsertBlock()->getModule(), name.str(), teamMemory - size, size);
    return address;
  }

  Status prepare(Function &entry, unsigned) override {
    insertSimChecks(*entry.getParent());
    StripDebugInfo(*entry.getParent());
    return {};
  }

  // The checks dominate the run time, so more optimisation would only slow compilation.
  void optimise(Module &module) override { runPasses(module, *machine, "always-inline,globaldce"); }
};

} // namespace

Result<std::unique_ptr<Target>> createHostTarget(const TargetDescription &description,
                                                 int optLevel) {
  bool isSim = description.kind == TargetKind::Sim;
  OMPJIT_ASSIGN(machine,
                description.arch.empty() || isSim
                    ? createHostMachine(isSim ? 0 : optLevel)
                    : createMachine(sys::getProcessTriple(), description.arch, "", optLevel));
  Target::Traits traits{.gpu = isSim, .hostEntry = true, .checked = isSim};
  if (description.kind == TargetKind::HostOffload)
    return std::make_unique<HostOffloadTarget>(traits, optLevel, std::move(machine));
  if (!isSim)
    return std::make_unique<CpuTarget>(traits, optLevel, std::move(machine));
  traits.warpWidth = description.warpWidth ? description.warpWidth : 32;
  traits.lockstep = traits.warpWidth == 64;
  return std::make_unique<SimTarget>(traits, optLevel, std::move(machine));
}

} // namespace ompjit::lowering
