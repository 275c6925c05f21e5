#include "lowering/targets/SimChecks.h"

#include "abi/SimAbi.h"
#include "lowering/ir/Markers.h"
#include "lowering/ir/SourceNames.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

namespace sim = abi::sim;

/// Whether the result of `use`'s instruction is the used value, moved about unchanged.
bool forwards(const Use &use) {
  const User *user = use.getUser();
  if (isa<SelectInst>(user))
    return use.getOperandNo() != 0;
  return isa<PHINode, CastInst, FreezeInst, ExtractValueInst>(user);
}

/// Whether `use` computes with its value, so that garbage there would change the outcome.
bool consumes(const Use &use) {
  const User *user = use.getUser();
  if (forwards(use))
    return false;
  if (isa<StoreInst>(user))
    return use.getOperandNo() == StoreInst::getPointerOperandIndex();
  if (const auto *call = dyn_cast<CallInst>(user)) {
    const Function *callee = call->getCalledFunction();
    return callee && callee->isDeclaration() && !callee->getName().starts_with("__ompjit_");
  }
  // SROA splits and joins copied records with shifts and masks, so those prove nothing.
  if (const auto *binary = dyn_cast<BinaryOperator>(user))
    return !binary->isShift() && !binary->isBitwiseLogicOp();
  return isa<UnaryOperator, CmpInst, SelectInst, BranchInst, SwitchInst, LoadInst, AtomicRMWInst>(
      user);
}

/// The hooks make every function read and write anything, and they may never return.
template <typename Callable>
void dropPromises(Callable &callable) {
  for (Attribute::AttrKind kind : {Attribute::Memory, Attribute::Speculatable, Attribute::NoSync,
                                   Attribute::WillReturn, Attribute::MustProgress})
    callable.removeFnAttr(kind);
}

class Instrumenter {
public:
  explicit Instrumenter(Module &module)
      : module(module), layout(module.getDataLayout()), builder(module.getContext()),
        null(ConstantPointerNull::get(builder.getPtrTy())), globals(listGlobals()) {}

