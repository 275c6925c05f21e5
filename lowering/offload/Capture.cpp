#include "lowering/offload/Capture.h"

#include "lowering/offload/ByValue.h"
#include "lowering/offload/Forward.h"
#include "lowering/offload/HostValues.h"
#include "lowering/offload/Privates.h"
#include "lowering/support/Layout.h"
#include "lowering/support/Unsupported.h"

using namespace mlir;
using omp::ClauseMapFlags;
using omp::MapInfoOp;

namespace ompjit::lowering {
namespace {

bool isAccumulator(const Map &map, Value variable, Type type) {
  auto teams = variable.hasOneUse() ? dyn_cast<omp::TeamsOp>(*variable.user_begin()) : nullptr;
  return teams && llvm::is_contained(teams.getReductionVars(), variable) && type.isIntOrFloat() &&
         map.form == Map::Direct && map.use == Map::Mapped && map.bounds.empty() &&
         map.elementSize <= 8 && (map.flags & ~uint32_t{Map::Implicit}) == (Map::To | Map::From);
}

/// Flang maps an assumed-size array that no clause names with an extent of 0.
bool hasNoLength(const Map &map) {
  return llvm::any_of(map.bounds, [](const Bound &bound) { return bound.extent == Operand(); });
}

class Capturer {
public:
  Capturer(Entry &entry, omp::TargetOp target, const Closure &closure)
      : entry(entry), site(entry.site.site), symbols(entry.site.offloading.graph.table),
        layout(entry.site.offloading.layout), target(target), clauses(target.getOperation()),
        closure(closure), maps(entry.site),
        hasTeams(!target.getRegion().getOps<omp::TeamsOp>().empty()) {}

  LogicalResult run() {
    FailureOr<std::vector<MapItem>> mapped = groupMaps(target, target.getMapVars());
    FailureOr<std::vector<MapItem>> resident = groupMaps(target, target.getHasDeviceAddrVars());
    if (failed(mapped) || failed(resident))
      return failure();
    for (auto [map, argument] : llvm::zip(target.getMapVars(), clauses.getMapBlockArgs()))
      bind(map, argument);
    for (auto [map, argument] :
         llvm::zip(target.getHasDeviceAddrVars(), clauses.getHasDeviceAddrBlockArgs()))
      bind(map, argument);
    mergeDuplicates(*mapped);
    removeDeadCode(target.getRegion());

    site.rawPointers = closure.behaviour.makesPointers || !resident->empty() || site.unifiedMemory;
    FailureOr<Privates> made = privatiseTarget(entry, target, closure, *mapped, arguments);
    if (failed(made))
      return failure();
    privates = std::move(*made);
    for (auto [original, host, type] : privates.unmapped)
      captureCopy(original, host, type, "", false);
    captureHostValues(entry, target);
    for (MapItem &item : *mapped)
      capture(item);
    for (MapItem &item : *resident)
      captureResident(item);
    // What is left are members, whose block arguments are seldom used.
    for (auto [op, argument] : arguments)
      if (!argument.use_empty()) {
        std::optional<uint32_t> map = maps.indexOf(cast<MapInfoOp>(op));
        if (!map)
          return emitUnsupported(op->getLoc(),
                                 "a use of this member apart from its parent is not supported");
        passAddress(argument, *map, {});
        isFlat = false;
      }
    removeDeadCode(target.getRegion());
    examineAddresses();
    return success();
  }

private:
  void bind(Value map, BlockArgument argument) {
    auto [known, isNew] = arguments.try_emplace(map.getDefiningOp(), argument);
    if (!isNew)
      argument.replaceAllUsesWith(known->second);
  }

  /// `map(to: x) map(from: x)` is `map(tofrom: x)`, with one address.
  void mergeDuplicates(std::vector<MapItem> &items) {
    DenseMap<Value, MapInfoOp> first;
    std::erase_if(items, [&](MapItem &item) {
      MapInfoOp op = item.op;
      if (item.isHolder() || !item.members.empty() || op.getVarPtrPtr() || op.getMapperId() ||
          op.getMapCaptureType() != omp::VariableCaptureKind::ByRef)
        return false;
      MapInfoOp other = first.try_emplace(op.getVarPtr(), op).first->second;
      if (other == op || other.getVarType() != op.getVarType() ||
          !llvm::equal(other.getBounds(), op.getBounds()) || !other->hasOneUse())
        return false;
      ClauseMapFlags implicit = other.getMapType() & op.getMapType() & ClauseMapFlags::implicit;
      other.setMapType(((other.getMapType() | op.getMapType()) & ~ClauseMapFlags::implicit) |
                       implicit);
      arguments[op].replaceAllUsesWith(arguments[other]);
      arguments[op] = arguments[other];
      return true;
    });
  }

