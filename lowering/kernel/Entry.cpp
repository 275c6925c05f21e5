#include "lowering/kernel/Entry.h"

#include "abi/SimAbi.h"
#include "lowering/devicelib/Context.h"
#include "lowering/ir/Markers.h"
#include "lowering/kernel/Library.h"
#include "lowering/kernel/Translate.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// Lets `function` take in code that has the debug locations of `model`.
void shareScope(IRBuilder<> &builder, Function &function, const Function &model) {
  DISubprogram *theirs = model.getSubprogram();
  if (!theirs)
    return;
  function.setSubprogram(MDNode::replaceWithDistinct(theirs->clone()));
  builder.SetCurrentDebugLocation(
      DILocation::get(function.getContext(), 0, 0, function.getSubprogram()));
}

Value *asConstant(uint64_t bits, Type *type) {
  Constant *value = ConstantInt::get(Type::getInt64Ty(type->getContext()), bits);
  return type->isPointerTy() ? ConstantExpr::getIntToPtr(value, type) : value;
}

void markSequential(IRBuilder<> &builder, Value *thread, Value *context) {
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      markers::sequentialStart, builder.getVoidTy(), thread->getType(), context->getType());
  auto *marker = cast<Function>(callee.getCallee());
  marker->setMemoryEffects(MemoryEffects::inaccessibleMemOnly() |
                           MemoryEffects::argMemOnly(ModRefInfo::Ref));
  marker->setDoesNotThrow();
  builder.CreateCall(marker, {thread, context});
}

} // namespace

Function *buildEntry(Module &module, StringRef name, Target &target, const Variant &variant) {
  Function &body = *module.getFunction(markers::body);
  IRBuilder<> builder(module.getContext());
  Type *pointer = builder.getPtrTy(), *word = builder.getInt64Ty();
  SmallVector<Type *> types{pointer, pointer, pointer, word};
  append_range(types, body.getFunctionType()->params().drop_front());
  if (GlobalValue *namesake = module.getNamedValue(name))
    namesake->setName(name + ".user");
  Function *entry = Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                                     Function::ExternalLinkage, name, module);
  entry->setDoesNotThrow();
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "entry", entry));
  shareScope(builder, *entry, body);

  Value *place = target.traits.hostEntry ? static_cast<Value *>(entry->getArg(0))
                                         : Constant::getNullValue(pointer);
  assert((variant.slots.empty() || variant.slots.size() == body.arg_size() - 1) &&
         "the variant is another kernel's");
  SmallVector<Value *> slots;
  for (Argument &argument : drop_begin(entry->args(), 1 + abi::headerSlots)) {
    size_t index = slots.size();
    if (index < 64 && (variant.shape.alignedSlots >> index & 1) &&
        argument.getType()->isPointerTy())
      argument.addAttr(Attribute::getWithAlignment(module.getContext(), Align(16)));
    bool known = index < variant.slots.size() && variant.slots[index];
    slots.push_back(known ? asConstant(*variant.slots[index], argument.getType()) : &argument);
  }

  auto allocateOwn = [&](uint64_t words, const Twine &role) {
    AllocaInst *variable = builder.CreateAlloca(ArrayType::get(word, words), nullptr, role);
    variable->setMetadata(markers::ownAlloca, MDNode::get(module.getContext(), {}));
    return variable;
  };
  SmallVector<StringRef> addressSlots;
  SplitString(body.getFnAttribute(markers::addressTable).getValueAsString(), addressSlots, ",");
  Value *addresses = Constant::getNullValue(pointer);
  if (!addressSlots.empty())
    addresses = allocateOwn(addressSlots.size(), "addresses");
  for (auto [index, slot] : enumerate(addressSlots))
    builder.CreateStore(slots[std::stoul(slot.str())],
                        builder.CreateConstInBoundsGEP1_64(word, addresses, index));

  bool alone = variant.maxThreads == 1;
  Target::Grid grid = target.readGrid(builder, place);
  if (unsigned threads = alone ? 1 : variant.shape.threads) {
    grid.threads = builder.getInt32(threads);
    if (auto *read = dyn_cast<CallInst>(grid.thread))
      read->addRangeRetAttr({APInt(32, 0), APInt(32, threads)});
  }
  Value *shared =
      alone ? Constant::getNullValue(pointer)
            : target.reserveTeamMemory(builder, place, sizeof(device::TeamState),
                                       Align(alignof(device::TeamState)), abi::sim::teamStateName);
  Value *defaultThreads =
      variant.defaultThreads ? builder.getInt32(variant.defaultThreads) : grid.threads;
  auto enter = [&](Value *thread) {
    auto header = [&](abi::HeaderSlot slot) { return entry->getArg(1 + slot); };
    Value *context = allocateOwn(sizeof(device::Context) / 8, "context");
    callRoutine(builder, "ompjit_enter",
                {context, grid.team, grid.teams, thread, grid.threads, defaultThreads,
                 header(abi::StateSlot), header(abi::ScratchSlot), header(abi::DevicesSlot), shared,
                 place, addresses});
    return context;
  };
  // The leader's context has nothing in it that differs between threads.
  slots.insert(slots.begin(), enter(builder.getInt32(0)));
  if (!alone)
    markSequential(builder, grid.thread, enter(grid.thread));
  else if (target.traits.gpu)
    markSequential(builder, builder.getInt32(0), enter(builder.getInt32(0)));
  builder.CreateCall(&body, slots);
  builder.CreateRetVoid();
  return entry;
}

Function *fitEntryToAbi(Function &entry, const Target &target) {
  if (!target.traits.hostEntry && entry.arg_size() - 1 <= abi::maxDirectSlots)
    return &entry;
  unsigned direct = target.traits.hostEntry ? 1 : 1 + abi::headerSlots;
  IRBuilder<> builder(entry.getContext());
  SmallVector<Type *> types(entry.getFunctionType()->params().take_front(direct));
  types.push_back(builder.getPtrTy());
  Function *outer = Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                                     Function::ExternalLinkage, "", entry.getParent());
  outer->takeName(&entry);
  outer->addFnAttrs(AttrBuilder(entry.getContext(), entry.getAttributes().getFnAttrs())
                        .removeAttribute(Attribute::Memory));
  builder.SetInsertPoint(BasicBlock::Create(entry.getContext(), "entry", outer));
  shareScope(builder, *outer, entry);

  SmallVector<Value *> arguments;
  for (Argument &parameter : entry.args()) {
    unsigned index = parameter.getArgNo();
    if (index < direct || parameter.use_empty()) {
      arguments.push_back(index < direct ? static_cast<Value *>(outer->getArg(index))
                                         : Constant::getNullValue(parameter.getType()));
      continue;
    }
    Value *slot = builder.CreateConstInBoundsGEP1_64(builder.getInt64Ty(), outer->getArg(direct),
                                                     index - direct);
    arguments.push_back(builder.CreateLoad(parameter.getType(), slot, parameter.getName()));
  }
  CallInst *call = builder.CreateCall(&entry, arguments);
  builder.CreateRetVoid();
  InlineFunctionInfo information;
  InlineFunction(*call, information, /*MergeAttributes=*/false, nullptr, /*InsertLifetime=*/false);
  entry.eraseFromParent();
  return outer;
}

} // namespace ompjit::lowering
