#include "lowering/kernel/Context.h"

#include "lowering/devicelib/Context.h"
#include "lowering/ir/Markers.h"
#include "lowering/ir/Signatures.h"
#include "lowering/kernel/Library.h"
#include "lowering/kernel/StackLimits.h"
#include "lowering/kernel/Translate.h"
#include "lowering/kernel/constructs/Regions.h"
#include "support/Try.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

SmallVector<CallInst *> callsOf(Function &function) {
  SmallVector<CallInst *> calls;
  for (Use &use : function.uses())
    if (auto *call = dyn_cast<CallInst>(use.getUser()); call && call->isCallee(&use))
      calls.push_back(call);
  return calls;
}

/// Callers and the library may differ in an integer's width, or in calling an address an integer.
Value *coerce(IRBuilder<> &builder, Value *value, Type *type) {
  if (value->getType()->isIntegerTy() && type->isIntegerTy())
    return builder.CreateIntCast(value, type, !value->getType()->isIntegerTy(1));
  if (value->getType() == type ||
      CastInst::isBitOrNoopPointerCastable(value->getType(), type,
                                           builder.GetInsertBlock()->getDataLayout()))
    return builder.CreateBitOrPointerCast(value, type);
  return nullptr;
}

Value *packExtraArguments(IRBuilder<> &builder, ArrayRef<Value *> extra) {
  BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  Type *word = builder.getInt64Ty();
  Value *array =
      IRBuilder<>(&entry, entry.begin()).CreateAlloca(ArrayType::get(word, extra.size()));
  for (auto [index, value] : enumerate(extra)) {
    Value *slot = builder.CreateConstInBoundsGEP1_64(word, array, index);
    builder.CreateStore(builder.getInt64(0), slot);
    builder.CreateStore(value, slot);
  }
  return array;
}

/// Gives the context that the code of `function` runs in.
Value *openContext(Function &function) {
  function.addFnAttr(markers::takesContext);
  if (!function.getName().starts_with(markers::regionPrefix))
    return function.getArg(0);
  IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  AllocaInst *own = builder.CreateAlloca(
      ArrayType::get(builder.getInt64Ty(), sizeof(device::Context) / 8), nullptr, "context");
  builder.CreateMemCpy(own, own->getAlign(), function.getArg(0), own->getAlign(),
                       sizeof(device::Context));
  return own;
}

} // namespace

bool redirectToRoutine(CallInst &call, Function &routine, Value *context) {
  IRBuilder<> builder(&call);
  SmallVector<Value *> arguments{context};
  append_range(arguments, call.args());
  FunctionType *type = routine.getFunctionType();
  unsigned fixed = type->getNumParams() - 1;
  if (call.getFunctionType()->isVarArg() && arguments.size() >= fixed) {
    Value *extra = packExtraArguments(builder, ArrayRef(arguments).drop_front(fixed));
    arguments.truncate(fixed);
    arguments.push_back(extra);
  }
  // The ABI puts the address of a result in memory before the routine's own first parameter.
  if (routine.hasStructRetAttr() && arguments.size() > 1)
    std::swap(arguments[0], arguments[1]);
  if (arguments.size() != type->getNumParams())
    return false;
  for (auto [argument, parameter] : zip(arguments, type->params()))
    if (argument = coerce(builder, argument, parameter); !argument)
      return false;

  Value *result =
      builder.CreateCall(call.getModule()->getOrInsertFunction(routine.getName(), type), arguments);
  if (!call.use_empty()) {
    if (result = coerce(builder, result, call.getType()); !result)
      return false;
    call.replaceAllUsesWith(result);
  }
  call.eraseFromParent();
  return true;
}

Status passContext(Module &module, Module &library, bool gpu) {
  SmallVector<std::pair<Function *, Function *>> routines;
  SetVector<Function *> needy;
  auto addCallers = [&](Function &callee) {
    for (CallInst *call : callsOf(callee))
      needy.insert(call->getFunction());
  };
  bool sharesStacks = sharesPrivateVariables(module);
  for (Function &function : module) {
    if (function.getName() == markers::body ||
        function.getName().starts_with(markers::callbackPrefix) ||
        (gpu && maySpill(function, sharesStacks)))
      needy.insert(&function);
    if (!function.isDeclaration() || function.isIntrinsic())
      continue;
    if (Function *routine = findRoutine(library, function.getName(), gpu)) {
      routines.emplace_back(&function, routine);
      addCallers(function);
    }
  }
  for (size_t i = 0; i < needy.size(); ++i)
    addCallers(*needy[i]);

  SmallVector<std::pair<Function *, Function *>> replaced;
  DenseMap<Function *, Value *> contexts;
  for (Function *function : needy) {
    if (function->hasAddressTaken() && !function->getName().starts_with(markers::callbackPrefix))
      return makeError(
          ErrorKind::Unsupported, "'", function->getName().str(),
          "' is not supported in a table of procedures, as it needs the OpenMP runtime");
    Function *wider = addParameters(*function, PointerType::getUnqual(module.getContext()), {});
    replaced.emplace_back(function, wider);
    contexts[wider] = openContext(*wider);
  }
  for (auto [function, wider] : replaced) {
    for (CallInst *call : callsOf(*function))
      addArguments(*call, *wider, contexts[call->getFunction()], {});
    function->replaceAllUsesWith(wider);
    function->eraseFromParent();
  }
  for (auto [function, routine] : routines) {
    for (CallInst *call : callsOf(*function))
      if (!redirectToRoutine(*call, *routine, contexts[call->getFunction()]))
        return makeError(ErrorKind::Symbol, "a kernel calls '", function->getName().str(),
                         "' with the wrong signature");
    if (function->use_empty())
      function->eraseFromParent();
  }
  return {};
}

} // namespace ompjit::lowering
