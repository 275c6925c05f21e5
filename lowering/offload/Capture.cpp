#include "lowering/offload/Capture.h"

#include "lowering/offload/ByValue.h"
#include "lowering/offload/Forward.h"
#include "lowering/offload/Layout.h"
#include "lowering/support/Privatise.h"
#include "ompjit/detail/Try.h"

using namespace mlir;
using omp::ClauseMapFlags;
using omp::MapInfoOp;

namespace ompjit::lowering {
namespace {

/// Whether a privatiser does no more than copy its variable's bits.
bool copiesBits(omp::PrivateClauseOp privatiser) {
  Region &copy = privatiser.getCopyRegion();
  if (!privatiser.getInitRegion().empty() || !privatiser.getDeallocRegion().empty() ||
      !copy.hasOneBlock())
    return false;
  auto ops = llvm::to_vector(llvm::make_pointer_range(
      llvm::make_filter_range(copy.front().without_terminator(),
                              [](Operation &op) { return !isa<LLVM::ConstantOp>(op); })));
  if (auto whole = ops.size() == 1 ? dyn_cast<LLVM::MemcpyOp>(ops[0]) : nullptr)
    return whole.getSrc() == copy.getArgument(0) && whole.getDst() == copy.getArgument(1);
  auto load = ops.size() == 2 ? dyn_cast<LLVM::LoadOp>(ops[0]) : nullptr;
  auto store = load ? dyn_cast<LLVM::StoreOp>(ops[1]) : nullptr;
  return store && load.getAddr() == copy.getArgument(0) && store.getValue() == load &&
         store.getAddr() == copy.getArgument(1);
}

/// Whether a privatiser calls only what allocates and assigns, and so sets no default values.
bool onlyAllocates(omp::PrivateClauseOp privatiser) {
  return !privatiser
              .walk([](LLVM::CallOp call) {
                StringRef name = call.getCallee().value_or("");
                return name == "malloc" || name == "free" || name.starts_with("_FortranAAssign")
                           ? WalkResult::advance()
                           : WalkResult::interrupt();
              })
              .wasInterrupted();
}

bool isAccumulator(const Map &map, Value variable, Type type) {
  auto teams = variable.hasOneUse() ? dyn_cast<omp::TeamsOp>(*variable.user_begin()) : nullptr;
  return teams && llvm::is_contained(teams.getReductionVars(), variable) && type.isIntOrFloat() &&
         map.form == Map::Direct && map.use == Map::Mapped && map.bounds.empty() &&
         map.elementSize <= 8 && (map.flags & ~uint32_t{Map::Implicit}) == (Map::To | Map::From);
}

/// Upstream's accessor for this crashes where no private variable has a map.
Value mapOfPrivate(omp::TargetOp target, size_t index) {
  ArrayRef<int64_t> maps = target.getPrivateMaps().value_or(ArrayRef<int64_t>());
  if (index >= maps.size() || static_cast<uint64_t>(maps[index]) >= target.getMapVars().size())
    return {};
  return target.getMapVars()[maps[index]];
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
    if (failed(privatise(*mapped)))
      return failure();
    captureHostValues();
    for (MapItem &item : *mapped)
      capture(item);
    for (MapItem &item : *resident)
      captureResident(item);
    // What is left are members, whose block arguments are seldom used.
    for (auto [op, argument] : arguments)
      if (!argument.use_empty()) {
        std::optional<uint32_t> map = maps.indexOf(cast<MapInfoOp>(op));
        if (!map)
          return op->emitError("a use of this member apart from its parent is not supported");
        passAddress(argument, *map, {});
        isFlat = false;
      }
    removeDeadCode(target.getRegion());
    examineAddresses();
    return success();
  }

private:
  enum class Privacy { Shared, Copied, Uninitialised };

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

