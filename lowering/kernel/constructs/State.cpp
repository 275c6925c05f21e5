#include "lowering/kernel/constructs/State.h"

#include "abi/KernelAbi.h"
#include "abi/LibraryFunctions.h"

#include "llvm/Support/DJB.h"

using namespace mlir;

namespace ompjit::lowering::constructs {
namespace {

bool endsRegion(Operation *construct) {
  return isa<omp::ParallelOp>(construct->getParentOp()) &&
         isa<omp::TerminatorOp>(construct->getNextNode());
}

} // namespace

State::State(ModuleOp module, const ConstructOptions &options, Image &image)
    : module(module), options(options), image(image) {}

uint64_t State::sizeOf(Type type) {
  return options.layout.getTypeAllocSize(types.translateType(type));
}

LLVM::LLVMFuncOp State::addFunction(Location location, StringRef prefix, unsigned id,
                                    ArrayRef<Type> parameters, Type result) {
  Builder builder(location, module.getBody());
  auto type = LLVM::LLVMFunctionType::get(
      result ? result : LLVM::LLVMVoidType::get(module.getContext()), parameters);
  auto function =
      builder.make<LLVM::LLVMFuncOp>((prefix + Twine(id)).str(), type, LLVM::Linkage::Internal);
  function.addEntryBlock(builder);
  return function;
}

unsigned State::idOf(omp::ParallelOp region) {
  unsigned &id = regionIds[region];
  if (id == 0)
    id = newId();
  return id;
}

unsigned State::lockFor(StringRef name) {
  constexpr unsigned count = std::extent_v<decltype(abi::DeviceState::locks)>;
  if (auto found = locks.find(name); found != locks.end())
    return found->second;
  unsigned index = llvm::djbHash(name) % count;
  while (llvm::any_of(locks, [&](const auto &lock) { return lock.second == index; }))
    index = (index + 1) % count;
  return locks[name] = index;
}

Value query(Builder &builder, StringRef routine) {
  return builder.call(routine, {}, builder.getI32Type());
}

void ifThreadIs(Builder &builder, Value thread, function_ref<void()> then) {
  builder.ifThen(builder.compare(LLVM::ICmpPredicate::eq, query(builder, "ompjit_thread"), thread),
                 then);
}

void barrier(Builder &builder) { builder.call("ompjit_barrier", {}); }

void closingBarrier(Builder &builder, Operation *construct) {
  if (!endsRegion(construct))
    barrier(builder);
}

bool closesBeforeNextFold(Operation *construct) {
  return !endsRegion(construct) ||
         cast<omp::ParallelOp>(construct->getParentOp()).getReductionVars().empty();
}

bool copiesNeedBarrier(Operation *construct) {
  return static_cast<bool>(construct->getInherentAttr("private_needs_barrier").value_or(nullptr));
}

void underLock(State &state, Builder &builder, StringRef name, function_ref<void()> body) {
  if (state.isAlone)
    return body();
  Value lock = builder.i32(state.lockFor(name));
  builder.loop(
      builder.i32(0), query(builder, "ompjit_lock_turns"), builder.i32(1), [&](Value turn) {
        builder.ifThen(builder.call("ompjit_lock", {lock, turn}, builder.getI1Type()), [&] {
          body();
          builder.call("ompjit_unlock", lock);
        });
      });
}

} // namespace ompjit::lowering::constructs
