// Turns the map of a memref, which upstream cannot convert, into a map through its descriptor.
//
//   %m = omp.map.info var_ptr(%a : memref)          store %a's descriptor -> %slot
//   omp.target map_entries(%m -> %d) {        =>    %m = omp.map.info var_ptr(%slot) {note}
//     use(%d)                                       omp.target map_entries(%m -> %p) {
//   }                                                 use(load %p, as a memref)

#include "lowering/input/Conversions.h"
#include "lowering/ir/Markers.h"
#include "lowering/offload/Notes.h"
#include "lowering/support/Unsupported.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// A scalar that is captured by copy needs no descriptor: it travels as any other scalar does.
bool isScalarCopy(omp::MapInfoOp map, MemRefType type) {
  return map.getMapCaptureType() == omp::VariableCaptureKind::ByCopy && type.getRank() == 0 &&
         type.getLayout().isIdentity();
}

void rebuildMemref(omp::MapInfoOp map, BlockArgument argument, const LLVMTypeConverter &types) {
  auto type = cast<MemRefType>(argument.getType());
  Builder builder(map.getLoc(), argument.getOwner());
  auto uses = llvm::to_vector(llvm::make_pointer_range(argument.getUses()));
  argument.setType(builder.pointerType());
  Value descriptor =
      isScalarCopy(map, type)
          ? Value(MemRefDescriptor::fromStaticShape(builder, map.getLoc(), types, type, argument))
          : builder.load(types.convertType(type), argument);
  Value memref = castTo(builder, descriptor, type);
  for (OpOperand *use : uses)
    use->set(memref);
}

LogicalResult prepare(omp::MapInfoOp map, const LLVMTypeConverter &types) {
  auto type = dyn_cast<MemRefType>(map.getVarPtr().getType());
  Type descriptorType = type ? types.convertType(type) : Type();
  if (!descriptorType || map.getType() != type || type.getMemorySpace())
    return emitUnsupported(map.getLoc(), "a map of ")
           << map.getVarPtr().getType() << " is not supported";
  if (map.getVarPtrPtr() || !map.getMembers().empty() || map.getMapperId())
    return emitUnsupported(map.getLoc(),
                           "members, mappers and 'var_ptr_ptr' are not supported on a memref");
  if (auto count = std::ssize(map.getBounds()); count > 1 && count != type.getRank())
    return map.emitError("a map of ")
           << type << " needs a bound for each dimension, one for all elements, or none";

  for (Operation *user : llvm::SetVector<Operation *>(map->user_begin(), map->user_end())) {
    SmallVector<std::pair<Value, BlockArgument>> pairs;
    if (auto construct = dyn_cast<omp::BlockArgOpenMPOpInterface>(user))
      construct.getBlockArgsPairs(pairs);
    for (auto [variable, argument] : pairs)
      if (variable == map.getResult() && argument && argument.getType() == type)
        rebuildMemref(map, argument, types);
  }

  Builder builder(map);
  Value descriptor = castTo(builder, map.getVarPtr(), descriptorType);
  Type element = types.convertType(type.getElementType());
  Value address;
  if (isScalarCopy(map, type)) {
    address = MemRefDescriptor(descriptor).alignedPtr(builder, map.getLoc());
    map.setVarType(element);
  } else {
    address = builder.allocate(descriptorType);
    builder.store(descriptor, address);
    map.setVarType(descriptorType);
    map->setAttr(markers::memref, TypeAttr::get(element));
    map->setAttr(markers::temporaryDescriptor, builder.getUnitAttr());
  }
  map.getVarPtrMutable().assign(address);
  map.getResult().setType(cast<omp::PointerLikeType>(builder.pointerType()));
  return success();
}

} // namespace

LogicalResult prepareMemrefMaps(ModuleOp module) {
  SmallVector<omp::MapInfoOp> maps;
  module.walk([&](omp::MapInfoOp map) {
    if (isa<BaseMemRefType>(map.getVarPtr().getType()))
      maps.push_back(map);
  });
  if (maps.empty())
    return success();
  LLVMTypeConverter types(module.getContext());
  return success(llvm::all_of(maps, [&](auto map) { return succeeded(prepare(map, types)); }));
}

} // namespace ompjit::lowering
