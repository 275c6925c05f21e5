#include "lowering/input/arrays/Nest.h"

#include "lowering/input/arrays/Places.h"

#include "flang/Optimizer/Dialect/FIRDialect.h"

using namespace mlir;

namespace ompjit::lowering::arrays {
namespace {

using Predicate = arith::CmpIPredicate;

/// More tests than this cost more than the temporary that they spare.
constexpr size_t maxTests = 12;

/// The operands of `op` whose data it may read or write. No array statement changes a descriptor.
SmallVector<Value> accessesOf(Operation *op) {
  auto load = dyn_cast<fir::LoadOp>(op);
  if (isMemoryEffectFree(op) || isa<hlfir::DeclareOp, fir::EmboxOp, fir::ReboxOp>(op) ||
      (load && isa<fir::BaseBoxType>(load.getType())))
    return {};
  return llvm::filter_to_vector(ValueRange(op->getOperands()), [](Value operand) {
    return fir::conformsWithPassByRef(operand.getType());
  });
}

bool holdsAddresses(Type type) {
  return fir::isPolymorphicType(type) || fir::isPointerType(type) ||
         isa<TupleType, fir::BoxProcType>(fir::unwrapRefType(type)) ||
         fir::isRecordWithDescriptorMember(hlfir::getFortranElementType(type));
}

/// The variable that `address` is a part of and that is at hand before the nest, if there is one.
Value wholeBefore(Operation *nest, Value address) {
  while (!address.getParentRegion()->isAncestor(nest->getParentRegion())) {
    auto part = address.getDefiningOp<hlfir::DesignateOp>();
    if (!part)
      return nullptr;
    address = part.getMemref();
  }
  if (!address.getDefiningOp<fir::FortranVariableOpInterface>() &&
      !address.getDefiningOp<fir::LoadOp>())
    return nullptr;
  hlfir::Entity whole(address);
  bool hasKnownBytes = !whole.mayBeOptional() && !whole.isMutableBox() && !whole.isAssumedRank() &&
                       !whole.isCharacter();
  return hasKnownBytes ? address : nullptr;
}

/// Gathers the conditions for one of a nest's stores.
class StoreCheck {
public:
  StoreCheck(const Nest &nest, hlfir::AssignOp store, Conditions &conditions)
      : place(store.getLhs()), nest(nest), store(store), values(nest.outermost()),
        conditions(conditions) {}

  /// For an op among the loops, or else one that should follow them all.
  bool allows(Operation *op, bool isHoisted) {
    SmallVector<fir::DoLoopOp> loops;
    SmallVector<Value> indices;
    for (fir::DoLoopOp loop : nest.loops)
      if (!isHoisted && loop->isAncestor(op) && loop->isAncestor(store)) {
        loops.push_back(loop);
        indices.push_back(loop.getInductionVar());
      }
    for (Value address : accessesOf(op)) {
      if (op == store && address == store.getLhs())
        continue;
      std::optional<Distance> distance = overlapOf(place, Place(address), indices, values);
      conditions.readsResults |= distance.has_value();
      if (distance && (isHoisted || !order(loops, *distance)) && !keepApart(address))
        return false;
    }
    return true;
  }

  const Place place;

private:
  /// An access in the store's own iteration is in order. With one store all others are reads, and
  /// those are in order if the outermost loop that parts them from the store reaches them first.
  bool order(ArrayRef<fir::DoLoopOp> loops, const Distance &distance) {
    const auto *first = llvm::find_if(distance, [](auto gap) { return gap != 0; });
    if (first == distance.end())
      return true;
    fir::DoLoopOp loop = loops[first - distance.begin()];
    if (!*first || nest.stores.size() > 1 || constantOf(loop.getStep()) != 1)
      return false;
    bool backwards = **first > 0;
    return conditions.isReversed.try_emplace(loop, backwards).first->second == backwards;
  }

  bool keepApart(Value address) {
    Value a = wholeBefore(nest.outermost(), store.getLhs());
    Value b = wholeBefore(nest.outermost(), address);
    // A function that is given a record may read more than the record's own bytes.
    if (!a || !b || values.areEqual(a, b) || holdsAddresses(address.getType()))
      return false;
    if (llvm::none_of(conditions.apart, [&](const auto &pair) {
          return values.areEqual(pair.first, a) && values.areEqual(pair.second, b);
        }))
      conditions.apart.emplace_back(a, b);
    return conditions.apart.size() <= maxTests;
  }

  const Nest &nest;
  hlfir::AssignOp store;
  LoopValues values;
  Conditions &conditions;
};

/// Where a variable's memory starts and ends, unless it is empty or of assumed size.
struct Span {
  Span(ArrayBuilder &builder, Value variable) {
    hlfir::Entity entity(variable);
    Value box = hlfir::genVariableBox(builder.location, builder, entity);
    Value zero = builder.index(0);
    start = builder.asIndex(builder.make<fir::BoxAddrOp>(box));
    end = builder.make<arith::AddIOp>(start,
                                      builder.make<fir::BoxEleSizeOp>(builder.getIndexType(), box));
    isKnown = builder.createBool(builder.location, true);
    for (int d = 0; d < entity.getRank(); ++d) {
      auto dimension = builder.make<fir::BoxDimsOp>(box, builder.index(d));
      Value reach = builder.make<arith::MulIOp>(
          builder.make<arith::SubIOp>(dimension.getExtent(), builder.index(1)),
          dimension.getByteStride());
      start = builder.make<arith::AddIOp>(start, builder.make<arith::MinSIOp>(reach, zero));
      end = builder.make<arith::AddIOp>(end, builder.make<arith::MaxSIOp>(reach, zero));
      isKnown = builder.make<arith::AndIOp>(
          isKnown, builder.compare(Predicate::sgt, dimension.getExtent(), zero));
    }
  }

