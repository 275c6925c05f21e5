#include "lowering/input/arrays/Masked.h"

#include "lowering/input/arrays/Nest.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace ompjit::lowering::arrays {
namespace {

using Construct = hlfir::OrderedAssignmentTreeOpInterface;

/// The ops of a region that may be empty, apart from its terminator.
SmallVector<Operation *> opsOf(Region &region) {
  SmallVector<Operation *> ops;
  for (Operation &op : region.getOps())
    if (!op.hasTrait<OpTrait::IsTerminator>())
      ops.push_back(&op);
  return ops;
}

/// The value or variable that a side of an assignment stands for; with a vector subscript, that of
/// one element.
Value entityOf(Region &side) {
  Operation &end = side.front().back();
  auto scatter = dyn_cast<hlfir::ElementalAddrOp>(end);
  return scatter ? scatter.getElementEntity() : cast<hlfir::YieldOp>(end).getEntity();
}

bool isSupported(Operation *op, const SymbolTable &symbols) {
  if (auto assign = dyn_cast<hlfir::RegionAssignOp>(op)) {
    if (!assign.getUserDefinedAssignment().empty() || assign.isPointerAssignment())
      return false;
    Value from = entityOf(assign.getRhsRegion()), to = entityOf(assign.getLhsRegion());
    return hasPlainElements(from, symbols) && hasPlainElements(to, symbols) &&
           !hlfir::Entity(to).isMutableBox() &&
           (from.getType().isInteger(1) || hlfir::getFortranElementType(from.getType()) ==
                                               hlfir::getFortranElementType(to.getType()));
  }
  if (auto scatter = dyn_cast<hlfir::ElementalAddrOp>(op))
    return opsOf(scatter.getYieldOp().getCleanup()).empty();
  if (isa<hlfir::ExactlyOnceOp>(op))
    return isa<Construct, hlfir::ExactlyOnceOp>(op->getParentOp());
  // No element may be computed that the mask leaves out.
  if (isa<hlfir::ElementalOp>(op) && isa<Construct>(op->getParentOp()) &&
      op->getParentOfType<hlfir::WhereOp>())
    return asElemental(op->getResult(0)) && llvm::all_of(op->getUsers(), [](Operation *user) {
             return isa<hlfir::YieldOp, hlfir::DestroyOp>(user);
           });
  return true;
}

/// Writes the loops of one construct before it.
class Writer {
public:
  Writer(Operation *construct, bool copiesRightSide)
      : builder(construct), copiesRightSide(copiesRightSide) {
    write(construct);
    for (Value array : expressions)
      eraseIfUnused(array);
  }

  Nest nest;

private:
  void write(Operation *op) {
    size_t pending = cleanups.size();
    bool isInWhere = where != nullptr;
    {
      OpBuilder::InsertionGuard guard(builder);
      if (auto forall = dyn_cast<hlfir::ForallOp>(op))
        writeForall(forall);
      else if (auto mask = dyn_cast<hlfir::ForallMaskOp>(op))
        writeBranches(evaluate(mask.getMaskRegion()), mask.getBody());
      else if (auto construct = dyn_cast<hlfir::WhereOp>(op))
        writeWhere(construct);
      else if (auto assign = dyn_cast<hlfir::RegionAssignOp>(op))
        writeAssignment(assign);
    }
    if (isInWhere)
      return;
    where = nullptr;
    while (cleanups.size() > pending)
      for (Operation *cleanup : opsOf(*cleanups.pop_back_val()))
        builder.clone(*cleanup, mapping);
  }

  void writeBody(Region &body) {
    for (Operation *op : opsOf(body))
      if (auto index = dyn_cast<hlfir::ForallIndexOp>(op))
        writeIndex(index);
      else
        write(op);
  }

  void writeForall(hlfir::ForallOp forall) {
    auto bound = [&](Region &region) {
      return region.empty() ? builder.index(1) : builder.asIndex(evaluate(region));
    };
    Value first = bound(forall.getLbRegion()), last = bound(forall.getUbRegion());
    auto loop = builder.make<fir::DoLoopOp>(first, last, bound(forall.getStepRegion()));
    nest.loops.push_back(loop);
    builder.setInsertionPointToStart(loop.getBody());
    Value index = forall.getForallIndexValue();
    mapping.map(index,
                builder.createConvert(builder.location, index.getType(), loop.getInductionVar()));
    writeBody(forall.getBody());
  }

  /// Only an index that is passed to a function still has an address.
  void writeIndex(hlfir::ForallIndexOp index) {
    Value variable = builder.createTemporary(builder.location, index.getIndex().getType());
    builder.make<fir::StoreOp>(mapping.lookup(index.getIndex()), variable);
    mapping.map(index.getResult(), variable);
  }

  void writeWhere(hlfir::WhereOp construct) {
    Value mask = evaluate(construct.getMaskRegion());
    if (!where) {
      size_t outer = nest.loops.size();
      indices = nest.enterLoops(builder, builder.extentsOf(mask));
      where = nest.loops[outer];
    }
    writeBranches(builder.elementOf(mask, indices), construct.getBody());
  }

  void writeBranches(Value condition, Region &body) {
    auto otherwise =
        body.front().empty() ? nullptr : dyn_cast<hlfir::ElseWhereOp>(body.front().back());
    auto branch = builder.make<fir::IfOp>(
        builder.createConvert(builder.location, builder.getI1Type(), condition),
        /*withElseRegion=*/otherwise != nullptr);
    builder.setInsertionPointToStart(&branch.getThenRegion().front());
    writeBody(body);
    if (!otherwise)
      return;
    builder.setInsertionPointToStart(&branch.getElseRegion().front());
    if (otherwise.getMaskRegion().empty())
      return writeBody(otherwise.getBody());
    writeBranches(builder.elementOf(evaluate(otherwise.getMaskRegion()), indices),
                  otherwise.getBody());
  }

