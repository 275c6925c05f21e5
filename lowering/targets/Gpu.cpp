#include "lowering/targets/Gpu.h"

#include "lowering/ir/Allocas.h"
#include "lowering/ir/ChangeLayout.h"
#include "lowering/ir/Link.h"
#include "lowering/ir/Machine.h"
#include "lowering/targets/Math.h"
#include "support/Try.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

// Both vendors number these alike.
constexpr unsigned globalSpace = 1, teamSpace = 3;

void moveToSpace(GlobalVariable &variable, unsigned space) {
  auto *moved = new GlobalVariable(
      *variable.getParent(), variable.getValueType(), variable.isConstant(), variable.getLinkage(),
      variable.getInitializer(), "", &variable, GlobalValue::NotThreadLocal, space);
  moved->setAlignment(variable.getAlign());
  moved->takeName(&variable);
  variable.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(moved, variable.getType()));
  variable.eraseFromParent();
}

void moveToSpace(AllocaInst &variable, unsigned space) {
  IRBuilder<> builder(&variable);
  AllocaInst *moved =
      builder.CreateAlloca(variable.getAllocatedType(), space, variable.getArraySize());
  moved->setAlignment(variable.getAlign());
  moved->takeName(&variable);
  replaceVariable(variable, builder.CreateAddrSpaceCast(moved, variable.getType()));
}

bool updatesTeamMemory(const Instruction &instruction) {
  const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
  return update && update->getOrdering() == AtomicOrdering::Monotonic &&
         getUnderlyingObject(update->getPointerOperand())->getType()->getPointerAddressSpace() ==
             teamSpace;
}

} // namespace

Value *GpuTarget::reserveTeamMemory(IRBuilder<> &builder, Value *, uint64_t size, Align alignment,
                                    const Twine &name) {
  // An atomic update of a byte works on the whole word around it.
  constexpr Align word = Align::Constant<4>();
  alignment = std::max(alignment, word);
  Type *type = ArrayType::get(builder.getInt8Ty(), alignTo(size, word));
  auto *variable = new GlobalVariable(*builder.GetInsertBlock()->getModule(), type, false,
                                      GlobalValue::InternalLinkage, PoisonValue::get(type), name,
                                      nullptr, GlobalValue::NotThreadLocal, teamSpace);
  variable->setAlignment(alignment);
  return ConstantExpr::getAddrSpaceCast(variable, builder.getPtrTy());
}

void GpuTarget::adopt(Function &entry, CallingConv::ID convention, StringRef deviceScope,
                      StringRef teamScope) {
  Module &module = *entry.getParent();
  module.setTargetTriple(machine->getTargetTriple());
  changeLayout(module, machine->createDataLayout());
  entry.setCallingConv(convention);
  for (GlobalVariable &variable : make_early_inc_range(module.globals()))
    if (variable.getAddressSpace() == 0)
      moveToSpace(variable, globalSpace);

  SyncScope::ID device = module.getContext().getOrInsertSyncScopeID(deviceScope);
  SyncScope::ID team = module.getContext().getOrInsertSyncScopeID(teamScope);
  unsigned stackSpace = module.getDataLayout().getAllocaAddrSpace();
  SmallVector<AllocaInst *> misplaced;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      if (instruction.isAtomic())
        setAtomicSyncScopeID(&instruction, updatesTeamMemory(instruction) ? team : device);
      auto *variable = dyn_cast<AllocaInst>(&instruction);
      if (variable && variable->getAddressSpace() != stackSpace)
        misplaced.push_back(variable);
    }
  for (AllocaInst *variable : misplaced)
    moveToSpace(*variable, stackSpace);
}

Status GpuTarget::linkMath(Module &module, function_ref<std::string(StringRef, bool)> rename,
                           function_ref<std::vector<std::string>()> paths, StringRef advice) {
  callMathByName(module);
  std::vector<std::pair<std::string, std::string>> needed;
  for (Function &function : module)
    if (auto math = findMathFunction(function); math && !function.use_empty()) {
      needed.emplace_back(function.getName(), rename(math->name, math->isFloat));
      function.setName(needed.back().second);
      function.setAttributes({});
    }
  if (needed.empty())
    return {};

  std::vector<std::string> candidates = paths();
  auto path = find_if(candidates, [](const std::string &file) { return sys::fs::exists(file); });
  if (path == candidates.end())
    return Error{
        ErrorKind::Environment,
        concat("'", needed[0].first, "' needs the GPU's math library, which was not found"),
        {},
        {advice.str()}};
  auto file = MemoryBuffer::getFile(*path);
  if (!file)
    return makeError(ErrorKind::Environment, "cannot read ", *path, ": ",
                     file.getError().message());
  auto library = getOwningLazyBitcodeModule(std::move(*file), module.getContext());
  if (!library)
    return makeError(ErrorKind::Environment, "cannot read ", *path, ": ",
                     toString(library.takeError()));
  linkWhatIsNeeded(module, std::move(*library));
  for (const auto &[name, vendorName] : needed)
    if (module.getFunction(vendorName)->isDeclaration())
      return makeError(ErrorKind::Unsupported, "'", name, "' is not supported by ", *path);
  return {};
}

void GpuTarget::optimise(Module &module) {
  // Only level 3 unrolls inner loops far enough to keep several loads in flight.
  runPasses(module, *machine, concat("default<O", optLevel == 2 ? 3 : optLevel, ">,globaldce"));
}

uint64_t GpuTarget::measureTeamMemory(const Module &module) {
  uint64_t size = 0;
  for (const GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == teamSpace)
      size += module.getDataLayout().getTypeAllocSize(variable.getValueType());
  return size;
}

} // namespace ompjit::lowering
