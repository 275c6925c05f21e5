#include "lowering/cpu/prepare/Updates.h"

#include "lowering/cpu/plan/Blocking.h"
#include "lowering/cpu/plan/Cost.h"
#include "lowering/cpu/proof/Independence.h"
#include "lowering/ir/LoopMarkers.h"
#include "lowering/ir/SourceNames.h"
#include "lowering/support/Remarks.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Each is a stream of its own through memory, and a processor follows only so many.
constexpr unsigned updatesAtOnce = 16;

/// Whether every run of `inner` writes the same elements.
bool repeatsItsStores(Loop &inner, ScalarEvolution &evolution) {
  auto stores = filter_to_vector(accessesOf(inner), IsaPred<StoreInst>);
  return !stores.empty() && all_of(stores, [&](Instruction *store) {
    const auto *series =
        dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(getLoadStorePointerOperand(store)));
    return series && evolution.isLoopInvariant(series->getStart(), inner.getParentLoop());
  });
}

bool sink(Loop &outer, Analyses &analyses) {
  constexpr double fewestTrips = 8;
  Loop &inner = *outer.getSubLoops().front();
  if (markers::isIndependent(outer) || !inner.isInnermost() ||
      expectedTrips(inner, analyses) < fewestTrips ||
      !repeatsItsStores(inner, analyses.evolution) || findDependence(inner, analyses) ||
      !CountedLoop::normalise(outer, analyses))
    return false;
  unsigned updates = analyses.evolution.getSmallConstantMaxTripCount(&outer);
  std::optional<PerfectNest> nest;
  if (CountedLoop::normalise(inner, analyses))
    nest = PerfectNest::match(outer, analyses);
  if (nest) {
    markers::markProven(inner);
    Remarks::done(locationOf(outer),
                  "sunk into the loop inside it, whose elements then stay in registers");
    sinkOuter(*nest, !updates || updates > 2 * updatesAtOnce ? updatesAtOnce : 0);
  } else {
    outer.setLoopID(nullptr);
  }
  return nest.has_value();
}

} // namespace

bool sinkUpdatingLoops(Function &function) {
  std::optional<Analyses> analyses(std::in_place, function);
  SmallVector<BasicBlock *> headers;
  for (Loop *loop : analyses->loops.getLoopsInPreorder())
    if (loop->getSubLoops().size() == 1)
      headers.push_back(loop->getHeader());
  bool changed = false;
  for (BasicBlock *header : headers)
    if (sink(*analyses->loops.getLoopFor(header), *analyses)) {
      changed = true;
      analyses.emplace(function);
    }
  return changed;
}

} // namespace ompjit::lowering::cpu