  Value start, end, isKnown;
};

} // namespace

SmallVector<Value> Nest::enterLoops(ArrayBuilder &builder, ValueRange extents) {
  SmallVector<Value> indices = builder.enterLoops(extents).oneBasedIndices;
  for (Value index : llvm::reverse(indices))
    loops.push_back(cast<fir::DoLoopOp>(index.getParentBlock()->getParentOp()));
  return indices;
}

func::FuncOp Dependences::calleeOf(Operation *call) const {
  auto direct = dyn_cast<fir::CallOp>(call);
  return direct && direct.getCallee()
             ? symbols.lookup<func::FuncOp>(direct.getCallee()->getRootReference())
             : nullptr;
}

bool Dependences::isRuntimeCall(Operation *call) const {
  func::FuncOp callee = calleeOf(call);
  return callee && callee->hasAttr(fir::FIROpsDialect::getFirRuntimeAttrName());
}

/// Scalars and constants aside, which no array statement assigns to.
bool Dependences::readsOnlyArguments(Operation *call) {
  func::FuncOp callee = calleeOf(call);
  if (!callee || callee.isDeclaration())
    return isRuntimeCall(call);
  if (auto [known, isNew] = readsOnlyArgumentsOf.try_emplace(callee, false); !isNew)
    return known->second;
  auto reachesFurther = [&](Operation *op) {
    // An integer may be any address, as with `C_F_POINTER` or a Cray pointer.
    if (auto cast = dyn_cast<fir::ConvertOp>(op))
      return fir::isa_integer(cast.getValue().getType()) && fir::isa_ref_type(cast.getType());
    if (auto variable = dyn_cast<fir::FortranVariableOpInterface>(op))
      return variable.isCrayPointee();
    auto address = dyn_cast<fir::AddrOfOp>(op);
    if (!address)
      return isa<fir::CallOp, fir::DispatchOp>(op) && !readsOnlyArguments(op);
    auto global = symbols.lookup<fir::GlobalOp>(address.getSymbol().getRootReference());
    return !global ||
           !(global.getConstant() || (fir::isa_trivial(global.getType()) && !global.getTarget()));
  };
  bool verdict =
      llvm::none_of(callee.getArgumentTypes(), holdsAddresses) &&
      !callee.walk([&](Operation *op) { return WalkResult(failure(reachesFurther(op))); })
           .wasInterrupted();
  return readsOnlyArgumentsOf[callee] = verdict;
}

bool Dependences::mayReachUnseen(Operation *op, const Place &place) {
  return place.isExposed && isa<fir::CallOp, fir::DispatchOp>(op) && !readsOnlyArguments(op);
}

bool Dependences::cannotTouch(Operation *op, Value variable) {
  Place place(variable);
  LoopValues values(op);
  auto overlaps = [&](Value address) {
    return overlapOf(place, Place(address), {}, values).has_value();
  };
  return !op->walk([&](Operation *inner) {
              return WalkResult(failure(mayReachUnseen(inner, place) ||
                                        llvm::any_of(accessesOf(inner), overlaps)));
            }).wasInterrupted();
}

bool Dependences::hasSideEffects(Operation *op) {
  return op
      ->walk([&](Operation *call) {
        return WalkResult(failure(isa<fir::CallOp, fir::DispatchOp>(call) && mayWrite(call) &&
                                  !isRuntimeCall(call)));
      })
      .wasInterrupted();
}

std::optional<Conditions> Dependences::conditionsOf(const Nest &nest) {
  if (hasSideEffects(nest.outermost()))
    return std::nullopt;
  Conditions conditions;
  for (auto [position, store] : llvm::enumerate(nest.stores)) {
    StoreCheck check(nest, store, conditions);
    auto allows = [&](Operation *root, bool isHoisted) {
      auto visit = [&](Operation *op) {
        return WalkResult(success(!mayReachUnseen(op, check.place) && check.allows(op, isHoisted)));
      };
      return !root->walk(visit).wasInterrupted();
    };
    if (!allows(nest.outermost(), false))
      return std::nullopt;
    for (auto [op, storesBefore] : nest.hoisted)
      if (position < storesBefore && !allows(op, true))
        return std::nullopt;
  }
  return conditions;
}

Block *meet(const Conditions &conditions, const Nest &nest) {
  for (fir::DoLoopOp loop : nest.loops)
    if (conditions.isReversed.lookup(loop)) {
      Value first = loop.getLowerBound();
      loop.setLowerBound(loop.getUpperBound());
      loop.setUpperBound(first);
      loop.setStep(ArrayBuilder(loop).index(-1));
    }
  if (conditions.apart.empty())
    return nullptr;

  ArrayBuilder builder(nest.outermost());
  Value areApart = builder.createBool(builder.location, true);
  for (auto [first, second] : conditions.apart) {
    Span a(builder, first), b(builder, second);
    Value missEachOther =
        builder.make<arith::OrIOp>(builder.compare(Predicate::ule, a.end, b.start),
                                   builder.compare(Predicate::ule, b.end, a.start));
    for (Value test : {a.isKnown, b.isKnown, missEachOther})
      areApart = builder.make<arith::AndIOp>(areApart, test);
  }
  auto branch = builder.make<fir::IfOp>(areApart, /*withElseRegion=*/true);
  nest.outermost()->moveBefore(branch.getThenRegion().front().getTerminator());
  return &branch.getElseRegion().front();
}

} // namespace ompjit::lowering::arrays
