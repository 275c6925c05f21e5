// OpenMP maps a record's allocatable components with it. For an implicit map Flang adds only those
// that the region names directly, and then marks the whole record as partly mapped.

#include "lowering/offload/Notes.h"
#include "lowering/support/Builder.h"

#include "flang/Optimizer/Dialect/FIROps.h"
#include "flang/Optimizer/HLFIR/HLFIROps.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;
using omp::ClauseMapFlags;
using omp::MapInfoOp;

namespace ompjit::lowering {
namespace {

constexpr StringLiteral addedMember = ".implicit_map";

/// The type of the elements, if they are records with allocatable components.
fir::RecordType deepRecord(Type type) {
  auto record = dyn_cast<fir::RecordType>(fir::unwrapSequenceType(type));
  return record && fir::isRecordWithAllocatableMember(record) ? record : nullptr;
}

class MapperWriter {
public:
  explicit MapperWriter(ModuleOp module) : module(module) {
    for (auto mapper : module.getOps<omp::DeclareMapperOp>())
      if (mapper.getSymName().contains(defaultMapperSuffix))
        mappers.try_emplace(mapper.getType(), mapper.getSymNameAttr());
  }

  void attachTo(MapInfoOp map) {
    if (fir::RecordType record = deepRecord(map.getVarType()); record && !map.getMapperId())
      map.setMapperIdAttr(FlatSymbolRefAttr::get(mapperFor(record, map.getLoc())));
  }

private:
  MapInfoOp makeMap(Builder &builder, Value address, Type type, Value pointer = {}) {
    return builder.make<MapInfoOp>(address.getType(), address, type,
                                   ClauseMapFlags::to | ClauseMapFlags::from |
                                       ClauseMapFlags::implicit,
                                   omp::VariableCaptureKind::ByRef, pointer, ValueRange(), nullptr,
                                   ValueRange(), nullptr, builder.getStringAttr(""), false);
  }

  StringAttr mapperFor(fir::RecordType record, Location location) {
    if (StringAttr known = mappers.lookup(record))
      return known;
    Builder builder(location, module.getBody());
    auto name = builder.getStringAttr(record.getName() + ".ompjit" + defaultMapperSuffix);
    mappers[record] = name;
    auto mapper = builder.make<omp::DeclareMapperOp>(name, record);
    Value element =
        builder.createBlock(&mapper.getRegion(), {}, fir::ReferenceType::get(record), location)
            ->getArgument(0);

    SmallVector<Value> members;
    SmallVector<Attribute> positions;
    for (auto [index, field] : llvm::enumerate(record.getTypeList())) {
      auto position = static_cast<int32_t>(index);
      Type type = field.second;
      bool isAllocatable = fir::isAllocatableType(type);
      if (!isAllocatable && !deepRecord(type))
        continue;
      Value address = builder.make<fir::CoordinateOp>(
          fir::ReferenceType::get(type), element,
          ArrayRef<fir::IntOrValue>{builder.getI32IntegerAttr(position)});
      MapInfoOp map = makeMap(builder, address, type);
      members.push_back(map);
      positions.push_back(builder.getI64ArrayAttr({position}));
      if (isAllocatable) {
        map = makeMap(builder, address, fir::getFortranElementType(type),
                      builder.make<fir::BoxOffsetOp>(address, fir::BoxFieldAttr::base_addr));
        members.push_back(map);
        positions.push_back(builder.getI64ArrayAttr({position, 0}));
      }
      attachTo(map);
    }
    MapInfoOp whole = makeMap(builder, element, record);
    whole.getMembersMutable().assign(members);
    whole.setMembersIndexAttr(builder.getArrayAttr(positions));
    builder.make<omp::DeclareMapperInfoOp>(ValueRange{whole});
    return name;
  }

  ModuleOp module;
  DenseMap<Type, StringAttr> mappers;
};

/// Whether the region does nothing with a record but name its components.
bool onlyNamesComponents(Value variable) {
  return llvm::all_of(variable.getUsers(), [](Operation *user) {
    if (isa<hlfir::DeclareOp, fir::DeclareOp>(user))
      return llvm::all_of(user->getResults(), onlyNamesComponents);
    if (auto part = dyn_cast<hlfir::DesignateOp>(user))
      return part.getComponent() &&
             (!deepRecord(fir::unwrapRefType(part.getType())) || onlyNamesComponents(part));
    return isa<fir::CoordinateOp>(user);
  });
}

/// Whether `map` is of the elements of a whole array with a descriptor, which no clause names.
bool isImplicitArray(MapInfoOp map) {
  auto box = dyn_cast<fir::BaseBoxType>(fir::unwrapRefType(map.getVarPtr().getType()));
  return box && fir::getBoxRank(box) > 0 &&
         bitEnumContainsAll(map.getMapType(), ClauseMapFlags::implicit) &&
         !map.getVarPtr().getDefiningOp<fir::CoordinateOp>();
}

void complete(MapInfoOp map, Value variable, MapperWriter &mappers) {
  bool hasNamedMember = false;
  for (Value value : map.getMembers()) {
    auto member = value.getDefiningOp<MapInfoOp>();
    if (!member || member.getVarPtrPtr())
      continue;
    StringRef name = member.getName().value_or("");
    if (!name.consume_back(addedMember)) {
      hasNamedMember = true;
      continue;
    }
    std::string designator = name.str();
    llvm::replace(designator, '.', '%');
    member.setName(designator);
    for (Value other : map.getMembers())
      if (auto data = other.getDefiningOp<MapInfoOp>();
          data && data != member && data.getVarPtr() == member.getVarPtr())
        mappers.attachTo(data);
  }
  if (hasNamedMember)
    return;
  map.setPartialMap(false);
  // Flang gives no name to the map from which a privatiser copies.
  if (!map.getName() || (bitEnumContainsAll(map.getMapType(), ClauseMapFlags::implicit) &&
                         !onlyNamesComponents(variable)))
    mappers.attachTo(map);
}

} // namespace

void completeDeepCopies(ModuleOp module) {
  SmallVector<std::pair<MapInfoOp, Value>> records;
  module.walk([&](omp::TargetOp target) {
    auto arguments = cast<omp::BlockArgOpenMPOpInterface>(*target).getMapBlockArgs();
    for (auto [value, argument] : llvm::zip(target.getMapVars(), arguments))
      if (auto map = value.getDefiningOp<MapInfoOp>();
          map && deepRecord(map.getVarType()) && (!map.getVarPtrPtr() || isImplicitArray(map)))
        records.emplace_back(map, argument);
  });
  if (records.empty())
    return;
  MapperWriter mappers(module);
  for (auto [map, variable] : records)
    if (map.getVarPtrPtr())
      mappers.attachTo(map);
    else
      complete(map, variable, mappers);
}

} // namespace ompjit::lowering
