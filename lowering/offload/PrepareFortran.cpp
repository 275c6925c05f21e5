// Mends the maps that Flang emits, while their types still say what they mean.

#include "lowering/ir/Markers.h"
#include "lowering/offload/Notes.h"
#include "lowering/support/Builder.h"

#include "flang/Optimizer/Dialect/FIRDialect.h"
#include "flang/Optimizer/Dialect/FIROps.h"
#include "flang/Optimizer/Support/InternalNames.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

fir::FortranVariableOpInterface declarationOf(Value value) {
  return value.getDefiningOp<fir::FortranVariableOpInterface>();
}

bool isTemporaryDescriptor(Value address) {
  auto slot = address.getDefiningOp<fir::AllocaOp>();
  return slot && isa<fir::BaseBoxType, fir::BoxCharType>(slot.getInType()) &&
         !slot.getBindcName() && slot.getUniqName().value_or("").empty();
}

/// What Flang stores in a temporary descriptor. It is the same variable at every construct.
fir::StoreOp storeInto(Value temporary) {
  for (Operation *user : temporary.getUsers())
    if (auto store = dyn_cast<fir::StoreOp>(user))
      return store;
  return {};
}

/// Whether Flang fills the temporary only `if (present(x))`, for an `x` that may not be.
bool mayStayUnwritten(Value temporary) {
  fir::StoreOp store = storeInto(temporary);
  auto guard = store ? dyn_cast<fir::IfOp>(store->getParentOp()) : fir::IfOp();
  auto test = guard ? guard.getCondition().getDefiningOp<fir::IsPresentOp>() : fir::IsPresentOp();
  if (!test)
    return false;
  auto declaration = declarationOf(test.getVal());
  return !declaration || declaration.isOptional();
}

/// A data construct gets only the base address of an assumed-shape array, which loses its strides.
void restoreDescriptor(omp::MapInfoOp map) {
  auto load = map.getVarPtr().getDefiningOp<fir::LoadOp>();
  auto field = load ? load.getMemref().getDefiningOp<fir::BoxOffsetOp>() : fir::BoxOffsetOp();
  if (!field || map.getVarPtrPtr() || !isTemporaryDescriptor(field.getBoxRef()))
    return;
  map.getVarPtrMutable().assign(field.getBoxRef());
  map.getVarPtrPtrMutable().assign(field);
}

/// Whether a bound is `0 : extent - 1`. Flang wraps those of an optional array in a `fir.if`.
bool coversDimension(Value value) {
  auto bound = value.getDefiningOp<omp::MapBoundsOp>();
  if (!bound || !bound.getLowerBound() || !bound.getUpperBound() || !bound.getExtent())
    return false;
  auto ifPresent = [](Value value) {
    auto guard = value.getDefiningOp<fir::IfOp>();
    return guard ? guard.getThenRegion().front().getTerminator()->getOperand(
                       cast<OpResult>(value).getResultNumber())
                 : value;
  };
  Value extent = ifPresent(bound.getExtent());
  auto last = ifPresent(bound.getUpperBound()).getDefiningOp<arith::SubIOp>();
  return matchPattern(ifPresent(bound.getLowerBound()), m_Zero()) && last &&
         last.getLhs() == extent && matchPattern(last.getRhs(), m_One()) &&
         extent.getDefiningOp<fir::BoxDimsOp>();
}

bool isBehindDescriptor(omp::MapInfoOp map) {
  return map.getVarPtrPtr() && isa<fir::BaseBoxType>(fir::unwrapRefType(map.getVarPtr().getType()));
}

