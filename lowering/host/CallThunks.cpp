#include "lowering/host/CallThunks.h"

#include "abi/HostAbi.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

constexpr unsigned wordBytes = sizeof(uint64_t);

unsigned membersOf(Type *aggregate) {
  return aggregate->isArrayTy() ? aggregate->getArrayNumElements()
                                : aggregate->getStructNumElements();
}

/// Walks through an array of words.
class Words {
public:
  Words(IRBuilder<> &builder, Value *array) : builder(builder), array(array) {}

  Value *take(uint64_t count = 1) {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt64Ty(), array,
                                              std::exchange(next, next + count));
  }

  Value *read(Type *type) {
    if (type->isAggregateType()) {
      Value *whole = PoisonValue::get(type);
      for (unsigned member = 0; member < membersOf(type); ++member)
        whole = builder.CreateInsertValue(
            whole, read(ExtractValueInst::getIndexedType(type, member)), member);
      return whole;
    }
    Value *word = builder.CreateLoad(type->isIntegerTy(1) ? builder.getInt8Ty() : type, take());
    return builder.CreateTrunc(word, type);
  }

  void write(Value *value) {
    Type *type = value->getType();
    if (!type->isAggregateType()) {
      builder.CreateStore(
          type->isIntegerTy() ? builder.CreateZExt(value, builder.getInt64Ty()) : value, take());
      return;
    }
    for (unsigned member = 0; member < membersOf(type); ++member)
      write(builder.CreateExtractValue(value, member));
  }

private:
  IRBuilder<> &builder;
  Value *array;
  uint64_t next = 0;
};

/// Those of `function`'s attributes that decide how its arguments travel.
AttributeList passingOf(const Function &function) {
  AttributeList passing;
  for (unsigned index = 0; index < function.arg_size(); ++index)
    for (auto kind : {Attribute::SExt, Attribute::ZExt, Attribute::ByVal, Attribute::InReg})
      if (Attribute attribute = function.getParamAttribute(index, kind); attribute.isValid())
        passing = passing.addParamAttribute(function.getContext(), index, attribute);
  return passing;
}

Function *defineThunk(Function &model, AttributeList passing) {
  Module &module = *model.getParent();
  IRBuilder<> builder(module.getContext());
  SmallVector<Type *> pointers(3, builder.getPtrTy());
  Function *thunk =
      Function::Create(FunctionType::get(builder.getVoidTy(), pointers, false),
                       Function::ExternalLinkage, model.getName() + abi::callThunkSuffix, module);
  thunk->setUWTableKind(UWTableKind::Default); // For a debugger's backtrace.
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "entry", thunk));

  Words words(builder, thunk->getArg(1));
  SmallVector<Value *> arguments;
  for (Argument &parameter : model.args()) {
    // Flang passes a complex value in memory once the registers have run out.
    uint64_t bytes = parameter.getPassPointeeByValueCopySize(module.getDataLayout());
    arguments.push_back(bytes ? words.take(divideCeil(bytes, wordBytes))
                              : words.read(parameter.getType()));
  }
  CallInst *call = builder.CreateCall(model.getFunctionType(), thunk->getArg(0), arguments);
  call->setCallingConv(model.getCallingConv());
  call->setAttributes(passing);
  if (!call->getType()->isVoidTy())
    Words(builder, thunk->getArg(2)).write(call);
  builder.CreateRetVoid();
  return thunk;
}

bool isCallable(const Export &function) {
  auto isOther = [](const ValueType &type) { return type.form == ValueType::Form::Other; };
  return none_of(function.parameters, isOther) && none_of(function.results, isOther);
}

} // namespace

void addCallThunks(Module &module, ArrayRef<Export> exports) {
  DenseMap<std::tuple<Type *, AttributeList, unsigned>, Function *> thunks;
  for (const Export &entry : exports) {
    Function *function = module.getFunction(entry.symbol);
    if (!function || !isCallable(entry))
      continue;
    AttributeList passing = passingOf(*function);
    Function *&thunk = thunks[{function->getFunctionType(), passing, function->getCallingConv()}];
    if (thunk)
      GlobalAlias::create(entry.symbol + abi::callThunkSuffix, thunk);
    else
      thunk = defineThunk(*function, passing);
  }
}

} // namespace ompjit::lowering
