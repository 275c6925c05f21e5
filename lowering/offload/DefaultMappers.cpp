#include "lowering/offload/DefaultMappers.h"

#include "abi/Site.h"
#include "lowering/support/Builder.h"

#include "flang/Optimizer/Dialect/FIROps.h"
#include "flang/Optimizer/Support/InternalNames.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using omp::ClauseMapFlags;
using omp::MapInfoOp;

namespace ompjit::lowering {
namespace {

/// Flang calls a default mapper "_QQ", its scope, its type's name, and this.
constexpr StringLiteral suffix = "_omp_default_mapper";

fir::RecordType recordOf(Type type) {
  return dyn_cast<fir::RecordType>(fir::unwrapSequenceType(type));
}

// A scope is spelt as in Flang's symbols: "MgridFstep" is the procedure `step` of the module
// `grid`, and "F" is the main program.

std::string scopeOf(Operation *op) {
  auto function = op->getParentOfType<func::FuncOp>();
  if (!function)
    return "";
  if (function.getName() == fir::NameUniquer::doProgramEntry())
    return "F";
  std::string scope = function.getName().substr(2).str();
  llvm::replace(scope, 'P', 'F');
  return scope;
}

StringRef scopeOf(fir::RecordType record) { return record.getName().substr(2).rsplit('T').first; }

/// Flang does not say who uses which module, so what a module declares counts everywhere.
bool isVisible(StringRef declaredIn, StringRef from) {
  return !declaredIn.contains('F') ||
         (from.consume_front(declaredIn) && (from.empty() || llvm::isUpper(from.front())));
}

MapInfoOp makeMap(Builder &builder, Value address, Type type, Value pointer = {}) {
  return builder.make<MapInfoOp>(address.getType(), address, type,
                                 ClauseMapFlags::to | ClauseMapFlags::from |
                                     ClauseMapFlags::implicit,
                                 omp::VariableCaptureKind::ByRef, pointer, ValueRange(), nullptr,
                                 ValueRange(), nullptr, builder.getStringAttr(""), false);
}

/// Lets `sim` say which component of a record it means.
void nameComponents(omp::DeclareMapperOp mapper) {
  fir::RecordType record = recordOf(mapper.getType());
  mapper.walk([&](MapInfoOp whole) {
    if (!record || !whole.getMembersIndex())
      return;
    for (auto [member, path] : llvm::zip(whole.getMembers(), *whole.getMembersIndex())) {
      auto map = member.getDefiningOp<MapInfoOp>();
      auto indices = cast<ArrayAttr>(path);
      uint64_t field = indices.empty() ? UINT64_MAX : cast<IntegerAttr>(indices[0]).getInt();
      if (map && recordOf(whole.getVarType()) == record && field < record.getNumFields())
        map.setName((Twine(Map::anyPath) + "%" + record.getTypeList()[field].first).str());
    }
  });
}

} // namespace

bool isPredefined(omp::DeclareMapperOp mapper) {
  // A user cannot write an implicit map.
  return mapper.getSymName().contains(suffix) &&
         llvm::any_of(mapper.getRegion().getOps<MapInfoOp>(), [](MapInfoOp map) {
           return bitEnumContainsAll(map.getMapType(), ClauseMapFlags::implicit);
         });
}

DefaultMappers::DefaultMappers(ModuleOp module) : module(module) {
  for (auto mapper : module.getOps<omp::DeclareMapperOp>())
    if (isPredefined(mapper))
      nameComponents(mapper);
    else if (mapper.getSymName().ends_with(suffix))
      declared[mapper.getType()].push_back(mapper.getSymNameAttr());
}

/// Of several, the one that is declared closest.
StringAttr DefaultMappers::findDeclared(fir::RecordType record, StringRef scope) const {
  auto candidates = declared.find(record);
  if (candidates == declared.end())
    return {};
  std::string typeName = fir::NameUniquer::deconstruct(record.getName()).second.name;
  StringAttr best;
  std::pair<bool, size_t> bestDepth;
  for (StringAttr name : candidates->second) {
    StringRef declaredIn = name.getValue().drop_back(suffix.size());
    declaredIn.consume_front("_QQ");
    declaredIn.consume_back(typeName);
    std::pair depth(declaredIn.contains('F'), declaredIn.size());
    if (isVisible(declaredIn, scope) && (!best || depth > bestDepth))
      std::tie(best, bestDepth) = std::pair(name, depth);
  }
  return best;
}

bool DefaultMappers::isDeclared(MapInfoOp map) const {
  fir::RecordType record = recordOf(map.getVarType());
  return record && findDeclared(record, scopeOf(map));
}

bool DefaultMappers::needsMapper(Type type) {
  fir::RecordType record = recordOf(type);
  return record && (declared.contains(record) || needsPredefined(record));
}

bool DefaultMappers::needsPredefined(fir::RecordType record) {
  if (auto known = needs.find(record); known != needs.end())
    return known->second;
  bool result = llvm::any_of(record.getTypeList(), [&](const auto &field) {
    return fir::isAllocatableType(field.second) || needsMapper(field.second);
  });
  return needs[record] = result;
}

void DefaultMappers::attachDefault(MapInfoOp map) { attach(map, scopeOf(map)); }

void DefaultMappers::attach(MapInfoOp map, StringRef scope) {
  fir::RecordType record = recordOf(map.getVarType());
  if (StringAttr name = record && !map.getMapperId() ? findDeclared(record, scope) : nullptr)
    map.setMapperIdAttr(FlatSymbolRefAttr::get(name));
  attachPredefined(map);
}

void DefaultMappers::attachPredefined(MapInfoOp map) {
  fir::RecordType record = recordOf(map.getVarType());
  if (record && !map.getMapperId() && needsPredefined(record))
    map.setMapperIdAttr(FlatSymbolRefAttr::get(writePredefined(record, map.getLoc())));
}

StringAttr DefaultMappers::writePredefined(fir::RecordType record, Location location) {
  if (StringAttr known = predefined.lookup(record))
    return known;
  Builder builder(location, module.getBody());
  auto name = builder.getStringAttr(record.getName() + ".ompjit" + suffix);
  predefined[record] = name;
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
    if (!isAllocatable && !needsMapper(type))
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
    attach(map, scopeOf(record));
  }
  MapInfoOp whole = makeMap(builder, element, record);
  whole.getMembersMutable().assign(members);
  whole.setMembersIndexAttr(builder.getArrayAttr(positions));
  builder.make<omp::DeclareMapperInfoOp>(ValueRange{whole});
  nameComponents(mapper);
  return name;
}

} // namespace ompjit::lowering