  void writeAssignment(hlfir::RegionAssignOp assign) {
    Value from = evaluate(assign.getRhsRegion());
    Value to = evaluate(assign.getLhsRegion(), /*isAssigned=*/true);
    auto scatter = dyn_cast<hlfir::ElementalAddrOp>(assign.getLhsRegion().front().back());
    auto store = [&](Value source, ValueRange at) {
      Value element = builder.elementOf(source, at);
      Value address = scatter ? addressIn(scatter, at) : builder.addressOf(to, at);
      nest.stores.push_back(builder.make<hlfir::AssignOp>(element, address));
    };
    if (where || (!scatter && hlfir::Entity(to).isScalar()))
      return store(from, indices);

    SmallVector<Value> extents =
        scatter ? hlfir::getIndexExtents(builder.location, builder, to) : builder.extentsOf(to);
    auto storeAll = [&](Value source) {
      OpBuilder::InsertionGuard guard(builder);
      store(source, nest.enterLoops(builder, extents));
    };
    if (copiesRightSide)
      builder.withCopy(from,
                       hlfir::getFortranElementType(entityOf(assign.getLhsRegion()).getType()),
                       extents, storeAll);
    else
      storeAll(from);
  }

  Value addressIn(hlfir::ElementalAddrOp scatter, ValueRange at) {
    mapping.map(scatter.getIndices(), at);
    for (Operation *op : opsOf(scatter.getBody()))
      builder.clone(*op, mapping);
    return mapping.lookupOrDefault(scatter.getElementEntity());
  }

  /// Copies the ops of a mask, bound or side; in a `WHERE`, to before its loops. Returns their
  /// result, or the shape of a side with a vector subscript.
  Value evaluate(Region &region, bool isAssigned = false) {
    OpBuilder::InsertionGuard guard(builder);
    if (where)
      builder.setInsertionPoint(where);
    Operation *previous = where ? where->getPrevNode() : nullptr;
    Value result = copyOps(region);
    if (!isAssigned)
      result = builder.resolve(result);
    Operation *elemental = asElemental(result);
    if (elemental && !llvm::is_contained(expressions, result))
      expressions.push_back(result);
    if (where)
      for (Operation *op = where->getPrevNode(); op != previous; op = op->getPrevNode())
        if (op != elemental)
          nest.hoisted.emplace_back(op, nest.stores.size());
    return result;
  }

  Value copyOps(Region &region) {
    for (Operation *op : opsOf(region))
      if (auto once = dyn_cast<hlfir::ExactlyOnceOp>(op))
        mapping.map(once.getResult(), copyOps(once.getBody()));
      else
        builder.clone(*op, mapping);
    if (auto scatter = dyn_cast<hlfir::ElementalAddrOp>(region.front().back())) {
      cleanups.push_back(&scatter.getCleanup());
      return mapping.lookupOrDefault(scatter.getShape());
    }
    auto yield = cast<hlfir::YieldOp>(region.front().back());
    cleanups.push_back(&yield.getCleanup());
    return mapping.lookupOrDefault(yield.getEntity());
  }

  ArrayBuilder builder;
  bool copiesRightSide;
  IRMapping mapping;
  SmallVector<Region *> cleanups;
  SmallVector<Value> expressions;
  /// The outermost loop of the `WHERE` that is being written, and the indices of its element.
  Operation *where = nullptr;
  SmallVector<Value> indices;
};

void forwardIndex(hlfir::ForallIndexOp index) {
  for (Operation *user : llvm::make_early_inc_range(index->getUsers()))
    if (isa<fir::LoadOp>(user)) {
      user->getResult(0).replaceAllUsesWith(index.getIndex());
      user->erase();
    }
}

bool lower(Operation *construct, Dependences &dependences, bool copiesRightSide) {
  Trial trial(construct);
  Nest nest = Writer(construct, copiesRightSide).nest;
  std::optional<Conditions> conditions = dependences.conditionsOf(nest);
  // Of elements that are scattered, the last should win if a subscript is repeated.
  bool isScatter = isa<hlfir::RegionAssignOp>(construct);
  if (!conditions || (isScatter && !conditions->areNone())) {
    trial.undo();
    return false;
  }
  if (Block *overlapping = meet(*conditions, nest))
    construct->moveBefore(overlapping->getTerminator());
  else
    construct->erase();
  return true;
}

} // namespace

void lowerMaskedAssignments(ModuleOp module) {
  SmallVector<Construct> constructs;
  module.walk([&](Construct construct) {
    if (!isa<Construct>(construct->getParentOp()) && !isSharedWork(construct))
      constructs.push_back(construct);
  });
  if (constructs.empty())
    return;
  Dependences dependences(module);
  for (Construct construct : constructs) {
    bool isPossible = !dependences.hasSideEffects(construct);
    construct.walk([&](Operation *op) { isPossible &= isSupported(op, dependences.symbols); });
    if (!isPossible)
      continue;
    SmallVector<hlfir::ForallIndexOp> indices;
    construct.walk([&](hlfir::ForallIndexOp index) { indices.push_back(index); });
    llvm::for_each(indices, forwardIndex);
    if (!lower(construct, dependences, false) && isa<hlfir::RegionAssignOp>(construct))
      lower(construct, dependences, /*copiesRightSide=*/true);
  }
}

} // namespace ompjit::lowering::arrays
