#include "lowering/input/arrays/Records.h"

#include "lowering/input/arrays/Elements.h"

using namespace mlir;

namespace ompjit::lowering::arrays {
namespace {

/// A record of more components is copied as bytes, to keep the code short.
constexpr size_t maxComponents = 16;
/// A kernel turns shorter copies of bytes into loads and stores by itself.
constexpr int64_t longArray = 8;

bool hasLongArray(fir::RecordType record) {
  return llvm::any_of(llvm::make_second_range(record.getTypeList()), [](Type type) {
    auto array = dyn_cast<fir::SequenceType>(type);
    return array && ShapedType::getNumElements(array.getShape()) > longArray;
  });
}

/// Two records of one type are the same or apart, so the order does not matter.
void copyValue(ArrayBuilder &builder, Value from, Value to) {
  Location location = builder.location;
  Type type = hlfir::getFortranElementType(to.getType());
  auto record = dyn_cast<fir::RecordType>(type);
  if (!record) {
    builder.make<hlfir::AssignOp>(builder.resolve(from), to);
    return;
  }
  if (record.getNumFields() > maxComponents) {
    Value source = hlfir::genVariableRawAddress(location, builder, hlfir::Entity(from));
    builder.make<fir::CopyOp>(source,
                              hlfir::genVariableRawAddress(location, builder, hlfir::Entity(to)));
    return;
  }
  for (const auto &[name, componentType] : record.getTypeList()) {
    OpBuilder::InsertionGuard guard(builder);
    SmallVector<Value> extents, indices;
    if (auto array = dyn_cast<fir::SequenceType>(componentType))
      for (int64_t extent : array.getShape())
        extents.push_back(builder.index(extent));
    Value shape = extents.empty() ? Value() : builder.make<fir::ShapeOp>(extents);
    auto componentOf = [&](Value whole) -> Value {
      return builder.make<hlfir::DesignateOp>(builder.getRefType(componentType), whole, name, shape,
                                              hlfir::DesignateOp::Subscripts(), ValueRange(),
                                              std::nullopt, shape);
    };
    Value source = componentOf(from), target = componentOf(to);
    if (shape)
      indices = builder.enterLoops(extents).oneBasedIndices;
    source = builder.addressOf(source, indices);
    copyValue(builder, source, builder.addressOf(target, indices));
  }
}

} // namespace

void splitRecordAssignments(ModuleOp module) {
  SymbolTable symbols(module);
  module.walk([&](hlfir::AssignOp assign) {
    hlfir::Entity from(assign.getRhs()), to(assign.getLhs());
    auto record = dyn_cast<fir::RecordType>(to.getFortranElementType());
    if (!record || from.getFortranElementType() != record || assign.isAllocatableAssignment() ||
        !from.isVariable() || to.isArray() ||
        (isRecordOfNumbers(record) && !hasLongArray(record)) || !hasPlainElements(from, symbols) ||
        !hasPlainElements(to, symbols))
      return;
    ArrayBuilder builder(assign);
    Value source = builder.resolve(from);
    copyValue(builder, source, builder.resolve(to));
    assign.erase();
  });
}

} // namespace ompjit::lowering::arrays