  void passAddress(Value variable, uint32_t map, Type type) {
    Value address = entry.addAddress(map);
    variable.replaceAllUsesWith(address);
    addresses.push_back({address, map, type});
  }

  void captureCopy(Value variable, Value host, Type type, const std::string &name, bool optional) {
    Accesses accesses = findAccesses(variable, symbols);
    uint64_t bytes = layout.getTypeSize(type);
    bool isLarge = bytes > largestByValue;
    site.rawPointers |= accesses.reads && holdsPointers(type);
    // Each team rebuilds a by-value parameter for itself, so they could not update it together.
    bool isShared = hasTeams && accesses.writes && (accesses.atomic || closure.behaviour.critical);
    if (!accesses.any() || (!isLarge && !isShared))
      return passCopy(entry, variable, host, isLarge ? entry.site.builder.getI8Type() : type, name,
                      optional);
    site.maps.push_back(
        {.name = name,
         .use = Map::Private,
         .flags = Map::To,
         .address = isLarge || optional ? entry.site.add(host) : entry.site.addCopy(host, bytes),
         .elementSize = bytes});
    passAddress(variable, site.maps.size() - 1, type);
  }

  /// Whether the variable is a global that this kernel also reaches by name, or that some kernel
  /// changes.
  bool livesOnDevice(MapInfoOp op) {
    const Offloading &offloading = entry.site.offloading;
    return closure.addressed.contains(offloading.globalAt(op.getVarPtr())) ||
           offloading.isChangedOnDevice(op.getVarPtr());
  }

  bool fitsSlots(MapItem &item, Value variable) {
    return item.isTemporary() || hasFlag(item.op, ClauseMapFlags::priv | ClauseMapFlags::attach) ||
           privates.privacy.contains(item.op) || privates.sources.contains(item.op) ||
           (!livesOnDevice(item.op) &&
            !((hasTeams || item.isAllocatable()) &&
              findAccesses(variable, symbols, {.descriptor = true}).writes));
  }

  void capture(MapItem &item) {
    MapInfoOp op = item.op;
    Value variable = arguments[op];
    bool byCopy = op.getMapCaptureType() == omp::VariableCaptureKind::ByCopy ||
                  hasFlag(op, ClauseMapFlags::is_device_ptr);
    Privacy how = privates.privacy.lookup_or(op, Privacy::Shared);
    if (how == Privacy::Shared && (byCopy || (hasFlag(op, ClauseMapFlags::priv) && !item.pointee)))
      how = Privacy::Copied;
    if (how == Privacy::Copied && !item.isHolder() && !op.getVarPtrPtr() && op.getBounds().empty())
      return captureCopy(variable, op.getVarPtr(), op.getVarType(), item.name(), item.isOptional());

    bool byValue = item.isHolder() && fitsSlots(item, variable);
    Holder holder = !byValue                                       ? Holder::Mapped
                    : item.isTemporary() || how != Privacy::Shared ? Holder::Omitted
                                                                   : Holder::IfPresent;
    size_t first = site.maps.size();
    uint32_t data = maps.add(item, holder, how == Privacy::Shared ? Map::Mapped : Map::Private);
    if (how != Privacy::Shared)
      site.maps[data].flags = how == Privacy::Copied ? uint32_t{Map::To} : 0;
    // A privatiser reads the original, if it copies it, and nothing is to come back.
    if (auto source = privates.sources.find(op); source != privates.sources.end())
      for (Map &map : MutableArrayRef(site.maps).drop_front(first)) {
        if (!(map.flags & Map::IsDescriptor))
          map.flags &= ~(Map::From | (source->second ? 0 : uint32_t{Map::To}));
        map.flags |= Map::Original;
      }
    isFlat &= item.members.empty() && !site.maps[data].mapper;

    if (byValue) {
      Value base = passDescriptor(entry, variable, item, maps, data);
      addresses.push_back({base, data, item.dataType()});
    } else {
      bool accumulates = isAccumulator(site.maps[data], variable, op.getVarType());
      passAddress(variable, *maps.indexOf(op), op.getVarType());
      if (accumulates)
        passInitialValue(entry, addresses.back().value, data, op.getVarType());
    }
  }

