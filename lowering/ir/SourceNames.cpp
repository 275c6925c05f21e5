#include "lowering/ir/SourceNames.h"

#include "lowering/ir/OwnMemory.h"
#include "lowering/support/FortranNames.h"
#include "lowering/support/Remarks.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

constexpr StringLiteral namePrefix = "var.";

SourceLocation locate(const DILocation *place) {
  return place ? SourceLocation{pathOf(*place), place->getLine(), place->getColumn()}
               : SourceLocation();
}

} // namespace

std::string variableOf(const Value &value) {
  const Value *address = getLoadStorePointerOperand(&value);
  const Value *object = getUnderlyingObject(address ? address : &value, /*MaxLookup=*/0);
  if (StringRef name = object->getName(); name.consume_front(namePrefix))
    return name.split('.').first.str();
  // An alias tag is such as "dummy arg data/_QFsolveEflux".
  if (const MDNode *tag =
          address ? cast<Instruction>(value).getMetadata(LLVMContext::MD_tbaa) : nullptr)
    if (auto *id = dyn_cast<MDString>(cast<MDNode>(tag->getOperand(1))->getOperand(0)))
      return variableIn(id->getString().rsplit('/').second).str();
  const auto *made = dyn_cast<Instruction>(object);
  return made && isOwnMemory(*made) ? Remarks::variableAt(locationOf(*made)) : "";
}

std::string pathOf(const DILocation &place) {
  SmallString<128> path;
  if (!sys::path::is_absolute(place.getFilename()))
    path = place.getDirectory();
  sys::path::append(path, place.getFilename());
  return path.str().str();
}

SourceLocation locationOf(const Instruction &instruction) {
  return locate(instruction.getDebugLoc());
}

SourceLocation locationOf(const MDNode *loop) {
  if (loop)
    for (const MDOperand &operand : loop->operands())
      if (const auto *place = dyn_cast<DILocation>(operand))
        return locate(place);
  return {};
}

SourceLocation locationOf(const Loop &loop) { return locationOf(loop.getLoopID()); }

void nameAfterVariable(Value &value, StringRef variable) {
  // LLVM makes a name unique by adding digits.
  if (!variable.empty())
    value.setName(namePrefix + variable + ".");
}

std::string describeVariable(const Value &value, StringRef otherwise) {
  std::string name = variableOf(value);
  return name.empty() ? otherwise.str() : "'" + name + "'";
}

} // namespace ompjit::lowering
