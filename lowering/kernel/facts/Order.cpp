#include "lowering/kernel/facts/Order.h"

#include "abi/LibraryFunctions.h"
#include "lowering/ir/Markers.h"
#include "lowering/support/LoopNests.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using omp::ClauseScheduleKind;

namespace ompjit::lowering::facts {
namespace {

Verdict tellsThreadsApart(Operation *op) {
  if (auto call = dyn_cast<LLVM::CallOp>(op)) {
    if (!llvm::is_contained({abi::Effect::NamesThread, abi::Effect::Synchronises},
                            effectOf(call).effect))
      return std::nullopt;
    return Obstacle{"the kernel calls '" + call.getCallee()->str() + "'", op};
  }
  // A change that orders nothing shows no thread to another. A mere read may be waiting for one.
  bool synchronises = isa<omp::CriticalOp, omp::FlushOp, omp::OrderedOp, omp::OrderedRegionOp,
                          LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp, LLVM::FenceOp>(op) ||
                      (isa<omp::AtomicReadOp>(op) && !isa<omp::AtomicCaptureOp>(op->getParentOp()));
  if (auto load = dyn_cast<LLVM::LoadOp>(op))
    synchronises = load.getOrdering() != LLVM::AtomicOrdering::not_atomic;
  if (auto order = dyn_cast_if_present<omp::ClauseMemoryOrderKindAttr>(
          op->getInherentAttr("memory_order").value_or(nullptr)))
    synchronises |= order.getValue() != omp::ClauseMemoryOrderKind::Relaxed;
  return synchronises ? Verdict({"the kernel's threads synchronise", op}) : std::nullopt;
}

/// A clause that is left in the kernel has a value that the launch has not seen.
bool mayBeOne(Value count) {
  APInt value;
  return count && !(matchPattern(count, m_ConstantInt(&value)) && value.sgt(1));
}

bool fixesCount(Operation *op) {
  if (auto call = dyn_cast<LLVM::CallOp>(op))
    return effectOf(call).effect == abi::Effect::CountsThreads;
  if (auto teams = dyn_cast<omp::TeamsOp>(op))
    return teams.getNumTeamsUpper() || teams.getThreadLimit() || teams.getIfExpr();
  auto parallel = dyn_cast<omp::ParallelOp>(op);
  return parallel && parallel.getNumThreads() && !op->hasAttr(markers::sizedByHost);
}

bool isLongerThanOne(Value chunk) { return chunk && !matchPattern(chunk, m_One()); }

} // namespace

SharedLoop::SharedLoop(omp::LoopNestOp nest) : nest(nest), outermost(outermostWrapper(nest)) {
  for (Operation *op = nest; op != outermost;) {
    op = op->getParentOp();
    distribute = distribute ? distribute : dyn_cast<omp::DistributeOp>(op);
    wsloop = wsloop ? wsloop : dyn_cast<omp::WsloopOp>(op);
    simd = simd ? simd : dyn_cast<omp::SimdOp>(op);
  }
  if (Operation *parent = outermost->getParentOp();
      isShared() && (wsloop ? isa<omp::ParallelOp>(parent) : isa<omp::TeamsOp>(parent)))
    scope = parent;
}

bool SharedLoop::isStatic() {
  return wsloop ? wsloop.getScheduleKind() == ClauseScheduleKind::Static
                : distribute && distribute.getDistScheduleStatic();
}

bool SharedLoop::hasSchedule() {
  if (distribute && distribute.getDistScheduleStatic())
    return true;
  return wsloop &&
         (wsloop.getOrdered() ||
          !llvm::is_contained({ClauseScheduleKind::Auto, ClauseScheduleKind::Runtime},
                              wsloop.getScheduleKind().value_or(ClauseScheduleKind::Auto)));
}

Order::Order(ModuleOp module, const Variant &variant, const PointsTo &pointsTo)
    : variant(variant), knownCounts(variant.knownThreads) {
  module.walk([&](Operation *op) {
    if (!identifies)
      identifies = tellsThreadsApart(op);
    knownCounts |= fixesCount(op);
    if (auto wsloop = dyn_cast<omp::WsloopOp>(op))
      staticWithoutWait |= wsloop.getScheduleKind() == ClauseScheduleKind::Static &&
                           wsloop.getNowait() && !isa<omp::DistributeOp>(op->getParentOp()) &&
                           !isa<omp::TerminatorOp>(op->getNextNode());
    if (isa<omp::ParallelOp>(op))
      for (Operation &inside : op->getRegion(0).getOps())
        if (inside.getNumRegions() || isa<LLVM::CallOp>(inside))
          pointsTo.walkClosure(&inside, [&](Operation *reached) {
            if (isa<omp::ParallelOp>(reached))
              nestedRegions.insert(reached);
          });
  });
}

Verdict Order::isFree(SharedLoop loop) const {
  if (Verdict asked = asksForNoOrder(loop))
    return asked;
  // `order(concurrent)` gives up the order, whatever the program knows.
  if (loop.wsloop && loop.wsloop.getOrder())
    return std::nullopt;
  if (Verdict alone = mayHaveOneThread(loop))
    return alone;
  return keepsChunks(loop);
}

bool Order::isOnlyKnown(SharedLoop loop) const {
  return !asksForNoOrder(loop) && !(loop.wsloop && loop.wsloop.getOrdered()) && isFree(loop);
}

Verdict Order::asksForNoOrder(SharedLoop loop) const {
  if (identifies)
    return identifies;
  if (!loop.scope)
    return Obstacle{"it is not directly inside the region that shares it", loop.outermost};
  if (loop.simd && (loop.simd.getSafelen() || loop.simd.getIfExpr()))
    return Obstacle{"'safelen' or 'if' limits its lanes", loop.simd};
  return std::nullopt;
}

/// A program may ask for one thread just because its iterations depend on one another.
Verdict Order::mayHaveOneThread(SharedLoop loop) const {
  if (variant.inOrder)
    return Obstacle{"a clause or a control variable gives it to one thread", loop.scope};
  if (nestedRegions.contains(loop.scope))
    return Obstacle{"its region is nested in another, and so has one thread", loop.scope};

  auto parallel = dyn_cast<omp::ParallelOp>(loop.scope);
  auto teams =
      parallel ? parallel->getParentOfType<omp::TeamsOp>() : cast<omp::TeamsOp>(loop.scope);
  bool oneTeam = !loop.distribute || variant.oneTeam ||
                 (teams && (teams.getIfExpr() || mayBeOne(teams.getNumTeamsUpper())));
  bool oneThread = !parallel || (teams && mayBeOne(teams.getThreadLimit())) ||
                   (!parallel->hasAttr(markers::sizedByHost) &&
                    (parallel.getIfExpr() || mayBeOne(parallel.getNumThreads())));
  if (oneThread && (oneTeam || (parallel && loop.distribute.getDistScheduleStatic())))
    return Obstacle{"a clause that the launch cannot evaluate may give it to one thread",
                    loop.scope};
  return std::nullopt;
}

/// Two iterations are sure to have one thread if they are sure to have one team, and one thread in
/// it. With chunks of one iteration, or of a size that is left open, that takes knowing the counts.
Verdict Order::keepsChunks(SharedLoop loop) const {
  omp::DistributeOp distribute = loop.distribute;
  omp::WsloopOp wsloop = loop.wsloop;
  auto teams = loop.nest->getParentOfType<omp::TeamsOp>();
  bool sameTeam = !distribute || variant.oneTeam || (teams && fixesCount(teams)) ||
                  (distribute.getDistScheduleStatic() &&
                   (knownCounts || isLongerThanOne(distribute.getDistScheduleChunkSize())));
  if (!wsloop)
    return sameTeam && loop.hasSchedule()
               ? Verdict({"'dist_schedule' gives a team known iterations", distribute})
               : std::nullopt;
  bool dependsOnCounts = loop.isStatic() || wsloop.getScheduleKind() == ClauseScheduleKind::Guided;
  bool sameThread = wsloop.getOrdered() || isLongerThanOne(wsloop.getScheduleChunk()) ||
                    (knownCounts && dependsOnCounts);
  if (sameTeam && sameThread)
    return Obstacle{"its schedule gives a thread known iterations", wsloop};
  return std::nullopt;
}

} // namespace ompjit::lowering::facts