  /// An item of `has_device_addr` or `is_device_ptr`.
  void captureResident(MapItem &item) {
    MapInfoOp op = item.op;
    Value variable = arguments[op];
    if (hasFlag(op, ClauseMapFlags::is_device_ptr) && !item.isHolder())
      return passCopy(entry, variable, op.getVarPtr(), op.getVarType(), item.name(),
                      item.isOptional());
    uint32_t map = maps.add(item, Holder::Omitted, Map::Lookup);
    if (item.isHolder())
      passDescriptor(entry, variable, item, maps, map);
    else
      passAddress(variable, map, op.getVarType());
  }

  /// Notes what the kernel does through each address, once the descriptors are out of the way.
  void examineAddresses() {
    SmallVector<uint32_t> unused;
    for (auto [address, index, type] : addresses) {
      Accesses accesses = findAccesses(address, symbols);
      Map &map = site.maps[index];
      map.written = accesses.writes;
      bool isScalar = map.bounds.empty() && map.form == Map::Direct && type && type.isIntOrFloat();
      site.rawPointers |= isScalar && accesses.indexes;
      isFlat &= !accesses.escapes && !accesses.loadsPointer && type && !holdsPointers(type);
      if (!accesses.any() && (map.use == Map::Private || map.flags & Map::Implicit) &&
          !(map.flags & (Map::Present | Map::Always)))
        unused.push_back(index);
    }
    // Where nothing is ever copied, all that matters is which addresses are used.
    if (target.getIfExpr() && constantOf(target.getIfExpr()) == 0) {
      for (uint32_t index : unused)
        if (site.maps[index].use != Map::Private)
          site.maps[index].use = Map::Unused;
      return;
    }
    site.flat = isFlat && !site.rawPointers && llvm::all_of(closure.addressed, [](Operation *op) {
                  auto global = dyn_cast<LLVM::GlobalOp>(op);
                  return global && !holdsPointers(global.getType());
                });
    if (!site.flat)
      return;
    // No pointer leads to the device's copy of a descriptor, nor to what is not used directly.
    for (Map &map : site.maps) {
      map.attach = false;
      if (map.flags & Map::IfPresent)
        map.use = Map::Unused;
    }
    if (!closure.addressed.empty())
      return;
    // A kernel may reach the data of one map through another that overlaps it. That matters only if
    // the other would not make the same copies itself.
    bool mayAlias = llvm::any_of(site.maps, [](const Map &map) {
      return map.use != Map::Unused && map.use != Map::Private &&
             !(map.flags & Map::IsDescriptor) &&
             (!(map.flags & Map::To) || (map.written && !(map.flags & Map::From)) ||
              hasNoLength(map));
    });
    for (auto [index, map] : llvm::enumerate(site.maps)) {
      bool isUnused = llvm::is_contained(unused, index);
      // What the kernel only reads would come back as it went.
      bool isOnlyRead = !map.written && map.flags & Map::Implicit && map.flags & Map::To;
      if (mayAlias && map.use == Map::Mapped && (isUnused || isOnlyRead))
        map.flagsIfAliased = map.flags;
      if (isUnused)
        map.use = Map::Unused;
      if (isOnlyRead)
        map.flags &= ~uint32_t{Map::From};
    }
  }

  struct Address {
    Value value;
    uint32_t map;
    Type type; ///< Of what lies there; null if that is not known.
  };

  Entry &entry;
  Site &site;
  const SymbolTable &symbols;
  const DataLayout &layout;
  omp::TargetOp target;
  omp::BlockArgOpenMPOpInterface clauses;
  const Closure &closure;
  MapWriter maps;
  bool hasTeams, isFlat = true;
  MapArguments arguments;
  std::vector<Address> addresses;
  Privates privates;
};

} // namespace

LogicalResult captureVariables(Entry &entry, omp::TargetOp target, const Closure &closure) {
  return Capturer(entry, target, closure).run();
}

} // namespace ompjit::lowering