  /// The mapped variable that host code has just loaded `value` from.
  std::string variableBehind(Value value) {
    while (isa_and_nonnull<LLVM::SExtOp, LLVM::TruncOp>(value.getDefiningOp()))
      value = value.getDefiningOp()->getOperand(0);
    if (auto load = value.getDefiningOp<LLVM::LoadOp>())
      for (Value map : target.getMapVars())
        if (auto op = map.getDefiningOp<MapInfoOp>(); op.getVarPtr() == load.getAddr())
          return op.getName().value_or("").str();
    return {};
  }

  void captureHostValues() {
    DenseMap<Value, Value> captured;
    // Copied, since parameters are added to the same block.
    SmallVector<BlockArgument> evaluated(clauses.getHostEvalBlockArgs());
    for (auto [host, argument] : llvm::zip(target.getHostEvalVars(), evaluated)) {
      bool isStep = llvm::any_of(argument.getUsers(), [argument = argument](Operation *user) {
        auto loop = dyn_cast<omp::LoopNestOp>(user);
        return loop && llvm::is_contained(loop.getLoopSteps(), argument);
      });
      Builder builder = entry.prologue();
      Value &value = captured[host];
      if (std::optional<int64_t> constant = constantOf(host)) {
        value = builder.constant(host.getType(), *constant);
      } else if (!value) {
        std::string name = variableBehind(host);
        Slot slot{isStep ? SlotRole::Class : SlotRole::Integer, isStep,
                  !name.empty() ? name
                  : isStep      ? "a loop's step"
                                : "a loop's bound"};
        Value word = entry.add(slot, [&site = entry.site, host = host, name] {
          return Parameter{.operand = site.add(host), .variable = name, .isShape = true};
        });
        value = builder.resize(word, host.getType());
        entry.mirror(value, host);
      }
      argument.replaceAllUsesWith(value);
    }
  }

  /// How the engine can make the private copy, if it needs no privatiser. All teams then share one.
  std::optional<Privacy> plainPrivacy(const MapItem &item, omp::PrivateClauseOp privatiser,
                                      Value variable) {
    if (!item.isHolder())
      return copiesBits(privatiser) && item.members.empty() ? std::optional(Privacy::Copied)
                                                            : std::nullopt;
    bool isWritten = isa<LLVM::LLVMPointerType>(variable.getType()) &&
                     findAccesses(variable, symbols, {.descriptor = true}).writes;
    // With nothing to release it is a Fortran pointer, whose target is not private.
    if (!item.pointee || privatiser.getDeallocRegion().empty() || !onlyAllocates(privatiser) ||
        holdsPointers(item.dataType()) || (isWritten && !item.isTemporary()))
      return std::nullopt;
    return privatiser.getCopyRegion().empty() ? Privacy::Uninitialised : Privacy::Copied;
  }

  /// The kernel's view of the original of a private variable that has no map.
  Value captureOriginal(Value host, omp::PrivateClauseOp privatiser) {
    if (!isa<LLVM::LLVMPointerType>(host.getType())) {
      Value slot = entry.site.builder.allocate(host.getType());
      entry.site.builder.store(host, slot);
      host = slot;
    }
    Value original = entry.prologue().null();
    unmapped.push_back({original, host, privatiser.getType()});
    return original;
  }