/// Makes the size of a character element explicit, in the type or as the innermost bound. Flang's
/// conversion would leave it out, or add it as the outermost.
void sizeCharacters(omp::MapInfoOp map) {
  auto character = dyn_cast<fir::CharacterType>(fir::unwrapSequenceType(map.getVarType()));
  if (!character)
    return;
  Builder builder(map);
  Type unit = builder.getIntegerType(8 * character.getFKind());
  auto array = dyn_cast<fir::SequenceType>(map.getVarType());
  if (character.hasConstantLen()) {
    Type element = builder.getTupleType({fir::SequenceType::get({character.getLen()}, unit)});
    map.setVarType(array ? fir::SequenceType::get(array.getShape(), element) : element);
    return;
  }

  map.setVarType(unit);
  auto declaration = declarationOf(map.getVarPtr());
  if (isBehindDescriptor(map))
    return;
  if (!isa<fir::SequenceType>(fir::unwrapRefType(map.getVarPtr().getType()))) {
    // A scalar's one bound counts characters, whatever it says.
    for (Value bound : map.getBounds())
      if (auto op = bound.getDefiningOp<omp::MapBoundsOp>())
        op.setStrideInBytes(false);
  } else if (declaration && !declaration.getExplicitTypeParams().empty()) {
    Value length = declaration.getExplicitTypeParams().front();
    SmallVector<Value> bounds{builder.make<omp::MapBoundsOp>(
        builder.getType<omp::MapBoundsType>(), Value(), Value(), length, Value(), false, Value())};
    llvm::append_range(bounds, map.getBounds());
    map.getBoundsMutable().assign(bounds);
  }
}

/// The maps that Flang adds for `private` and `firstprivate` have no name.
void nameVariable(omp::MapInfoOp map) {
  if (!map.getName().value_or("").empty())
    return;
  Value variable = map.getVarPtr();
  if (fir::StoreOp store = isTemporaryDescriptor(variable) ? storeInto(variable) : fir::StoreOp()) {
    auto box = store.getValue().getDefiningOp<fir::EmboxOp>();
    variable = box ? box.getMemref() : store.getValue();
  }
  if (Operation *declaration = variable.getDefiningOp())
    if (auto symbol = declaration->getAttrOfType<StringAttr>("uniq_name"))
      map.setName(fir::NameUniquer::deconstruct(symbol).second.name);
}

/// Flang may make a host-associated scalar firstprivate although a clause maps it, and then uses
/// the copy. OpenMP allows no variable to be both, so the clause is what was meant.
void preferExplicitMaps(omp::TargetOp target) {
  auto clauses = cast<omp::BlockArgOpenMPOpInterface>(*target);
  for (auto [variable, copy] : llvm::zip(target.getPrivateVars(), clauses.getPrivateBlockArgs()))
    for (auto [value, mapped] : llvm::zip(target.getMapVars(), clauses.getMapBlockArgs())) {
      auto map = value.getDefiningOp<omp::MapInfoOp>();
      if (map && declarationOf(variable) &&
          map.getVarPtr().getDefiningOp() == variable.getDefiningOp() &&
          !map.getName().value_or("").empty() && mapped.getType() == copy.getType() &&
          map.getMapCaptureType() == omp::VariableCaptureKind::ByRef &&
          !bitEnumContainsAll(map.getMapType(), omp::ClauseMapFlags::implicit))
        copy.replaceAllUsesWith(mapped);
    }
}

void prepare(omp::MapInfoOp map) {
  restoreDescriptor(map);
  nameVariable(map);
  sizeCharacters(map);
  if (isBehindDescriptor(map) && llvm::all_of(map.getBounds(), coversDimension))
    map.getBoundsMutable().clear();

  auto note = UnitAttr::get(map.getContext());
  Value variable = map.getVarPtr();
  bool temporary = isTemporaryDescriptor(variable);
  if (temporary)
    map->setAttr(markers::temporaryDescriptor, note);
  if (!temporary && fir::isAllocatableType(map.getVarType()))
    map->setAttr(markers::allocatableVariable, note);
  if (temporary ? mayStayUnwritten(variable)
                : declarationOf(variable) && declarationOf(variable).isOptional())
    map->setAttr(markers::optionalVariable, note);
}

} // namespace

void prepareFortranMaps(ModuleOp module) {
  // First, while only the maps of clauses have names.
  module.walk(preferExplicitMaps);
  module.walk([](omp::MapInfoOp map) {
    if (isa<fir::FIROpsDialect>(map.getVarPtr().getType().getDialect()))
      prepare(map);
  });
}

} // namespace ompjit::lowering
