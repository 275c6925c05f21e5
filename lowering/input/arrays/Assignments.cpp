#include "lowering/input/arrays/Assignments.h"

#include "lowering/input/arrays/Nest.h"
#include "lowering/input/arrays/Values.h"

#include "flang/Optimizer/Builder/MutableBox.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;

namespace ompjit::lowering::arrays {
namespace {

/// A temporary of up to so many elements costs less than a test for overlap.
constexpr int64_t maxUntestedElements = 32;
/// Longer chains would run out of registers for their addresses.
constexpr size_t maxFusedStatements = 8;

/// Whether it is contiguous, and not behind a component. LLVM cannot tell the memory of two
/// components apart, and a product that is summed there would lose more than a copy costs.
bool canHoldResult(Value variable) {
  if (auto load = variable.getDefiningOp<fir::LoadOp>();
      load && load.getMemref().getDefiningOp<hlfir::DesignateOp>())
    return false;
  auto part = variable.getDefiningOp<hlfir::DesignateOp>();
  return hlfir::isSimplyContiguous(variable) ||
         (part && hlfir::designatePreservesContinuity(part) && canHoldResult(part.getMemref()));
}

class Assignment {
public:
  Assignment(hlfir::AssignOp assign, Dependences &dependences)
      : assign(assign), dependences(dependences), builder(assign),
        from(builder.resolve(assign.getRhs())), to(builder.resolve(assign.getLhs())),
        extents(builder.extentsOf(to)) {
    if (hlfir::Entity(from).isScalar())
      return;
    SmallVector<Value> given = builder.extentsOf(from);
    // An array whose own extents the right side has is allocated.
    mayReallocate = assign.isAllocatableAssignment() && !areEqual(given, extents, assign);
    for (auto [extent, other] : llvm::zip_equal(extents, given))
      if (mayReallocate || constantOf(other))
        extent = other;
  }

  /// `chain` is the nest of the assignments before, and becomes the one that the next may join.
  void lower(Nest &chain) {
    if (mayReallocate) {
      chain = {};
      lowerReallocating();
    } else if (computeInPlace()) {
      chain = {};
      return;
    } else if (!join(chain)) {
      chain = lowerAlone();
    }
    Value value = assign.getRhs();
    assign.erase();
    eraseIfUnused(value);
  }

  /// For a statement that is left to Flang, which loses track of associate names in a target
  /// region.
  void separateSides() {
    Nest nest = makeNest();
    std::optional<Conditions> conditions = dependences.conditionsOf(nest);
    nest.outermost()->erase();
    if (hlfir::Entity(from).isScalar() || assign.isAllocatableAssignment() ||
        (conditions && conditions->areNone()))
      return;
    Value value = hlfir::Entity(from).isVariable() ? builder.make<hlfir::AsExprOp>(from) : from;
    hlfir::AssociateOp copy = hlfir::genAssociateExpr(
        builder.location, builder, hlfir::Entity(value), value.getType(), ".tmp");
    assign.getRhsMutable().assign(copy.getBase());
    builder.setInsertionPointAfter(assign);
    builder.make<hlfir::EndAssociateOp>(copy);
  }

private:
  static bool areEqual(ValueRange a, ValueRange b, Operation *nest) {
    return llvm::equal(a, b, [&](Value x, Value y) { return LoopValues(nest).areEqual(x, y); });
  }

  void addStore(Nest &nest, ValueRange indices) {
    Value element = builder.elementOf(from, indices);
    nest.stores.push_back(builder.make<hlfir::AssignOp>(element, builder.addressOf(to, indices)));
    builder.setInsertionPoint(assign);
  }

  Nest makeNest() {
    Nest nest;
    addStore(nest, nest.enterLoops(builder, extents));
    return nest;
  }

  void withCopy(function_ref<void(Value)> use) {
    builder.withCopy(from, hlfir::getFortranElementType(to.getType()), extents, use);
  }

  /// Returns the nest if others may join it.
  Nest lowerAlone() {
    Nest nest = makeNest();
    std::optional<Conditions> conditions = dependences.conditionsOf(nest);
    if (!conditions || (!conditions->apart.empty() && countUpTo(maxUntestedElements, extents)))
      nest.outermost()->erase();
    else if (Block *overlapping = meet(*conditions, nest))
      builder.setInsertionPoint(overlapping->getTerminator());
    else
      return conditions->areNone() ? nest : Nest();
    withCopy([&](Value copy) { builder.copy(copy, to, extents); });
    return {};
  }

  /// Has a function, product or shift that writes its result to memory write it to the left side.
  bool computeInPlace() {
    auto source = from.getDefiningOp<hlfir::EvaluateInMemoryOp>();
    if (!source || source->getBlock() != assign->getBlock() || !canHoldResult(to) ||
        llvm::any_of(llvm::make_range(std::next(source->getIterator()), assign->getIterator()),
                     [](Operation &op) { return mayWrite(&op); }) ||
        !dependences.cannotTouch(source, to))
      return false;
    SmallVector<Operation *> users(source->getUsers());
    if (!llvm::all_of(
            users, [&](Operation *user) { return user == assign || isa<hlfir::DestroyOp>(user); }))
      return false;
    hlfir::computeEvaluateOpIn(
        builder.location, builder, source,
        hlfir::genVariableRawAddress(builder.location, builder, hlfir::Entity(to)));
    for (Operation *user : users)
      user->erase();
    source.erase();
    return true;
  }

