#include "lowering/ir/Places.h"

#include "lowering/ir/SourceNames.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

const DILocation *lineOf(const Instruction &instruction) {
  const DILocation *location = instruction.getDebugLoc().get();
  while (location && location->getLine() == 0)
    location = location->getInlinedAt();
  return location;
}

/// A store that LLVM has made of one in each arm of a branch has lost its line. That of one of its
/// values is next best.
const DILocation *lineOfMerged(const StoreInst &store) {
  const auto *merge = dyn_cast<Instruction>(store.getValueOperand());
  if (!isa_and_present<PHINode, SelectInst>(merge))
    return nullptr;
  for (const Value *arm : reverse(merge->operand_values()))
    if (const auto *computed = dyn_cast<Instruction>(arm); computed && lineOf(*computed))
      return lineOf(*computed);
  const auto *phi = dyn_cast<PHINode>(merge);
  return phi ? lineOf(*phi->getIncomingBlock(0)->getTerminator()) : nullptr;
}

} // namespace

Constant *Places::add(Constant *value) {
  auto *constant =
      new GlobalVariable(module, value->getType(), true, GlobalValue::PrivateLinkage, value, "sim");
  constant->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return constant;
}

Constant *Places::text(StringRef string) {
  if (string.empty())
    return ConstantPointerNull::get(PointerType::getUnqual(module.getContext()));
  Constant *&address = texts[string];
  if (!address)
    address = add(ConstantDataArray::getString(module.getContext(), string));
  return address;
}

Constant *Places::of(const Instruction &instruction, StringRef variable) {
  const DILocation *location = lineOf(instruction);
  if (const auto *store = dyn_cast<StoreInst>(&instruction); store && !location)
    location = lineOfMerged(*store);
  auto number = [&](unsigned value) {
    return ConstantInt::get(Type::getInt32Ty(module.getContext()), value);
  };
  bool namesItself = variable.empty() && isa<LoadInst, StoreInst>(instruction);
  return ConstantStruct::getAnon({text(location ? pathOf(*location) : ""),
                                  text(namesItself ? variableOf(instruction) : variable.str()),
                                  number(location ? location->getLine() : 0),
                                  number(location ? location->getColumn() : 0)});
}

} // namespace ompjit::lowering
