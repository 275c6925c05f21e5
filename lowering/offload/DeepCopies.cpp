// OpenMP maps a record through its default mapper, which brings its allocatable components. Flang
// gives that mapper only to some maps: never on `update`, to a component, or to a record that is
// named beside one of its components. On `target` it may instead add the components that the region
// names directly, and then it marks the whole record as partly mapped.

#include "lowering/ir/Markers.h"
#include "lowering/offload/DefaultMappers.h"
#include "lowering/offload/Notes.h"

#include "flang/Optimizer/Dialect/FIROps.h"
#include "flang/Optimizer/HLFIR/HLFIROps.h"

using namespace mlir;
using omp::ClauseMapFlags;
using omp::MapInfoOp;

namespace ompjit::lowering {
namespace {

/// Ends the name of a member that Flang added.
constexpr StringLiteral addedMember = ".implicit_map";

/// The numbers of the components that lead from a record to a part of it. Flang counts the step
/// from a descriptor to its data as a component 0.
using Path = SmallVector<int64_t, 4>;

SmallVector<Path> pathsOfMembers(MapInfoOp map) {
  SmallVector<Path> paths;
  if (ArrayAttr positions = map.getMembersIndexAttr())
    for (auto position : positions.getAsRange<ArrayAttr>())
      paths.push_back(llvm::map_to_vector<4>(position.getAsRange<IntegerAttr>(),
                                             [](IntegerAttr index) { return index.getInt(); }));
  return paths;
}

bool leadsTo(ArrayRef<int64_t> path, ArrayRef<int64_t> member) {
  return member.size() > path.size() && member.take_front(path.size()) == path;
}

/// Flang puts a name in the location of a map only if a clause has that very list item.
bool isListItem(MapInfoOp map) { return isa<NameLoc>(map.getLoc()); }

/// The records behind descriptors that are members only on the way to another: for `map(a(i)%v)`
/// Flang maps all of `a(i)`, with the clause's map type.
SmallVector<MapInfoOp> findContainers(MapInfoOp root) {
  SmallVector<Path> paths = pathsOfMembers(root);
  DenseSet<Value> named;
  for (Value value : llvm::concat<Value>(root.getMembers(), root->getResults()))
    if (auto map = value.getDefiningOp<MapInfoOp>(); map && !map.getVarPtrPtr() && isListItem(map))
      named.insert(map.getVarPtr());
  SmallVector<MapInfoOp> containers;
  for (auto [value, path] : llvm::zip(root.getMembers(), paths))
    if (auto map = value.getDefiningOp<MapInfoOp>();
        map && map.getVarPtrPtr() && isa<fir::RecordType>(map.getVarType()) &&
        !named.contains(map.getVarPtr()) &&
        llvm::any_of(paths, [&](const Path &other) { return leadsTo(path, other); }))
      containers.push_back(map);
  return containers;
}

/// Whether the region names an allocatable component of `container` that no member of `root` maps.
bool reachesOtherAllocatable(omp::TargetOp target, MapInfoOp root, MapInfoOp container) {
  auto record = cast<fir::RecordType>(container.getVarType());
  SmallVector<Path> paths = pathsOfMembers(root);
  const Path &own =
      paths[llvm::find(root.getMembers(), container.getResult()) - root.getMembers().begin()];
  auto examine = [&](hlfir::DesignateOp part) {
    if (!part.getComponent() || fir::getFortranElementType(part.getMemref().getType()) != record ||
        !fir::isAllocatableType(part.getType()))
      return WalkResult::advance();
    Path path = own;
    path.push_back(record.getFieldIndex(part.getComponentAttr()));
    return llvm::is_contained(paths, path) ? WalkResult::advance() : WalkResult::interrupt();
  };
  return target.walk(examine).wasInterrupted();
}

/// What a target region does with a record that the members of its map do not provide for.
class UncoveredUses {
public:
  UncoveredUses(MapInfoOp map, Value variable, DefaultMappers &mappers)
      : mappers(mappers), members(pathsOfMembers(map)) {
    follow(variable, map.getVarType(), {});
  }

  bool namesComponent = false; ///< It names a component that is no member.
  bool needsMapper = false;    ///< It may reach an allocatable component that is no member.

private:
  void follow(Value part, Type type, const Path &path) {
    for (Operation *user : part.getUsers()) {
      auto designator = dyn_cast<hlfir::DesignateOp>(user);
      if (isa<hlfir::DeclareOp, fir::DeclareOp>(user))
        for (Value alias : user->getResults())
          follow(alias, type, path);
      else if (designator && designator.getComponent() && isa<fir::RecordType>(type))
        followComponent(designator, cast<fir::RecordType>(type), path);
      else
        needsMapper |= mappers.needsMapper(type);
    }
  }