  /// Moves the chain's loops down to this statement, and adds it to their body.
  bool join(Nest &chain) {
    if (chain.loops.size() != extents.size() || chain.stores.size() == maxFusedStatements ||
        chain.outermost()->getBlock() != assign->getBlock())
      return false;
    Nest joined = chain;
    for (Operation *op = chain.outermost()->getNextNode(); op != assign; op = op->getNextNode()) {
      if (mayWrite(op))
        return false;
      if (op != asElemental(from))
        joined.hoisted.emplace_back(op, chain.stores.size());
    }
    SmallVector<Value> bounds, indices;
    for (fir::DoLoopOp loop : llvm::reverse(chain.loops)) {
      bounds.push_back(loop.getUpperBound());
      indices.push_back(loop.getInductionVar());
    }
    if (!areEqual(bounds, extents, chain.outermost()))
      return false;

    Operation *next = chain.outermost()->getNextNode();
    Operation *end = chain.loops.back().getBody()->getTerminator();
    chain.outermost()->moveBefore(assign);
    Trial trial(end);
    builder.setInsertionPoint(end);
    addStore(joined, indices);
    if (auto conditions = dependences.conditionsOf(joined); conditions && conditions->areNone()) {
      chain.stores = joined.stores;
      return true;
    }
    trial.undo();
    chain.outermost()->moveBefore(next);
    return false;
  }

  /// The nest is checked as if the array kept its memory. If it gets new memory, nothing overlaps.
  void lowerReallocating() {
    Nest nest = makeNest();
    std::optional<Conditions> conditions = dependences.conditionsOf(nest);
    bool readsDescriptor = false;
    nest.outermost()->walk(
        [&](fir::LoadOp load) { readsDescriptor |= load.getType() == to.getType(); });
    nest.outermost()->erase();
    if (conditions && !conditions->readsResults && !readsDescriptor)
      reallocateAndCopy(from);
    else if (conditions && conditions->areNone() && !readsDescriptor)
      reallocateAndCopy(from, /*needsOldMemory=*/true);
    else
      withCopy([&](Value copy) { reallocateAndCopy(copy); });
  }

  void reallocateAndCopy(Value source, bool needsOldMemory = false) {
    Location location = builder.location;
    Value old = builder.make<fir::BoxAddrOp>(to);
    Value differs = builder.genIsNullAddr(location, old);
    for (auto [had, wanted] : llvm::zip_equal(builder.extentsOf(to), extents))
      differs = builder.make<arith::OrIOp>(differs,
                                           builder.compare(arith::CmpIPredicate::ne, had, wanted));
    auto release = [&] { builder.make<fir::FreeMemOp>(old); };
    auto reallocate = [&] {
      SmallVector<Value> lowerBounds;
      for (unsigned d = 0; d < extents.size(); ++d)
        lowerBounds.push_back(builder.make<arith::SelectOp>(
            builder.compare(arith::CmpIPredicate::eq, extents[d], builder.index(0)),
            builder.index(1),
            builder.asIndex(hlfir::genLBound(location, builder, hlfir::Entity(from), d))));
      if (!needsOldMemory)
        release();
      fir::factory::genInlinedAllocation(builder, location, {assign.getLhs(), {}, {}}, lowerBounds,
                                         extents, {}, ".auto.alloc", /*mustBeHeap=*/true);
    };
    builder.genIfThen(location, differs).genThen(reallocate).end();
    builder.copy(source, builder.resolve(assign.getLhs()), extents);
    if (needsOldMemory)
      builder.genIfThen(location, differs).genThen(release).end();
  }

  hlfir::AssignOp assign;
  Dependences &dependences;
  ArrayBuilder builder;
  Value from, to;
  SmallVector<Value> extents;
  bool mayReallocate = false;
};

bool isOurs(hlfir::AssignOp assign, const SymbolTable &symbols) {
  hlfir::Entity from(assign.getRhs()), to(assign.getLhs());
  return to.isArray() && hasPlainElements(from, symbols) && hasPlainElements(to, symbols) &&
         (from.isScalar() || from.getRank() == to.getRank()) &&
         (from.getFortranElementType() == to.getFortranElementType() ||
          from.getType().isInteger(1)) &&
         !assign->getParentOfType<hlfir::OrderedAssignmentTreeOpInterface>();
}

} // namespace

void lowerAssignments(ModuleOp module) {
  Dependences dependences(module);
  for (auto function : module.getOps<func::FuncOp>()) {
    // Inner ones come first, so none is copied or erased before its turn.
    SmallVector<hlfir::AssignOp> assignments;
    function.walk([&](hlfir::AssignOp assign) {
      if (isOurs(assign, dependences.symbols))
        assignments.push_back(assign);
    });
    Nest chain;
    for (hlfir::AssignOp assign : assignments)
      if (!isSharedWork(assign))
        Assignment(assign, dependences).lower(chain);
      else if (assign->getParentOfType<omp::TargetOp>())
        Assignment(assign, dependences).separateSides();
  }
}

} // namespace ompjit::lowering::arrays
