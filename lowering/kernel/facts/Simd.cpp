#include "lowering/kernel/facts/Simd.h"

using namespace mlir;

namespace ompjit::lowering::facts {
namespace {

/// Bounds the pairs that are compared.
constexpr size_t mostAccesses = 2000;

struct Touch {
  Operation *op;
  Objects objects;
  bool writes;
};

/// Whether `store` needs the value of `load`, and comes once in an iteration.
bool feeds(Operation *load, Operation *store, omp::LoopNestOp nest) {
  if (store->getParentOp() != nest || store->getBlock()->isReachable(store->getBlock()))
    return false;
  SetVector<Operation *> users;
  users.insert(load);
  for (size_t next = 0; next < users.size(); ++next)
    users.insert_range(users[next]->getUsers());
  return users.contains(store);
}

/// What an iteration has for itself: private copies, and scalars that it assigns before any use. If
/// such a scalar were not private in effect, the loop would have a backward dependence.
Objects scratchOf(SharedLoop loop, const Context &context) {
  Objects scratch = ownObjects(loop.simd, context.pointsTo);
  const Summary &iteration = context.summaries.of(loop.nest.getRegion());
  for (Object object : llvm::make_first_range(iteration.written))
    if (object < context.pointsTo.size() && !context.pointsTo.isGiven(object) &&
        !iteration.exposed.contains(object))
      scratch.set(object);
  for (Value variable : loop.simd.getLinearVars())
    scratch |= context.pointsTo.of(variable);
  return scratch;
}

} // namespace

Verdict allowsLockstep(SharedLoop loop, const Reductions &reductions, const Context &context) {
  const PointsTo &pointsTo = context.pointsTo;
  if (loop.simd.getSafelen() || loop.simd.getIfExpr())
    return Obstacle{"'safelen' or 'if' limits its lanes", loop.simd};
  if (reductions.notPlain)
    return reductions.notPlain;

  Objects ignored = scratchOf(loop, context) | reductions.copies;
  SmallVector<Touch> touches;
  Operation *ordered = nullptr;
  pointsTo.walkClosure(loop.nest, [&](Operation *op) {
    ordered = isa<omp::OrderedRegionOp>(op) ? op : ordered;
    for (const Access &access : accessesOf(op, pointsTo))
      if (Objects objects = objectsOf(access, pointsTo) - ignored; !objects.empty())
        touches.push_back({op, std::move(objects), access.writes});
  });
  if (ordered)
    return Obstacle{"it has an 'ordered' region", ordered};
  if (touches.size() > mostAccesses)
    return Obstacle{"it has too many accesses to compare", loop.simd};

  auto mayMeet = [&](const Objects &one, const Objects &other) {
    bool areApart =
        context.variant.disjoint && !one.test(PointsTo::foreign) && !other.test(PointsTo::foreign);
    return areApart ? one.intersects(other) : pointsTo.mayMeet(one, other);
  };
  for (const Touch &store : touches) {
    if (!store.writes)
      continue;
    // A function may be called from several places, and so holds several stores in one.
    bool isCalled = !loop.nest->isAncestor(store.op);
    for (const Touch &other : touches)
      if (mayMeet(store.objects, other.objects) &&
          (&other == &store ? isCalled : other.writes || !feeds(other.op, store.op, loop.nest)))
        return Obstacle{"a later iteration may depend on its store to " +
                            context.describe(store.objects.find_first()),
                        store.op};
  }
  return std::nullopt;
}

} // namespace ompjit::lowering::facts
