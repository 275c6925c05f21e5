#include "lowering/cpu/Explain.h"

#include "lowering/cpu/prepare/Recurrences.h"
#include "lowering/cpu/prepare/Reports.h"
#include "lowering/cpu/proof/Prove.h"
#include "lowering/ir/LoopMarkers.h"
#include "lowering/ir/SourceNames.h"
#include "lowering/support/Remarks.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <map>
#include <set>

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

std::map<std::string, SourceLocation> placesOfLoops(Module &module) {
  std::map<std::string, SourceLocation> places;
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    DominatorTree dominators(function);
    LoopInfo loops(dominators);
    for (Loop *loop : loops.getLoopsInPreorder())
      if (SourceLocation place = locationOf(*loop); place.line)
        places.emplace(place.str(), place);
  }
  return places;
}

Refusal whyNotCounted(Loop &loop, Analyses &analyses) {
  ScalarEvolution &evolution = analyses.evolution;
  SmallVector<BasicBlock *> exiting;
  loop.getExitingBlocks(exiting);
  for (BasicBlock *block : exiting)
    if (block != loop.getLoopLatch())
      return {"it may end early", block->getTerminator()};
  for (PHINode &phi : loop.getHeader()->phis())
    if (!evolution.isSCEVable(phi.getType()) || !isa<SCEVAddRecExpr>(evolution.getSCEV(&phi)))
      return {"{0} carries a value from one iteration to the next", &phi};
  if (!markers::isIndependent(loop))
    if (std::optional<Refusal> dependence = whyNotProven(loop, analyses))
      return *dependence;
  if (auto lasting = findDefsUsedOutsideOfLoop(&loop); !lasting.empty())
    return {"a value that it computes is used after it", lasting.front()};
  return {"its number of iterations is not known when it starts"};
}

void explain(const Loop &loop, Refusal refusal) {
  std::string name;
  const Instruction *blame = refusal.blame;
  if (const auto *call = dyn_cast_if_present<CallInst>(blame);
      call && StringRef(refusal.reason).contains("calls {0}"))
    name = call->getCalledFunction() ? "'" + call->getCalledOperand()->getName().str() + "'"
                                     : "a procedure through a pointer";
  else if (blame)
    name = describeVariable(*blame);
  // A phi has no line of its own.
  if (const auto *phi = dyn_cast_if_present<PHINode>(blame); phi && loop.getLoopLatch())
    blame = dyn_cast<Instruction>(phi->getIncomingValueForBlock(loop.getLoopLatch()));
  std::string reason = refusal.reason;
  if (size_t gap = reason.find("{0}"); gap != std::string::npos)
    reason.replace(gap, 3, name);
  Remarks::missed(locationOf(loop), "no SIMD lanes: " + reason,
                  blame ? locationOf(*blame) : SourceLocation());
}

} // namespace

void explainUnrolling(Module &module, function_ref<void()> change) {
  if (!Remarks::areWanted())
    return change();
  auto before = placesOfLoops(module);
  change();
  auto after = placesOfLoops(module);
  for (auto &[key, place] : before)
    if (!after.contains(key))
      Remarks::done(place, "unrolled completely, or removed");
}

void explainChoice(ArrayRef<BasicBlock *> chosen, Analyses &analyses) {
  if (!Remarks::areWanted())
    return;
  // The loops of a collapsed nest have one place, for which the innermost speaks.
  StringSet<> explained;
  for (BasicBlock *header : chosen)
    explained.insert(locationOf(*analyses.loops.getLoopFor(header)).str());
  auto loops = analyses.loops.getLoopsInPreorder();
  for (Loop *loop : reverse(loops)) {
    SourceLocation place = locationOf(*loop);
    if (!place.line || !explained.insert(place.str()).second)
      continue;
    auto findChosen = [&](auto isIt) -> const Loop * {
      for (BasicBlock *header : chosen)
        if (Loop *other = analyses.loops.getLoopFor(header); locationOf(*other).line && isIt(other))
          return other;
      return nullptr;
    };
    if (const Loop *around = findChosen([&](Loop *other) { return other->contains(loop); })) {
      Remarks::done(place,
                    "runs in each lane of the loop at line " + Twine(locationOf(*around).line));
      continue;
    }
    const Loop *inside = findChosen([&](Loop *other) { return loop->contains(other); });
    Refusal refusal{inside ? "they pay more in a loop inside it" : "they would be no faster",
                    inside ? inside->getLoopLatch()->getTerminator() : nullptr};
    if (std::optional<CountedLoop> counted = CountedLoop::match(*loop))
      checkLanes(*counted, analyses, &refusal);
    else if (!markers::mayGetLanes(*loop) && Remarks::hasMissed(place))
      continue; // Its facts have given the reason.
    else if (!inside || !markers::isIndependent(*loop))
      refusal = whyNotCounted(*loop, analyses);
    explain(*loop, refusal);
  }
}

void explainLanes(const Loop &loop, const LaneNeeds &needs, const LanePlan &plan) {
  if (!Remarks::areWanted())
    return;
  std::string text = std::to_string(std::max(plan.lanes, plan.tailLanes)) + " SIMD lanes";
  if (markers::isProven(loop))
    text += ", as its iterations are proved independent";
  if (any_of(instructionsOf(loop), [](Instruction *call) { return isRecurrence(*call); }))
    text += " but for the values that they pass on, at which the lanes take turns";
  if (needs.accumulators)
    text += formatv(", with {0} accumulators for each reduction", needs.accumulators);
  std::set<std::string> names;
  for (const PrivateArray &array : needs.privateArrays)
    names.insert(describeVariable(*array.memory, "a temporary array"));
  if (!names.empty())
    text += ", each with a copy of " + join(names, ", ");
  for (Instruction *call : instructionsOf(loop))
    if (isa<CallInst>(call) && runsPerLane(*call) && !isReport(*call) && !isRecurrence(*call) &&
        !calls(*call, "malloc") && !calls(*call, "free"))
      Remarks::missed(locationOf(*call), "each lane calls '" +
                                             cast<CallInst>(call)->getCalledOperand()->getName() +
                                             "' in turn");
  if (plan.streamedBytes)
    text += ", and streaming stores if it is long";
  Remarks::withdraw(locationOf(loop));
  Remarks::done(locationOf(loop), text);
}

unsigned explainLlvmLanes(Module &module) {
  using namespace PatternMatch;
  unsigned most = 0;
  for (Function &function : module)
    for (BasicBlock &header : function) {
      if (!header.getName().starts_with("vector.body"))
        continue;
      // The vectoriser's own counter comes first, and steps by the number of lanes.
      uint64_t lanes = 0;
      for (User *next : header.front().users())
        if (next->getName().starts_with("index.next") &&
            match(next, m_Add(m_Value(), m_ConstantInt(lanes)))) {
          most = std::max<unsigned>(most, lanes);
          SourceLocation place =
              locationOf(cast<Instruction>(next)->getParent()->getTerminator()->getMetadata(
                  LLVMContext::MD_loop));
          Remarks::withdraw(place);
          Remarks::done(place, Twine(lanes) + " SIMD lanes from LLVM's vectoriser, which checks "
                                              "at run time what it cannot prove");
        }
    }
  return most;
}

} // namespace ompjit::lowering::cpu
