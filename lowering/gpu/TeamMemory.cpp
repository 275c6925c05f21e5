#include "lowering/gpu/TeamMemory.h"

#include "lowering/ir/Allocas.h"
#include "lowering/ir/Markers.h"
#include "lowering/ir/SourceNames.h"
#include "lowering/kernel/Entry.h"
#include "lowering/kernel/team/Forks.h"
#include "lowering/support/Remarks.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// Of the 48 KB that every GPU gives a team, with the rest left for its state and broadcasts.
constexpr uint64_t roomForVariables = 40 << 10;
constexpr Align strictestAlignment = Align::Constant<64>();

} // namespace

SmallVector<AllocaInst *> placeTeamVariables(Function &entry, Target &target) {
  SmallVector<CallInst *> regions = wideCalls(entry);
  if (regions.empty())
    return {};
  SmallVector<const Value *> passed;
  for (CallInst *call : regions)
    for (Value *argument : call->args())
      if (argument->getType()->isPointerTy())
        getUnderlyingObjects(argument, passed, nullptr, /*MaxLookup=*/0);

  // An address that is stored anywhere may come to a region through memory.
  SmallVector<std::pair<uint64_t, AllocaInst *>> reachable;
  for (Instruction &instruction : entry.getEntryBlock())
    if (auto *variable = dyn_cast<AllocaInst>(&instruction);
        variable && variable->isStaticAlloca() && !variable->hasMetadata(markers::ownAlloca) &&
        (is_contained(passed, variable) || PointerMayBeCaptured(variable, true)))
      reachable.emplace_back(*variable->getAllocationSize(entry.getDataLayout()), variable);
  sort(reachable, [](const auto &left, const auto &right) {
    return left.first != right.first ? left.first < right.first
                                     : left.second->comesBefore(right.second);
  });

  SmallVector<AllocaInst *> homeless;
  uint64_t used = 0;
  for (auto [size, variable] : reachable) {
    used = alignTo(used, variable->getAlign()) + size;
    if (used > roomForVariables || variable->getAlign() > strictestAlignment) {
      Remarks::missed(locationOf(*variable),
                      describeVariable(*variable) + " does not fit in team memory, where its " +
                          Twine(size) + " bytes belong, as a parallel region reaches it");
      homeless.push_back(variable);
      continue;
    }
    Remarks::done(locationOf(*variable), describeVariable(*variable) + " is in team memory (" +
                                             Twine(size) +
                                             " bytes), as a parallel region reaches it");
    IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().begin());
    std::string name = variableOf(*variable);
    replaceVariable(*variable, target.reserveTeamMemory(
                                   builder, entry.getArg(0), std::max<uint64_t>(size, 1),
                                   variable->getAlign(), name.empty() ? "team_variable" : name));
  }
  if (used)
    entry.addFnAttr(markers::teamVariableBytes, std::to_string(std::min(used, roomForVariables)));
  return homeless;
}

uint64_t spareTeamMemory(const Function &entry) {
  return roomForVariables - entry.getFnAttributeAsParsedInteger(markers::teamVariableBytes);
}

void emitTeamBarrier(IRBuilder<> &builder) {
  Function &entry = *builder.GetInsertBlock()->getParent();
  Value *place = entry.getArg(0);
  FunctionCallee callee = entry.getParent()->getOrInsertFunction(
      "__ompjit_team_barrier", builder.getVoidTy(), place->getType());
  builder.CreateCall(callee, place)->setConvergent();
}

} // namespace ompjit::lowering