  LogicalResult privatise(std::vector<MapItem> &items) {
    Builder builder = entry.prologue();
    SmallVector<Value> originals;
    SmallVector<Attribute> names;
    llvm::BitVector replaced(entry.block.getNumArguments());
    for (auto [index, variable] : llvm::enumerate(clauses.getPrivateBlockArgs())) {
      auto name = cast<SymbolRefAttr>((*target.getPrivateSyms())[index]);
      auto privatiser = symbols.lookup<omp::PrivateClauseOp>(name.getLeafReference());
      if (!privatiser)
        return target.emitError("there is no privatiser ") << name;
      Value map = mapOfPrivate(target, index);
      auto item = llvm::find_if(items, [&](MapItem &item) { return item.op.getResult() == map; });
      bool isMapped = item != items.end();
      Value original = isMapped ? Value(arguments[item->op])
                                : captureOriginal(target.getPrivateVars()[index], privatiser);
      if (original.getType() != variable.getType())
        original = builder.load(variable.getType(), original);

      std::optional<Privacy> plain = isMapped ? plainPrivacy(*item, privatiser, variable)
                                     : copiesBits(privatiser) ? std::optional(Privacy::Copied)
                                                              : std::nullopt;
      if (plain) {
        variable.replaceAllUsesWith(original);
        replaced.set(variable.getArgNumber());
      } else {
        originals.push_back(original);
        names.push_back(name);
      }
      if (isMapped && plain)
        privacy[item->op] = *plain;
      else if (isMapped && (!item->isHolder() || !privatiser.getDeallocRegion().empty()))
        sources[item->op] = !privatiser.getCopyRegion().empty();
    }

    entry.block.eraseArguments(replaced);
    target.getPrivateVarsMutable().assign(originals);
    target.setPrivateSymsAttr(builder.getArrayAttr(names));
    PrivateCopies copies(builder, target);
    for (Operation *exit : exitsOf(target.getRegion())) {
      builder.setInsertionPoint(exit);
      copies.release(builder);
    }
    for (auto [original, host, type] : unmapped)
      captureCopy(original, host, type, "", false);
    return success();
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

  /// Whether device code also reaches the variable by name.
  bool isNamed(MapInfoOp op) {
    auto global = op.getVarPtr().getDefiningOp<LLVM::AddressOfOp>();
    return global && closure.addressed.contains(symbols.lookup(global.getGlobalName()));
  }

  bool fitsSlots(MapItem &item, Value variable) {
    return item.isTemporary() || hasFlag(item.op, ClauseMapFlags::priv | ClauseMapFlags::attach) ||
           privacy.contains(item.op) ||
           (!isNamed(item.op) &&
            !(hasTeams && findAccesses(variable, symbols, {.descriptor = true}).writes));
  }

  void capture(MapItem &item) {
    MapInfoOp op = item.op;
    Value variable = arguments[op];
    bool byCopy = op.getMapCaptureType() == omp::VariableCaptureKind::ByCopy ||
                  hasFlag(op, ClauseMapFlags::is_device_ptr);
    Privacy how = privacy.lookup_or(op, Privacy::Shared);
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
    if (auto source = sources.find(op); source != sources.end())
      for (Map &map : MutableArrayRef(site.maps).drop_front(first))
        if (!(map.flags & Map::IsDescriptor))
          map.flags &= ~(Map::From | (source->second ? 0 : uint32_t{Map::To}));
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
      isFlat &= !accesses.escapes && !accesses.loadsPointer && type && !holdsPointers(type) &&
                !(isScalar && accesses.indexes);
      if (!accesses.any() && (map.use == Map::Private || map.flags & Map::Implicit) &&
          !(map.flags & (Map::Present | Map::Always)))
        unused.push_back(index);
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
    for (uint32_t index : unused)
      site.maps[index].use = Map::Unused;
    // What the kernel only reads would come back as it went.
    for (Map &map : site.maps)
      if (!map.written && map.flags & Map::Implicit && map.flags & Map::To)
        map.flags &= ~uint32_t{Map::From};
  }

  struct Address {
    Value value;
    uint32_t map;
    Type type; ///< Of what lies there; null if that is not known.
  };
  struct Original {
    Value value, host;
    Type type;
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
  llvm::MapVector<Operation *, Value> arguments;
  DenseMap<Operation *, Privacy> privacy;
  DenseMap<Operation *, bool> sources; ///< The maps of privatisers, and whether they are read.
  std::vector<Address> addresses;
  std::vector<Original> unmapped;
};

} // namespace

LogicalResult captureVariables(Entry &entry, omp::TargetOp target, const Closure &closure) {
  return Capturer(entry, target, closure).run();
}

} // namespace ompjit::lowering
