#include "lowering/ir/AliasFacts.h"

#include "lowering/ir/Analyses.h"
#include "lowering/ir/Markers.h"
#include "lowering/support/FortranNames.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// Each scope lists all the others, and a query reads the whole list.
constexpr size_t mostScopes = 64;
/// In instructions. Beside so much work a call costs nothing.
constexpr size_t largeFunction = 1000;

MDNode *parentOf(const MDNode *type) {
  return type->getNumOperands() > 1 ? dyn_cast<MDNode>(type->getOperand(1)) : nullptr;
}

/// The type of all data, as against descriptors, if `type` is one of Flang's below it.
MDNode *anyDataAbove(const MDNode *type) {
  MDNode *above = parentOf(type);
  for (; above; above = parentOf(above))
    if (auto *name = dyn_cast<MDString>(above->getOperand(0));
        name && name->getString() == anyDataTag)
      break;
  return above;
}

/// Two such variables are apart in any two calls.
bool isOfModuleVariable(const MDNode *type) {
  auto *name = dyn_cast<MDString>(type->getOperand(0));
  return name && (name->getString().starts_with("global data/") ||
                  name->getString().starts_with("direct data/"));
}

bool isAtOrAbove(const MDNode *wide, const MDNode *type) {
  while (type && type != wide)
    type = parentOf(type);
  return type != nullptr;
}

using AccessesByType = MapVector<MDNode *, SmallVector<Instruction *>>;

void declareScopes(Function &function, const AccessesByType &accesses) {
  LLVMContext &context = function.getContext();
  MDBuilder metadata(context);
  MDNode *domain = metadata.createAnonymousAliasScopeDomain(function.getName());
  IRBuilder<> builder(&function.getEntryBlock(),
                      function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  auto scopes =
      map_to_vector(accesses, [&](auto &) { return metadata.createAnonymousAliasScope(domain); });
  for (auto [own, scope] : zip(accesses, scopes)) {
    builder.CreateNoAliasScopeDeclaration(MDNode::get(context, scope));
    SmallVector<Metadata *> apart;
    for (auto [other, otherScope] : zip(accesses, scopes))
      if (!isAtOrAbove(own.first, other.first) && !isAtOrAbove(other.first, own.first))
        apart.push_back(otherScope);
    for (Instruction *access : own.second)
      for (auto [kind, list] : {std::pair(LLVMContext::MD_alias_scope, MDNode::get(context, scope)),
                                std::pair(LLVMContext::MD_noalias, MDNode::get(context, apart))})
        access->setMetadata(kind, MDNode::concatenate(access->getMetadata(kind), list));
  }
}

void confine(Function &function, bool isKernel) {
  AccessesByType accesses;
  for (Instruction &access : instructions(function))
    if (MDNode *tag = access.getMetadata(LLVMContext::MD_tbaa))
      if (auto *type = cast<MDNode>(tag->getOperand(1)); anyDataAbove(type))
        accesses[type].push_back(&access);
  if (accesses.empty())
    return;

  // A recursion may become a loop without any inlining.
  bool recurses = any_of(function.users(), [&](User *user) {
    return isa<CallBase>(user) && cast<CallBase>(user)->getFunction() == &function;
  });
  if (!isKernel && !recurses && function.getInstructionCount() >= largeFunction &&
      !function.hasFnAttribute(Attribute::AlwaysInline))
    return function.addFnAttr(Attribute::NoInline);

  if (!hasLoop(function))
    for (Argument &parameter : function.args())
      parameter.removeAttr(Attribute::NoAlias);
  else if (!recurses && accesses.size() <= mostScopes)
    declareScopes(function, accesses);
  for (auto &[type, same] : accesses) {
    if (isKernel && isOfModuleVariable(type))
      continue;
    MDNode *anyData = anyDataAbove(type);
    MDNode *tag = MDBuilder(function.getContext()).createTBAAStructTagNode(anyData, anyData, 0);
    for (Instruction *access : same)
      access->setMetadata(LLVMContext::MD_tbaa, tag);
  }
}

} // namespace

void confineAliasFacts(Module &module) {
  // The code of a kernel's own region belongs to one call of the procedure around it.
  SetVector<Function *> runOnce;
  if (Function *body = module.getFunction(markers::body))
    runOnce.insert(body);
  for (size_t next = 0; next < runOnce.size(); ++next)
    for (Instruction &instruction : instructions(*runOnce[next]))
      if (auto *call = dyn_cast<CallBase>(&instruction);
          call && call->getCalledOperand()->getName().starts_with(markers::regionPrefix))
        runOnce.insert(call->getCalledFunction());

  for (Function &function : module)
    if (!function.use_empty() && !runOnce.contains(&function))
      confine(function, /*isKernel=*/!runOnce.empty());
}

void dropParallelAccesses(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      instruction.setMetadata(LLVMContext::MD_access_group, nullptr);
}

} // namespace ompjit::lowering
