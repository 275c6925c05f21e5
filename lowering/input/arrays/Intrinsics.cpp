#include "lowering/input/arrays/Intrinsics.h"

#include "lowering/input/arrays/Elements.h"
#include "lowering/input/arrays/Values.h"

using namespace mlir;

namespace ompjit::lowering::arrays {
namespace {

using Predicate = arith::CmpIPredicate;

/// LLVM unrolls a loop over so many elements.
constexpr int64_t maxUnrolled = 16;

/// So few elements are compared one by one.
constexpr int64_t maxShortExtremum = 8;

/// The dimension that a shift is along, counted from 0, if all its lines are shifted alike.
template <typename Shift>
std::optional<int64_t> dimensionOf(Shift shift) {
  hlfir::Entity array(shift.getArray());
  std::optional<int64_t> dim = shift.getDim() ? constantOf(shift.getDim()) : 1;
  if (!dim || *dim < 1 || *dim > array.getRank() || hlfir::Entity(shift.getShift()).isArray() ||
      !fir::isa_trivial(array.getFortranElementType()) || array.isPolymorphic())
    return std::nullopt;
  return *dim - 1;
}

/// Flang assigns the shift of a variable in two pieces, which beats wrapping each index.
bool isTwoCopies(hlfir::CShiftOp shift) {
  int64_t extent = cast<hlfir::ExprType>(shift.getType()).getShape().front();
  return (extent < 0 || extent > maxUnrolled) && hlfir::Entity(shift.getArray()).isVariable() &&
         llvm::any_of(shift->getUsers(), llvm::IsaPred<hlfir::AssignOp>);
}

void expand(hlfir::CShiftOp shift) {
  std::optional<int64_t> along = dimensionOf(shift);
  if (!along || (*along == 0 && isTwoCopies(shift)))
    return;
  ArrayBuilder builder(shift);
  Value array = builder.resolve(shift.getArray());
  SmallVector<Value> extents = builder.extentsOf(array);
  Value zero = builder.index(0), one = builder.index(1), extent = extents[*along];
  Value by = builder.asIndex(builder.resolve(shift.getShift()));
  // Within one turn either way, so that an index wraps once at most.
  std::optional<int64_t> constant = constantOf(by);
  if (!constant || std::abs(*constant) > 1)
    by = builder.make<arith::RemSIOp>(by, builder.make<arith::MaxSIOp>(extent, one));

  builder.replaceByElements(shift, extents, [&](SmallVector<Value> indices) {
    Value moved = builder.make<arith::AddIOp>(indices[*along], by), turn = zero;
    if (!constant || *constant > 0)
      turn = builder.make<arith::SelectOp>(builder.compare(Predicate::sgt, moved, extent),
                                           builder.make<arith::SubIOp>(zero, extent), turn);
    if (!constant || *constant < 0)
      turn =
          builder.make<arith::SelectOp>(builder.compare(Predicate::slt, moved, one), extent, turn);
    indices[*along] = builder.make<arith::AddIOp>(moved, turn);
    return builder.readElement(array, indices);
  });
}

void expand(hlfir::EOShiftOp shift) {
  std::optional<int64_t> along = dimensionOf(shift);
  // A boundary that may be absent comes in a descriptor.
  Value given = shift.getBoundary();
  if (!along || (given &&
                 (hlfir::Entity(given).isArray() || hlfir::Entity(given).mayBeOptional() ||
                  hlfir::Entity(given).isBoxAddressOrValue()) &&
                 !fir::isa_trivial(given.getType())))
    return;
  ArrayBuilder builder(shift);
  Location location = builder.location;
  Value array = builder.resolve(shift.getArray());
  Type type = hlfir::getFortranElementType(array.getType());
  SmallVector<Value> extents = builder.extentsOf(array);
  Value by = builder.asIndex(builder.resolve(shift.getShift()));
  Value boundary = given ? builder.createConvert(location, type, builder.resolve(given))
                         : fir::factory::createZeroValue(builder, location, type);

  builder.replaceByElements(shift, extents, [&](SmallVector<Value> indices) {
    Value &index = indices[*along];
    index = builder.make<arith::AddIOp>(index, by);
    Value isInside = builder.compare(
        Predicate::ult, builder.make<arith::SubIOp>(index, builder.index(1)), extents[*along]);
    return builder.genIfOp(location, type, isInside, /*withElseRegion=*/true)
        .genThen([&] { builder.make<fir::ResultOp>(builder.readElement(array, indices)); })
        .genElse([&] { builder.make<fir::ResultOp>(boundary); })
        .getResults()[0];
  });
}

Value multiplyAndAdd(ArrayBuilder &builder, Value a, Value b, Value sum) {
  if (isa<ComplexType>(sum.getType()))
    return builder.make<fir::AddcOp>(sum, builder.make<fir::MulcOp>(a, b));
  if (isa<FloatType>(sum.getType()))
    return builder.make<arith::AddFOp>(sum, builder.make<arith::MulFOp>(a, b));
  return builder.make<arith::AddIOp>(sum, builder.make<arith::MulIOp>(a, b));
}

/// An operand each of whose elements is read several times. A costly one is stored first, for as
/// long as `result` lives.
Value keep(ArrayBuilder &builder, Value operand, Value result) {
  if (hlfir::Entity(operand).isVariable() || isCheapToRepeat(operand))
    return operand;
  hlfir::AssociateOp stored = hlfir::genAssociateExpr(
      builder.location, builder, hlfir::Entity(operand), operand.getType(), ".tmp");
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointAfter(
      *llvm::find_if(result.getUsers(), llvm::IsaPred<hlfir::DestroyOp>));
  builder.make<hlfir::EndAssociateOp>(stored);
  return stored.getBase();
}

void expand(hlfir::MatmulOp product) {
  Type type = hlfir::getFortranElementType(product.getType());
  if (!(type.isSignlessIntOrFloat() || isa<ComplexType>(type)) ||
      llvm::count_if(product->getUsers(), llvm::IsaPred<hlfir::DestroyOp>) != 1)
    return;
  auto shapeOf = [](Value array) {
    return cast<fir::SequenceType>(hlfir::getFortranElementOrSequenceType(array.getType()))
        .getShape();
  };
  ArrayRef<int64_t> left = shapeOf(product.getLhs()), right = shapeOf(product.getRhs());
  int64_t known = std::max(left.back(), right.front());
  // Longer sums are better made a column at a time, unless a vector is on the left.
  if (left.size() == 2 && (known <= 0 || known > maxUnrolled))
    return;

  ArrayBuilder builder(product);
  Location location = builder.location;
  Value a = keep(builder, builder.resolve(product.getLhs()), product);
  Value b = keep(builder, builder.resolve(product.getRhs()), product);
  SmallVector<Value> extents = builder.extentsOf(a);
  Value terms = extents.pop_back_val();
  terms = known > 0 ? builder.index(known) : terms;
  llvm::append_range(extents, llvm::drop_begin(builder.extentsOf(b)));

  builder.replaceByElements(product, extents, [&](SmallVector<Value> indices) {
    auto addTerm = [&](Location, fir::FirOpBuilder &, ValueRange k, ValueRange sum) {
      SmallVector<Value> row(indices.begin(), indices.begin() + (left.size() - 1)), column(k);
      llvm::append_range(column, llvm::drop_begin(indices, row.size()));
      row.push_back(k[0]);
      Value x = builder.convertWithSemantics(location, type, builder.readElement(a, row));
      Value y = builder.convertWithSemantics(location, type, builder.readElement(b, column));
      return SmallVector<Value>{multiplyAndAdd(builder, x, y, sum[0])};
    };
    Value zero = fir::factory::createZeroValue(builder, location, type);
    return hlfir::genLoopNestWithReductions(location, builder, terms, zero, addTerm)[0];
  });
}

template <typename Op>
void expandExtremum(Op extremum) {
  constexpr bool isGreatest = std::is_same_v<Op, hlfir::MaxvalOp>;
  Type type = extremum.getType();
  if (!(type.isF32() || type.isF64()) || extremum.getMask() || isSharedWork(extremum))
    return;
  ArrayBuilder builder(extremum);
  Location location = builder.location;
  Value array = builder.resolve(extremum.getArray());
  SmallVector<Value> extents = builder.extentsOf(array);
  if (countUpTo(maxShortExtremum, extents))
    return;

  Value worst = builder.createRealConstant(
      location, type, APFloat::getInf(cast<FloatType>(type).getFloatSemantics(), isGreatest));
  auto compare = [&](arith::CmpFPredicate predicate, Value a, Value b) -> Value {
    return builder.make<arith::CmpFOp>(predicate, a, b);
  };
  Type bits = builder.getIntegerType(type.getIntOrFloatBitWidth());
  Value signBit = builder.make<arith::ConstantOp>(
      builder.getIntegerAttr(bits, APInt::getSignMask(type.getIntOrFloatBitWidth())));
  auto keepBetter = [&](Location, fir::FirOpBuilder &, ValueRange indices, ValueRange best) {
    Value element = builder.readElement(array, indices);
    Value counts =
        compare(isGreatest ? arith::CmpFPredicate::OGT : arith::CmpFPredicate::OLT, element, worst);
    auto better = builder.make<std::conditional_t<isGreatest, arith::MaxNumFOp, arith::MinNumFOp>>(
        best[0], builder.make<arith::SelectOp>(counts, element, worst));
    better.setFastmath(arith::FastMathFlags::nnan | arith::FastMathFlags::nsz);
    Value isMinusZero =
        builder.compare(Predicate::eq, builder.make<arith::BitcastOp>(bits, element), signBit);
    return SmallVector<Value>{better, builder.make<arith::OrIOp>(best[1], isMinusZero)};
  };
  Value no = builder.createBool(location, false),
        zero = builder.createRealZeroConstant(location, type);
  SmallVector<Value> found =
      hlfir::genLoopNestWithReductions(location, builder, extents, {worst, no}, keepBetter);
  Value isZero = compare(arith::CmpFPredicate::OEQ, found[0], zero), sawMinusZero = found[1];
  Value best = builder.make<arith::SelectOp>(isZero, zero, found[0]);
  Value isInDoubt = builder.make<arith::OrIOp>(builder.make<arith::AndIOp>(isZero, sawMinusZero),
                                               compare(arith::CmpFPredicate::OEQ, best, worst));
  Value result =
      builder.genIfOp(location, type, isInDoubt, /*withElseRegion=*/true)
          .genThen([&] { builder.make<fir::ResultOp>(builder.clone(*extremum)->getResults()); })
          .genElse([&] { builder.make<fir::ResultOp>(best); })
          .getResults()[0];
  extremum.getResult().replaceAllUsesWith(result);
  extremum.erase();
}

/// Whether any element of an array of reals can be computed at little cost, and without a fault:
/// it takes only sums and products of sections.
bool isHarmless(Value array) {
  hlfir::ElementalOp elemental = array.getDefiningOp<hlfir::ElementalOp>();
  if (!elemental)
    return hlfir::Entity(array).isVariable();
  return llvm::all_of(*elemental.getBody(), [](Operation &op) {
    if (auto apply = dyn_cast<hlfir::ApplyOp>(op))
      return isa<FloatType>(apply.getType()) && isHarmless(apply.getExpr());
    if (auto load = dyn_cast<fir::LoadOp>(op))
      return isa<FloatType>(load.getType());
    return isa<hlfir::DesignateOp, hlfir::NoReassocOp, hlfir::YieldElementOp, fir::BoxDimsOp,
               arith::ConstantOp, arith::AddIOp, arith::SubIOp, arith::AddFOp, arith::SubFOp,
               arith::MulFOp, arith::NegFOp>(op);
  });
}

///   sum(a, mask=m)    =>    sum(merge(a, 0, m))
///
/// Its loop then has no branch. A sum starts from +0, so adding zeros never changes it.
void removeMask(hlfir::SumOp sum) {
  // A mask that is a variable may be an absent argument.
  Type type = hlfir::getFortranElementType(sum.getType());
  if (!sum.getMask() || !sum.getMask().getDefiningOp<hlfir::ElementalOp>() ||
      !isa<FloatType>(type) || !isHarmless(sum.getArray()) || isSharedWork(sum))
    return;
  ArrayBuilder builder(sum);
  Location location = builder.location;
  Value array = builder.resolve(sum.getArray());
  auto choose = [&](Location, fir::FirOpBuilder &, ValueRange indices) {
    Value counts = builder.createConvert(location, builder.getI1Type(),
                                         builder.readElement(sum.getMask(), indices));
    Value element = builder.readElement(array, indices);
    return hlfir::Entity(
        builder
            .make<arith::SelectOp>(counts, element, builder.createRealZeroConstant(location, type))
            .getResult());
  };
  Value terms = hlfir::genElementalOp(location, builder, type,
                                      builder.genShape(location, builder.extentsOf(array)),
                                      /*typeParams=*/{}, choose, /*isUnordered=*/true);
  sum.getArrayMutable().assign(terms);
  sum.getMaskMutable().clear();
  builder.setInsertionPointAfter(sum);
  builder.make<hlfir::DestroyOp>(terms);
}

} // namespace

void expandIntrinsics(ModuleOp module) {
  module.walk([](Operation *op) {
    if (auto shift = dyn_cast<hlfir::CShiftOp>(op))
      expand(shift);
    else if (auto endOff = dyn_cast<hlfir::EOShiftOp>(op))
      expand(endOff);
    else if (auto product = dyn_cast<hlfir::MatmulOp>(op))
      expand(product);
    else if (auto sum = dyn_cast<hlfir::SumOp>(op))
      removeMask(sum);
    else if (auto greatest = dyn_cast<hlfir::MaxvalOp>(op))
      expandExtremum(greatest);
    else if (auto least = dyn_cast<hlfir::MinvalOp>(op))
      expandExtremum(least);
  });
}

} // namespace ompjit::lowering::arrays
