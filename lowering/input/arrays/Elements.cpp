#include "lowering/input/arrays/Elements.h"

#include "lowering/input/arrays/Values.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;

namespace ompjit::lowering::arrays {
namespace {

template <typename... Ops>
bool isUsedOnlyBy(Value value) {
  return llvm::all_of(value.getUsers(), llvm::IsaPred<Ops...>);
}

/// Only a subroutine of two arguments can be a defined assignment.
bool mayDefineAssignment(fir::TypeInfoOp type, const SymbolTable &symbols) {
  return llvm::any_of(type.getDispatchTable().getOps<fir::DTEntryOp>(), [&](fir::DTEntryOp entry) {
    auto procedure = symbols.lookup<func::FuncOp>(entry.getProc().getRootReference());
    return !procedure || (procedure.getNumArguments() == 2 && procedure.getNumResults() == 0);
  });
}

bool isPlain(Type type, const SymbolTable &symbols, bool isComponent) {
  auto record = dyn_cast<fir::RecordType>(type);
  if (!record)
    return fir::isa_trivial(type);
  auto about = symbols.lookup<fir::TypeInfoOp>(record.getName());
  return about && about.getNoFinal() && record.getNumLenParams() == 0 &&
         !(isComponent && mayDefineAssignment(about, symbols)) &&
         llvm::all_of(record.getTypeList(), [&](const auto &component) {
           return isPlain(fir::unwrapSequenceType(component.second), symbols, /*isComponent=*/true);
         });
}

} // namespace

ArrayBuilder::ArrayBuilder(Operation *statement)
    : FirOpBuilder(statement, fir::getKindMapping(statement)), location(statement->getLoc()) {}

Value ArrayBuilder::index(int64_t value) {
  return createIntegerConstant(location, getIndexType(), value);
}

Value ArrayBuilder::asIndex(Value value) { return createConvert(location, getIndexType(), value); }

Value ArrayBuilder::compare(arith::CmpIPredicate predicate, Value a, Value b) {
  return make<arith::CmpIOp>(predicate, a, b);
}

SmallVector<Value> ArrayBuilder::extentsOf(Value array) {
  auto inMemory = array.getDefiningOp<hlfir::EvaluateInMemoryOp>();
  Value shape =
      inMemory ? inMemory.getShape() : hlfir::genShape(location, *this, hlfir::Entity(array));
  return hlfir::getIndexExtents(location, *this, shape);
}

Value ArrayBuilder::resolve(Value entity) {
  return hlfir::loadTrivialScalar(
      location, *this, hlfir::derefPointersAndAllocatables(location, *this, hlfir::Entity(entity)));
}

Value ArrayBuilder::addressOf(Value array, ValueRange indices) {
  return hlfir::getElementAt(location, *this, hlfir::Entity(array), indices);
}

Value ArrayBuilder::readElement(Value array, ValueRange indices) {
  return hlfir::loadElementAt(location, *this, hlfir::Entity(array), indices);
}

Value ArrayBuilder::elementOf(Value array, ValueRange indices) {
  hlfir::ElementalOp elemental = asElemental(array);
  if (!elemental)
    return readElement(array, indices);
  hlfir::YieldElementOp yield = hlfir::inlineElementalOp(location, *this, elemental, indices);
  Value element = yield.getElementValue();
  yield.erase();
  Type type = hlfir::getFortranElementType(array.getType());
  return fir::isa_trivial(type) ? createConvert(location, type, element) : element;
}

void ArrayBuilder::replaceByElements(Operation *op, ValueRange extents,
                                     function_ref<Value(SmallVector<Value>)> compute) {
  Type type = op->getResult(0).getType();
  op->replaceAllUsesWith(hlfir::genElementalOp(
      location, *this, hlfir::getFortranElementType(type), make<fir::ShapeOp>(extents), {},
      [&](Location, FirOpBuilder &, ValueRange indices) { return hlfir::Entity(compute(indices)); },
      /*isUnordered=*/true, {}, type));
  op->erase();
}

hlfir::LoopNest ArrayBuilder::enterLoops(ValueRange extents) {
  hlfir::LoopNest loops = hlfir::genLoopNest(location, *this, extents);
  setInsertionPoint(loops.body->getTerminator());
  return loops;
}

void ArrayBuilder::copy(Value from, Value to, ValueRange extents) {
  InsertionGuard guard(*this);
  SmallVector<Value> indices = enterLoops(extents).oneBasedIndices;
  Value element = elementOf(from, indices);
  make<hlfir::AssignOp>(element, addressOf(to, indices));
}

Value ArrayBuilder::allocate(Type element, ValueRange extents) {
  SmallVector<int64_t> shape(extents.size(), fir::SequenceType::getUnknownExtent());
  return createHeapTemporary(location, fir::SequenceType::get(shape, element), ".tmp", extents);
}

Value ArrayBuilder::declare(Value memory, ValueRange extents) {
  return make<hlfir::DeclareOp>(memory, ".tmp", make<fir::ShapeOp>(extents)).getBase();
}

void ArrayBuilder::withCopy(Value from, Type element, ValueRange extents,
                            function_ref<void(Value)> use) {
  Value memory = allocate(element, extents);
  Value temporary = declare(memory, extents);
  copy(from, temporary, extents);
  use(temporary);
  make<fir::FreeMemOp>(memory);
}

std::optional<int64_t> countUpTo(int64_t most, ValueRange extents) {
  int64_t count = 1;
  for (Value extent : extents) {
    std::optional<int64_t> constant = constantOf(extent);
    if (!constant || *constant <= 0 || *constant > most / count)
      return std::nullopt;
    count *= *constant;
  }
  return count;
}

bool isRecordOfNumbers(Type type) {
  auto record = dyn_cast<fir::RecordType>(type);
  return record && llvm::all_of(record.getTypeList(), [](const auto &component) {
           return fir::isa_trivial(fir::unwrapSequenceType(component.second));
         });
}

bool hasPlainElements(Value value, const SymbolTable &symbols) {
  if (!hlfir::isFortranEntity(value))
    return false;
  hlfir::Entity entity(value);
  Type element = entity.getFortranElementType();
  if (entity.isPolymorphic() || entity.isAssumedRank() || fir::isa_volatile_type(value.getType()))
    return false;
  return isPlain(element, symbols, /*isComponent=*/false);
}

bool isSharedWork(Operation *op) {
  return op->getParentOfType<omp::WorkshareOp>() || op->getParentOfType<omp::WorkdistributeOp>();
}

hlfir::ElementalOp asElemental(Value array) {
  auto elemental = array.getDefiningOp<hlfir::ElementalOp>();
  if (!elemental || elemental.isOrdered() || hlfir::elementalOpMustProduceTemp(elemental))
    return nullptr;
  auto type = cast<hlfir::ExprType>(array.getType());
  Type yielded = elemental.getElementEntity().getType();
  bool fits = fir::isa_trivial(type.getEleTy()) ? fir::isa_trivial(yielded)
                                                : yielded == type.getElementExprType();
  return fits ? elemental : nullptr;
}

bool isCheapToRepeat(Value array) {
  Operation *source = array.getDefiningOp();
  if (!source || hlfir::Entity(array).isVariable() ||
      isa<hlfir::AsExprOp, hlfir::EvaluateInMemoryOp>(source))
    return true;
  if (auto transpose = dyn_cast<hlfir::TransposeOp>(source))
    return isCheapToRepeat(transpose.getArray());
  hlfir::ElementalOp elemental = asElemental(array);
  return elemental && llvm::all_of(*elemental.getBody(), [](Operation &op) {
           if (auto apply = dyn_cast<hlfir::ApplyOp>(op))
             return isCheapToRepeat(apply.getExpr());
           return isa<hlfir::DesignateOp, hlfir::YieldElementOp, fir::LoadOp, fir::ConvertOp,
                      fir::BoxDimsOp, fir::ExtractValueOp, fir::InsertValueOp, arith::ConstantOp,
                      arith::AddIOp, arith::SubIOp, arith::NegFOp>(op);
         });
}

void eraseIfUnused(Value array) {
  hlfir::ElementalOp elemental = asElemental(array);
  if (!elemental || !isUsedOnlyBy<hlfir::DestroyOp, hlfir::ShapeOfOp>(array))
    return;
  for (Operation *user : llvm::make_early_inc_range(array.getUsers())) {
    if (isa<hlfir::ShapeOfOp>(user))
      user->getResult(0).replaceAllUsesWith(elemental.getShape());
    user->erase();
  }
  elemental.erase();
}

void inlineElementals(ModuleOp module) {
  // In this order, each body is complete before it is copied.
  SmallVector<Value> arrays;
  module.walk([&](hlfir::ElementalOp elemental) { arrays.push_back(elemental); });
  for (Value array : arrays) {
    if (!asElemental(array) ||
        !isUsedOnlyBy<hlfir::ApplyOp, hlfir::DestroyOp, hlfir::ShapeOfOp>(array))
      continue;
    for (Operation *user : llvm::make_early_inc_range(array.getUsers()))
      if (auto apply = dyn_cast<hlfir::ApplyOp>(user)) {
        ArrayBuilder builder(apply);
        apply.replaceAllUsesWith(builder.createConvert(
            builder.location, apply.getType(), builder.elementOf(array, apply.getIndices())));
        apply.erase();
      }
    eraseIfUnused(array);
  }
}

} // namespace ompjit::lowering::arrays