  void instrument(Function &function) {
    dropPromises(function);
    SmallVector<Instruction *> original(make_pointer_range(instructions(function)));
    origins.clear();
    originalUses.clear();
    for (Instruction *instruction : original)
      for (Use &use : instruction->uses())
        originalUses[instruction].push_back(&use);

    for (Instruction *instruction : original)
      if (auto *load = dyn_cast<LoadInst>(instruction))
        checkLoad(*load);
    followOrigins();
    for (Instruction *instruction : original)
      checkOther(*instruction);
    checkFrame(function);
  }

private:
  Constant *addConstant(Constant *value, const Twine &name) {
    return new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage, value,
                              name);
  }

  Constant *listGlobals() {
    SmallVector<Constant *> entries;
    auto add = [&](Constant *begin, uint64_t size, bool writable) {
      entries.push_back(
          ConstantStruct::getAnon({begin, builder.getInt64(size), builder.getInt64(writable)}));
    };
    for (GlobalVariable &global : module.globals())
      if (!global.isDeclaration() && !global.getName().starts_with("llvm."))
        add(&global, layout.getTypeAllocSize(global.getValueType()), !global.isConstant());
    add(null, 0, false);
    auto *type = ArrayType::get(entries.front()->getType(), entries.size());
    return addConstant(ConstantArray::get(type, entries), "sim.globals");
  }

  Constant *fileName(const DILocation &location) {
    Constant *&name = fileNames[location.getFile()];
    if (!name) {
      name = addConstant(ConstantDataArray::getString(module.getContext(), pathOf(location)),
                         "sim.file");
    }
    return name;
  }

  /// Calls `name` before `at`, with a `sim::Check` for it and then `arguments`.
  Value *hook(Instruction &at, StringRef name, Type *result, ArrayRef<Value *> arguments,
              uint64_t alignment = 1, bool consuming = false) {
    const DILocation *location = at.getDebugLoc().get();
    while (location && location->getLine() == 0)
      location = location->getInlinedAt();
    Constant *check =
        ConstantStruct::getAnon({location ? fileName(*location) : null, globals,
                                 builder.getInt32(location ? location->getLine() : 0),
                                 builder.getInt32(location ? location->getColumn() : 0),
                                 builder.getInt32(alignment), builder.getInt32(consuming)});

    builder.SetInsertPoint(&at);
    SmallVector<Value *> values{addConstant(check, "sim.check")};
    for (Value *argument : arguments)
      values.push_back(argument->getType()->isIntegerTy()
                           ? builder.CreateZExtOrTrunc(argument, builder.getInt64Ty())
                           : argument);
    SmallVector<Type *> types(map_range(values, [](Value *value) { return value->getType(); }));
    auto *type = FunctionType::get(result ? result : builder.getVoidTy(), types, false);
    CallInst *call = builder.CreateCall(module.getOrInsertFunction(name, type), values);
    call->setDoesNotThrow();
    return call;
  }

  ConstantInt *sizeOf(Type *type) { return builder.getInt64(layout.getTypeStoreSize(type)); }

  /// A GPU faults only where one instruction moves more bytes than the address is aligned to.
  uint64_t neededAlignment(Type *type, Align claimed) {
    return std::min<uint64_t>({claimed.value(), layout.getABITypeAlign(type).value(), 16});
  }

  /// Deals with an access whose target is known here: a parameter of the entry, or a variable on
  /// the stack, whose bounds are checked. Gives false for any other.
  bool checkIfOwn(Instruction &at, Value *address, Value *bytes) {
    Value *object = getUnderlyingObject(address, 0);
    if (auto *argument = dyn_cast<Argument>(object))
      return !argument->getParent()->hasLocalLinkage() && argument->getParent()->use_empty();
    auto *variable = dyn_cast<AllocaInst>(object);
    if (!variable)
      return false;

    builder.SetInsertPoint(&at);
    Value *size = bytesOf(*variable);
    int64_t offset = 0;
    auto *knownSize = dyn_cast<ConstantInt>(size), *knownBytes = dyn_cast<ConstantInt>(bytes);
    bool within = GetPointerBaseWithConstantOffset(address, offset, layout) == variable &&
                  knownSize && knownBytes && offset >= 0 &&
                  offset + knownBytes->getZExtValue() <= knownSize->getZExtValue();
    if (!within)
      hook(at, sim::localHook, nullptr, {address, bytes, variable, size});
    return true;
  }

  Value *bytesOf(AllocaInst &variable) {
    return builder.CreateMul(
        builder.CreateZExtOrTrunc(variable.getArraySize(), builder.getInt64Ty()),
        builder.getInt64(layout.getTypeAllocSize(variable.getAllocatedType())));
  }

  void checkLoad(LoadInst &load) {
    Value *address = load.getPointerOperand(), *bytes = sizeOf(load.getType());
    if (checkIfOwn(load, address, bytes))
      return;
    // Most values are used at once, and then one call does for both the load and the use.
    bool consuming = any_of(originalUses.lookup(&load), [&](Use *use) {
      return consumes(*use) && cast<Instruction>(use->getUser())->getParent() == load.getParent();
    });
    Value *origin = hook(load, sim::loadHook, builder.getPtrTy(), {address, bytes},
                         neededAlignment(load.getType(), load.getAlign()), consuming);
    if (!consuming)
      origins[&load] = origin;
  }

  Value *originOf(Value *value) {
    Value *origin = origins.lookup(value);
    return origin ? origin : null;
  }

  /// Carries each load's origin along with its value, up to the instructions that consume it.
  void followOrigins() {
    SmallVector<Instruction *> merges;
    for (size_t next = 0; next < origins.size(); ++next) {
      auto [value, origin] = *(origins.begin() + next);
      for (Use *use : originalUses.lookup(value)) {
        auto *user = cast<Instruction>(use->getUser());
        if (consumes(*use))
          hook(*user, sim::useHook, nullptr, {origin});
        if (!forwards(*use) || origins.contains(user))
          continue;
        auto *select = dyn_cast<SelectInst>(user);
        if (auto *phi = dyn_cast<PHINode>(user)) {
          origins[user] =
              PHINode::Create(null->getType(), phi->getNumIncomingValues(), "", phi->getIterator());
          merges.push_back(user);
        } else if (!select) {
          origins[user] = origin;
        } else if (!select->getCondition()->getType()->isVectorTy()) {
          origins[user] =
              SelectInst::Create(select->getCondition(), null, null, "", select->getIterator());
          merges.push_back(user);
        }
      }
    }
    for (Instruction *merge : merges) {
      auto *origin = cast<Instruction>(origins[merge]);
      if (auto *phi = dyn_cast<PHINode>(merge))
        for (auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
          cast<PHINode>(origin)->addIncoming(originOf(value), block);
      else
        for (unsigned arm : {1, 2})
          origin->setOperand(arm, originOf(merge->getOperand(arm)));
    }
  }

  void checkStore(Instruction &at, Value *address, Value *bytes, Value *origin, uint64_t align) {
    if (!checkIfOwn(at, address, bytes))
      hook(at, sim::storeHook, nullptr, {address, bytes, origin}, align);
  }

  void checkUpdate(Instruction &at, Value *address, Type *type, bool consuming) {
    ConstantInt *bytes = sizeOf(type);
    if (!checkIfOwn(at, address, bytes))
      hook(at, sim::updateHook, nullptr, {address, bytes}, bytes->getZExtValue(), consuming);
  }

  void checkCall(CallInst &call) {
    Function *callee = call.getCalledFunction();
    if (callee && callee->isIntrinsic())
      return;
    dropPromises(call);
    if (callee && callee->getName() == "__ompjit_team_barrier") {
      hook(call, sim::barrierHook, nullptr, {});
    } else if (callee && callee->getName() == markers::arenaAllocate) {
      auto *block = cast<CallInst>(hook(*call.getNextNode(), sim::allocateHook, call.getType(),
                                        {&call, call.getArgOperand(1)}));
      call.replaceUsesWithIf(block, [&](Use &use) { return use.getUser() != block; });
    } else if (callee && callee->getName() == markers::arenaRelease) {
      call.setArgOperand(1, hook(call, sim::releaseHook, null->getType(), {call.getArgOperand(1)}));
    } else if (callee && !callee->isDeclaration()) {
      hook(call, sim::stackHook, builder.getInt64Ty(), {builder.getInt64(0)});
    } else if (callee && !callee->getName().starts_with("__ompjit_")) {
      for (Value *argument : call.args())
        if (argument->getType()->isPointerTy())
          hook(call, sim::exposeHook, nullptr, {argument});
    }
  }

  void checkOther(Instruction &at) {
    if (auto *store = dyn_cast<StoreInst>(&at)) {
      Value *value = store->getValueOperand();
      checkStore(at, store->getPointerOperand(), sizeOf(value->getType()), originOf(value),
                 neededAlignment(value->getType(), store->getAlign()));
    } else if (auto *update = dyn_cast<AtomicRMWInst>(&at)) {
      checkUpdate(at, update->getPointerOperand(), update->getType(),
                  update->getOperation() != AtomicRMWInst::Xchg);
    } else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&at)) {
      checkUpdate(at, swap->getPointerOperand(), swap->getNewValOperand()->getType(), true);
    } else if (auto *fill = dyn_cast<MemSetInst>(&at)) {
      checkStore(at, fill->getRawDest(), fill->getLength(), null, 1);
    } else if (auto *copy = dyn_cast<MemTransferInst>(&at)) {
      bool ownTarget = checkIfOwn(at, copy->getRawDest(), copy->getLength());
      bool ownSource = checkIfOwn(at, copy->getRawSource(), copy->getLength());
      if (!ownTarget || !ownSource)
        hook(at, sim::copyHook, nullptr,
             {copy->getRawDest(), copy->getRawSource(), copy->getLength()});
    } else if (auto *call = dyn_cast<CallInst>(&at)) {
      checkCall(*call);
    }
  }

  /// Has large and dynamic variables ask for their room, so that no frame leaps a stack's end.
  void checkFrame(Function &function) {
    SmallVector<AllocaInst *> variables;
    for (Instruction &instruction : instructions(function))
      if (auto *variable = dyn_cast<AllocaInst>(&instruction))
        variables.push_back(variable);

    uint64_t frame = 0;
    for (AllocaInst *variable : variables) {
      if (variable->isStaticAlloca()) {
        uint64_t size = *variable->getAllocationSize(layout);
        if (size <= 64 || frame + size <= sim::uncheckedFrame) {
          frame += size;
          continue;
        }
      }
      builder.SetInsertPoint(variable);
      Value *bytes = hook(*variable, sim::stackHook, builder.getInt64Ty(), {bytesOf(*variable)});
      variable->setAllocatedType(builder.getInt8Ty());
      variable->setOperand(0, bytes);
    }
  }

  Module &module;
  const DataLayout &layout;
  IRBuilder<> builder;
  Constant *null, *globals;
  DenseMap<const DIFile *, Constant *> fileNames;
  MapVector<Value *, Value *> origins;
  DenseMap<Value *, SmallVector<Use *, 2>> originalUses;
};

} // namespace

void insertSimChecks(Module &module) {
  Instrumenter instrumenter(module);
  for (Function &function : module)
    if (!function.isDeclaration())
      instrumenter.instrument(function);
}

} // namespace ompjit::lowering
