#include "lowering/targets/SimChecks.h"

#include "abi/SimAbi.h"
#include "lowering/ir/Markers.h"
#include "lowering/ir/Places.h"
#include "lowering/ir/SourceNames.h"
#include "lowering/targets/SimTraits.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

namespace sim = abi::sim;

using sim::Check;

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
        null(ConstantPointerNull::get(builder.getPtrTy())), places(module),
        allocator(findAllocator(module)) {
    tables = places.add(ConstantStruct::getAnon({listGlobals(), listTeamVariables()}));
  }

  void instrument(Function &function) {
    dropPromises(function);
    SmallVector<Instruction *> original(make_pointer_range(instructions(function)));
    updates = findUpdates(function);
    stagingSlots.clear();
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
  Constant *addList(ArrayRef<Constant *> entries) {
    auto *type = ArrayType::get(entries.front()->getType(), entries.size());
    return places.add(ConstantArray::get(type, entries));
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
    return addList(entries);
  }

  Constant *listTeamVariables() {
    SmallVector<Constant *> entries;
    NamedMDNode *noted = module.getOrInsertNamedMetadata(markers::teamVariables);
    for (const MDNode *variable : noted->operands())
      entries.push_back(ConstantStruct::getAnon(
          {places.text(cast<MDString>(variable->getOperand(0))->getString()),
           mdconst::extract<Constant>(variable->getOperand(1)),
           mdconst::extract<Constant>(variable->getOperand(2))}));
    noted->eraseFromParent();
    entries.push_back(ConstantStruct::getAnon({null, builder.getInt64(0), builder.getInt64(0)}));
    return addList(entries);
  }

  /// Calls `name` before `at`, with a `sim::Check` for it and then `arguments`.
  Value *hook(Instruction &at, StringRef name, Type *result, ArrayRef<Value *> arguments,
              uint64_t alignment = 1, uint32_t flags = 0, StringRef variable = "") {
    flags |= orderingFlags(at) | (updates.contains(&at) ? Check::Updates : 0U) |
             (allocator.contains(at.getFunction()) ? Check::Allocator : 0U);
    Constant *check =
        ConstantStruct::getAnon({places.of(at, variable), tables, builder.getInt32(alignment),
                                 builder.getInt32(flags), builder.getInt64(checkCount++)});

    builder.SetInsertPoint(&at);
    SmallVector<Value *> values{places.add(check)};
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
    Value *origin =
        hook(load, sim::loadHook, builder.getPtrTy(), {address, bytes},
             neededAlignment(load.getType(), load.getAlign()), consuming ? Check::Consumes : 0U);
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

  /// The checker sees the new value beforehand, to tell whether the store changes anything.
  void checkStore(StoreInst &store) {
    Value *address = store.getPointerOperand(), *value = store.getValueOperand();
    Type *type = value->getType();
    if (checkIfOwn(store, address, sizeOf(type)))
      return;
    AllocaInst *&slot = stagingSlots[type];
    if (!slot)
      slot = IRBuilder<>(&store.getFunction()->getEntryBlock().front()).CreateAlloca(type);
    IRBuilder<>(&store).CreateStore(value, slot);
    hook(store, sim::storeHook, nullptr, {address, sizeOf(type), originOf(value), slot},
         neededAlignment(type, store.getAlign()));
  }

  void checkUpdate(Instruction &at, Value *address, Type *type, bool consuming) {
    ConstantInt *bytes = sizeOf(type);
    if (!checkIfOwn(at, address, bytes))
      hook(at, sim::updateHook, nullptr, {address, bytes}, bytes->getZExtValue(),
           consuming ? Check::Consumes | Check::Updates : 0U);
  }

  /// Gives false unless the call is of a marker, which its hook then replaces.
  bool replaceMarker(CallInst &call) {
    StringRef name = call.getCalledOperand()->getName();
    SmallVector<Value *> arguments(call.args());
    if (name == markers::loopPoint)
      hook(call, sim::loopHook, nullptr, arguments);
    else if (name.consume_front(markers::privatisedPrefix))
      hook(call, sim::privatisedHook, nullptr, arguments, 1, 0, name);
    else
      return false;
    call.eraseFromParent();
    return true;
  }

  void checkCall(CallInst &call) {
    Function *callee = call.getCalledFunction();
    if ((callee && callee->isIntrinsic()) || replaceMarker(call))
      return;
    dropPromises(call);
    if (callee && callee->getName() == "__ompjit_team_barrier") {
      hook(call, sim::barrierHook, nullptr, {});
    } else if (callee && callee->getName().starts_with(markers::arenaAllocate)) {
      auto *block = cast<CallInst>(hook(*call.getNextNode(), sim::allocateHook, call.getType(),
                                        {&call, call.getArgOperand(1)}, 1, 0, variableOf(call)));
      call.replaceUsesWithIf(block, [&](Use &use) { return use.getUser() != block; });
    } else if (callee && callee->getName().starts_with(markers::arenaRelease)) {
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
      checkStore(*store);
    } else if (isa<FenceInst>(at)) {
      hook(at, sim::fenceHook, nullptr, {});
    } else if (auto *update = dyn_cast<AtomicRMWInst>(&at)) {
      checkUpdate(at, update->getPointerOperand(), update->getType(),
                  update->getOperation() != AtomicRMWInst::Xchg);
    } else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&at)) {
      checkUpdate(at, swap->getPointerOperand(), swap->getNewValOperand()->getType(), true);
    } else if (auto *fill = dyn_cast<MemSetInst>(&at)) {
      if (!checkIfOwn(at, fill->getRawDest(), fill->getLength()))
        hook(at, sim::fillHook, nullptr, {fill->getRawDest(), fill->getLength(), fill->getValue()});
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
  Constant *null, *tables = nullptr;
  Places places;
  uint64_t checkCount = 0;
  const SmallPtrSet<const Function *, 8> allocator;
  // Of the current function:
  DenseSet<const Instruction *> updates;
  DenseMap<Type *, AllocaInst *> stagingSlots;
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

void noteTeamVariable(Module &module, StringRef name, uint64_t offset, uint64_t size) {
  LLVMContext &context = module.getContext();
  auto number = [&](uint64_t value) {
    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), value));
  };
  module.getOrInsertNamedMetadata(markers::teamVariables)
      ->addOperand(
          MDNode::get(context, {MDString::get(context, name), number(offset), number(size)}));
}

} // namespace ompjit::lowering
