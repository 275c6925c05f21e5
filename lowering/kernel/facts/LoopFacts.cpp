#include "lowering/kernel/facts/LoopFacts.h"

#include "lowering/ir/Markers.h"
#include "lowering/kernel/facts/Simd.h"
#include "lowering/support/Compilation.h"
#include "lowering/support/Remarks.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

using namespace facts;

constexpr std::pair<StringLiteral, bool LoopFacts::*> fields[] = {
    {"any_order", &LoopFacts::anyOrder},
    {"any_schedule", &LoopFacts::anySchedule},
    {"lockstep", &LoopFacts::lockstep},
    {"plain_reductions", &LoopFacts::plainReductions},
    {"associative_reductions", &LoopFacts::associativeReductions},
    {"known_effects", &LoopFacts::knownEffects},
    {"anonymous", &LoopFacts::anonymous}};

/// A `simd` loop accumulates straight into anything but a small value, and that may be shared.
Verdict reducesIntoOwnMemory(SharedLoop loop) {
  if (!loop.simd)
    return std::nullopt;
  for (ReductionItem item : reductionsOf(loop.simd))
    if (!isSmallValue(item) && !isa<omp::WsloopOp>(item.original.getParentRegion()->getParentOp()))
      return Obstacle{"its lanes would share the array or record that they reduce into", loop.simd};
  return std::nullopt;
}

class Analysis {
public:
  Analysis(ModuleOp module, const Kernel &kernel, const Variant &variant)
      : pointsTo(module), summaries(module, pointsTo), order(module, variant, pointsTo),
        context{kernel, variant, pointsTo, summaries, order} {}

  void run(SharedLoop loop) {
    Reductions reductions;
    for (Operation *op = loop.nest; op != loop.outermost;)
      reductions.add(op = op->getParentOp(), context);
    Verdict effects = hasKnownEffects(loop.nest, pointsTo);
    if (!effects)
      effects = reducesIntoOwnMemory(loop);

    LoopFacts facts{.knownEffects = !effects, .anonymous = !order.isAnonymous()};
    Verdict obstacle = effects;
    if (loop.isShared() && !obstacle) {
      obstacle = allowsAnyOrder(loop, reductions);
      facts.anyOrder = !obstacle;
    }
    if (loop.simd && !facts.anyOrder && !effects) {
      Verdict dependence = allowsLockstep(loop, reductions, context);
      facts.lockstep = !dependence;
      obstacle = obstacle && dependence ? obstacle : dependence;
    }
    facts.anySchedule = !loop.hasSchedule() || (facts.anyOrder && !needsItsSchedule(loop));
    facts.associativeReductions = (facts.anyOrder || (!effects && order.isOnlyKnown(loop))) &&
                                  reductions.areAssociative && !reductions.notPlain &&
                                  stateOf(loop.scope).hasAssociativeReductions();
    // `simd` gives each lane a copy by definition, whatever else the loop does.
    facts.plainReductions =
        facts.anyOrder || facts.associativeReductions || (loop.simd && !reductions.notPlain);
    facts.attachTo(loop.nest);
    explain(loop, facts, obstacle);
  }

private:
  const RegionState &stateOf(Operation *scope) {
    return states.try_emplace(scope, scope, context).first->second;
  }

  Verdict allowsAnyOrder(SharedLoop loop, const Reductions &reductions) {
    if (Verdict fixed = order.isFree(loop))
      return fixed;
    return stateOf(loop.scope).isStateless(loop, reductions);
  }

  /// Whether something other than the order of a thread's iterations could show who runs which.
  bool needsItsSchedule(SharedLoop loop) {
    if (!loop.distribute || !loop.wsloop)
      return loop.isStatic() && order.pairsStaticLoops();
    // The threads of a team may meet in its variables, by atomics.
    auto teams = loop.nest->getParentOfType<omp::TeamsOp>();
    if (!teams)
      return true;
    Objects ofTeam = ownObjects(teams, pointsTo) - ownObjects(loop.scope, pointsTo);
    return loop.distribute.getDistScheduleStatic() &&
           llvm::any_of(summaries.of(loop.nest.getRegion()).written,
                        [&](const auto &write) { return ofTeam.test(write.first); });
  }

  static void explain(SharedLoop loop, const LoopFacts &facts, const Verdict &obstacle) {
    SourceLocation place = toSourceLocation(loop.nest.getLoc());
    if (loop.isShared())
      Remarks::done(place, Twine("shared among ") + (loop.distribute ? "teams" : "") +
                               (loop.distribute && loop.wsloop ? " and " : "") +
                               (loop.wsloop ? "threads" : "") +
                               (facts.anySchedule ? "" : ", as its schedule says"));
    if (obstacle && !facts.lockstep)
      Remarks::missed(place, "runs in order, without lanes or tiles: " + obstacle->reason,
                      toSourceLocation(obstacle->blame->getLoc()));
  }

  PointsTo pointsTo;
  Summaries summaries;
  Order order;
  Context context;
  std::map<Operation *, RegionState> states;
};

} // namespace

// The facts lie on the wrapper, as a nest does not print its attributes.
LoopFacts LoopFacts::of(omp::LoopNestOp nest) {
  LoopFacts facts;
  if (auto names = nest->getParentOp()->getAttrOfType<ArrayAttr>(markers::loopFacts))
    for (auto [name, field] : fields)
      facts.*field = llvm::is_contained(names.getAsValueRange<StringAttr>(), name);
  return facts;
}

void LoopFacts::attachTo(omp::LoopNestOp nest) const {
  assert((plainReductions || !associativeReductions) && !(anyOrder && lockstep));
  SmallVector<StringRef> names;
  for (auto [name, field] : fields)
    if (this->*field)
      names.push_back(name);
  nest->getParentOp()->setAttr(markers::loopFacts,
                               mlir::Builder(nest.getContext()).getStrArrayAttr(names));
}

void findLoopFacts(ModuleOp module, const Kernel &kernel, const Variant &variant) {
  std::optional<Analysis> analysis;
  module.walk<WalkOrder::PreOrder>([&](omp::LoopNestOp nest) {
    if (!analysis)
      analysis.emplace(module, kernel, variant);
    analysis->run(SharedLoop(nest));
  });
}

} // namespace ompjit::lowering
