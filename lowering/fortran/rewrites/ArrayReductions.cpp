#include "lowering/fortran/rewrites/Repairs.h"

#include "flang/Optimizer/Dialect/FIROps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

using namespace mlir;

namespace ompjit::fortran {
namespace {

/// Writes the recipe for a variable with a descriptor, from the one for its elements.
class RecipeWriter {
public:
  RecipeWriter(omp::DeclareReductionOp scalar, fir::BaseBoxType box)
      : builder(scalar.getLoc(), scalar), scalar(scalar), box(box),
        reference(fir::ReferenceType::get(box)), rank(fir::getBoxRank(box)) {}

  omp::DeclareReductionOp write() {
    auto recipe = omp::DeclareReductionOp::create(
        builder, (scalar.getSymName() + ".elementwise").str(), reference, TypeAttr());
    enter(recipe.getAllocRegion(), 0);
    yield(fir::AllocaOp::create(builder, box));
    writeInitialiser(enter(recipe.getInitializerRegion(), 2));
    writeCombiner(enter(recipe.getReductionRegion(), 2));
    Value copy = load(enter(recipe.getCleanupRegion(), 1)[0]);
    Value memory = fir::BoxAddrOp::create(builder, copy);
    fir::FreeMemOp::create(builder, convert(memory, fir::HeapType::get(dataType())));
    omp::YieldOp::create(builder, ValueRange());
    return recipe;
  }

private:
  Type dataType() const { return fir::unwrapRefType(box.getEleTy()); }
  Value load(Value address) { return fir::LoadOp::create(builder, address); }
  Value convert(Value value, Type type) { return fir::ConvertOp::create(builder, type, value); }
  Value index(int64_t number) { return arith::ConstantIndexOp::create(builder, number); }
  void yield(Value value) { omp::YieldOp::create(builder, ValueRange(value)); }

  ValueRange enter(Region &region, unsigned arguments) {
    entry = builder.createBlock(&region, {}, SmallVector<Type>(arguments, reference),
                                SmallVector<Location>(arguments, builder.getLoc()));
    return entry->getArguments();
  }

  fir::BoxDimsOp dimensionOf(Value array, unsigned dimension) {
    Type type = builder.getIndexType();
    return fir::BoxDimsOp::create(builder, type, type, type, array, index(dimension));
  }

  /// Sets each element of `out` to what `region` gives for the elements of `inputs`.
  void applyToElements(Region &region, Value out, ValueRange inputs) {
    OpBuilder::InsertionGuard guard(builder);
    SmallVector<Value> subscripts(rank);
    for (unsigned dimension = rank; dimension-- > 0;) {
      Value one = index(1), extent = dimensionOf(out, dimension).getExtent();
      auto loop = fir::DoLoopOp::create(builder, one, extent, one);
      subscripts[dimension] = loop.getInductionVar();
      builder.setInsertionPointToStart(loop.getBody());
    }
    Type address = fir::ReferenceType::get(scalar.getType());
    auto elementOf = [&](Value array) -> Value {
      if (rank == 0)
        return convert(fir::BoxAddrOp::create(builder, array), address);
      return fir::ArrayCoorOp::create(builder, address, array, Value(), Value(), subscripts,
                                      ValueRange());
    };
    IRMapping values;
    for (auto [argument, input] : llvm::zip(region.getArguments(), inputs))
      values.map(argument, load(elementOf(input)));
    for (Operation &op : region.front().without_terminator())
      if (Operation *copy = builder.clone(op, values);
          isa<fir::AllocaOp>(copy) && copy->getNumOperands() == 0)
        copy->moveBefore(entry, entry->begin());
    Value result = values.lookup(region.front().getTerminator()->getOperand(0));
    fir::StoreOp::create(builder, result, elementOf(out));
  }

  void writeInitialiser(ValueRange arguments) {
    Value original = load(arguments[0]), shape;
    auto array = dyn_cast<fir::SequenceType>(dataType());
    SmallVector<Value> bounds, unknownExtents;
    for (unsigned dimension = 0; dimension < rank; ++dimension) {
      fir::BoxDimsOp range = dimensionOf(original, dimension);
      bounds.append({range.getLowerBound(), range.getExtent()});
      if (array.getShape()[dimension] == fir::SequenceType::getUnknownExtent())
        unknownExtents.push_back(range.getExtent());
    }
    if (rank)
      shape = fir::ShapeShiftOp::create(
          builder, fir::ShapeShiftType::get(builder.getContext(), rank), bounds);
    Value memory = fir::AllocMemOp::create(builder, dataType(), ValueRange(), unknownExtents);
    if (fir::isa_ref_type(box.getEleTy()))
      memory = convert(memory, box.getEleTy());
    Value copy = fir::EmboxOp::create(builder, box, memory, shape);
    applyToElements(scalar.getInitializerRegion(), copy, original);
    fir::StoreOp::create(builder, copy, arguments[1]);
    yield(arguments[1]);
  }

  void writeCombiner(ValueRange arguments) {
    Value out = load(arguments[0]), in = load(arguments[1]);
    applyToElements(scalar.getReductionRegion(), out, {out, in});
    yield(arguments[0]);
  }

  ImplicitLocOpBuilder builder;
  omp::DeclareReductionOp scalar;
  fir::BaseBoxType box;
  Type reference;
  unsigned rank;
  Block *entry = nullptr;
};

/// Flang leaves out the conversion in an assignment such as `omp_priv = 0` for a real type.
void convertResult(Region &region, Type type) {
  for (auto yield : region.getOps<omp::YieldOp>()) {
    Value result = yield->getNumOperands() == 1 ? yield->getOperand(0) : Value();
    if (!result || result.getType() == type ||
        fir::isa_complex(type) != fir::isa_complex(result.getType()) || !fir::isa_trivial(type) ||
        !fir::isa_trivial(result.getType()))
      continue;
    OpBuilder builder(yield);
    yield->setOperand(0, fir::ConvertOp::create(builder, yield.getLoc(), type, result));
  }
}

} // namespace

void extendUserReductions(ModuleOp module) {
  for (auto recipe : module.getOps<omp::DeclareReductionOp>()) {
    convertResult(recipe.getInitializerRegion(), recipe.getType());
    convertResult(recipe.getReductionRegion(), recipe.getType());
  }
  SymbolTable table(module);
  SmallVector<omp::BlockArgOpenMPOpInterface> constructs;
  module.walk([&](omp::BlockArgOpenMPOpInterface construct) { constructs.push_back(construct); });
  for (omp::BlockArgOpenMPOpInterface construct : constructs) {
    auto listed = construct->getAttrOfType<ArrayAttr>("reduction_syms");
    if (!listed)
      continue;
    SmallVector<Attribute> names(listed.getValue());
    for (auto [name, variable] : llvm::zip(names, construct.getReductionVars())) {
      auto scalar =
          table.lookup<omp::DeclareReductionOp>(cast<SymbolRefAttr>(name).getLeafReference());
      auto box = dyn_cast<fir::BoxType>(fir::unwrapRefType(variable.getType()));
      if (!scalar || !box || scalar.getType() != fir::getFortranElementType(box) ||
          !scalar.getInitializerRegion().hasOneBlock() ||
          !scalar.getReductionRegion().hasOneBlock())
        continue;
      name = FlatSymbolRefAttr::get(table.insert(RecipeWriter(scalar, box).write()));
    }
    construct->setAttr("reduction_syms", ArrayAttr::get(module.getContext(), names));
  }
}

} // namespace ompjit::fortran