  void followComponent(hlfir::DesignateOp designator, fir::RecordType record, Path path) {
    StringRef name = designator.getComponentAttr();
    Type type = record.getType(name);
    if (!type) {
      needsMapper = true;
      return;
    }
    path.push_back(record.getFieldIndex(name));
    if (llvm::is_contained(members, path))
      return;
    namesComponent |=
        llvm::none_of(members, [&](const Path &member) { return leadsTo(path, member); });
    if (fir::isAllocatableType(type))
      needsMapper = true;
    else if (isa<fir::RecordType>(fir::unwrapSequenceType(type)))
      follow(designator, type, path);
  }

  DefaultMappers &mappers;
  SmallVector<Path> members;
};

/// Gives the members that Flang added their names in Fortran. True if a clause names any other.
bool nameAddedMembers(MapInfoOp map) {
  bool clauseNamesOne = false;
  for (Value value : map.getMembers()) {
    auto member = value.getDefiningOp<MapInfoOp>();
    if (!member || member.getVarPtrPtr())
      continue;
    StringRef name = member.getName().value_or("");
    if (!name.consume_back(addedMember)) {
      clauseNamesOne = true;
      continue;
    }
    std::string designator = name.str();
    llvm::replace(designator, '.', '%');
    member.setName(designator);
  }
  return clauseNamesOne;
}

/// For a record that is a variable of a target region.
void completeRecord(MapInfoOp map, Value variable, DefaultMappers &mappers) {
  if (!nameAddedMembers(map) || isListItem(map))
    map.setPartialMap(false);
  UncoveredUses uses(map, variable, mappers);
  if (map.getPartialMap() && uses.namesComponent) {
    // The region refers to more than the clauses name, so the rest is mapped implicitly.
    map.setPartialMap(false);
    map.setMapType(ClauseMapFlags::to | ClauseMapFlags::from | ClauseMapFlags::implicit);
  }
  // Components that the region cannot reach may stay on the host.
  if (!map.getPartialMap() && (uses.needsMapper || mappers.isDeclared(map)))
    mappers.attachDefault(map);
}

/// Adds the maps of `target` that are settled here to `settled`.
void completeTarget(omp::TargetOp target, DefaultMappers &mappers, DenseSet<Operation *> &settled) {
  auto arguments = cast<omp::BlockArgOpenMPOpInterface>(*target).getMapBlockArgs();
  for (auto [index, value, argument] : llvm::enumerate(target.getMapVars(), arguments)) {
    auto map = value.getDefiningOp<MapInfoOp>();
    if (!map)
      continue;
    // The region may use the rest of such a record, which is then mapped implicitly.
    for (MapInfoOp container : findContainers(map)) {
      container.setMapType(ClauseMapFlags::to | ClauseMapFlags::from | ClauseMapFlags::implicit);
      if (reachesOtherAllocatable(target, map, container))
        mappers.attachDefault(container);
    }
    if (llvm::is_contained(target.getPrivateMaps().value_or(ArrayRef<int64_t>()), index) &&
        !fir::isPointerType(map.getVarType())) {
      // A privatiser copies all of a record, whatever a mapper would leave out.
      nameAddedMembers(map);
      map.setPartialMap(false);
      mappers.attachPredefined(map);
      settled.insert(map);
      for (Value member : map.getMembers())
        if (auto data = member.getDefiningOp<MapInfoOp>()) {
          mappers.attachPredefined(data);
          settled.insert(data);
        }
    } else if (isa<fir::RecordType>(map.getVarType()) && !map.getVarPtrPtr() &&
               map.getMapCaptureType() == omp::VariableCaptureKind::ByRef &&
               llvm::none_of(map->getUsers(), llvm::IsaPred<MapInfoOp>)) {
      completeRecord(map, argument, mappers);
      settled.insert(map);
    }
  }
}

} // namespace

void completeDeepCopies(ModuleOp module) {
  SmallVector<omp::TargetOp> targets;
  SmallVector<MapInfoOp> maps;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto target = dyn_cast<omp::TargetOp>(op))
      targets.push_back(target);
    if (auto map = dyn_cast<MapInfoOp>(op))
      maps.push_back(map);
    auto mapper = dyn_cast<omp::DeclareMapperOp>(op);
    return mapper && isPredefined(mapper) ? WalkResult::skip() : WalkResult::advance();
  });

  DefaultMappers mappers(module);
  DenseSet<Operation *> settled;
  for (MapInfoOp map : maps)
    for (MapInfoOp container : findContainers(map)) {
      container->setAttr(markers::containerRecord, UnitAttr::get(module.getContext()));
      settled.insert(container);
    }
  for (omp::TargetOp target : targets)
    completeTarget(target, mappers, settled);
  for (MapInfoOp map : maps) {
    if (settled.contains(map) || map.getPartialMap() ||
        map.getMapCaptureType() != omp::VariableCaptureKind::ByRef)
      continue;
    // A mapper does not apply to its own variable.
    if (isa<omp::DeclareMapperOp>(map->getParentOp()) &&
        llvm::none_of(map->getUsers(), llvm::IsaPred<MapInfoOp>))
      mappers.attachPredefined(map);
    else
      mappers.attachDefault(map);
  }
}

} // namespace ompjit::lowering
