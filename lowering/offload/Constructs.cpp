#include "lowering/offload/Constructs.h"

#include "abi/HostAbi.h"
#include "lowering/offload/Maps.h"
#include "lowering/offload/Outline.h"
#include "lowering/support/Layout.h"
#include "lowering/support/Unsupported.h"
#include "support/Try.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

omp::PrivateClauseOp copierOfValues(Offloading &offloading, Builder &at, uint32_t count) {
  std::string name = concat("__ompjit_values_", count);
  if (auto known = offloading.graph.table.lookup<omp::PrivateClauseOp>(name))
    return known;
  auto copier = offloading.define<omp::PrivateClauseOp>(
      at.getLoc(), name, LLVM::LLVMArrayType::get(at.getI64Type(), count),
      omp::DataSharingClauseType::FirstPrivate);
  Block &block = copier.getCopyRegion().emplaceBlock();
  Value from = block.addArgument(at.pointerType(), at.getLoc());
  Value to = block.addArgument(at.pointerType(), at.getLoc());
  Builder builder(at.getLoc(), &block);
  builder.make<LLVM::MemcpyOp>(to, from, builder.i64(8 * int64_t{count}), false);
  builder.make<omp::YieldOp>(to);
  return copier;
}

/// Finishes the site, calls the engine with it, and erases the construct.
template <typename Op>
void replaceByCall(SiteBuilder &site, Op construct) {
  site.addChoiceOfDevice(construct);
  // A firstprivate array is copied at the launch, which therefore cannot be put off.
  bool deferred = construct.getNowait() && llvm::none_of(site.site.maps, [](const Map &map) {
                    return (map.use == Map::Private || map.flags & Map::Original) &&
                           (map.flags & Map::To) &&
                           !(map.form == Map::Direct && map.address.kind == Operand::Inline);
                  });
  site.site.nowait = deferred;
  uint32_t count = site.site.valueCount;
  Builder &builder = site.builder;
  Value values = site.values;
  uint32_t index = site.finish();

  if (deferred || !construct.getDependVars().empty()) {
    omp::TaskOperands clauses;
    clauses.dependVars = construct.getDependVars();
    if (construct.getDependKinds())
      llvm::append_range(clauses.dependKinds, *construct.getDependKinds());
    if (!deferred)
      clauses.ifExpr = builder.i1(false);
    clauses.privateVars = {values};
    clauses.privateSyms = {SymbolRefAttr::get(copierOfValues(site.offloading, builder, count))};
    auto task = builder.make<omp::TaskOp>(clauses);
    values = builder.createBlock(&task.getRegion(), {}, values.getType(), values.getLoc())
                 ->getArgument(0);
    builder.setInsertionPoint(builder.make<omp::TerminatorOp>());
  }
  site.offloading.callEngine(builder, abi::constructSymbol, {builder.i32(index), values});
  construct.erase();
}

LogicalResult addMaps(MapWriter &maps, Operation *construct, ValueRange operands) {
  FailureOr<std::vector<MapItem>> items = groupMaps(construct, operands);
  if (failed(items))
    return failure();
  for (const MapItem &item : *items)
    maps.add(item);
  return success();
}

template <typename Op>
LogicalResult lowerStandalone(Offloading &offloading, Op construct, Site::Kind kind) {
  SiteBuilder site(offloading, kind, construct);
  MapWriter maps(site);
  if (failed(addMaps(maps, construct, construct.getMapVars())))
    return failure();
  replaceByCall(site, construct);
  return success();
}

/// An item of `use_device_addr` or `use_device_ptr`.
struct DeviceUse {
  MapItem item;
  uint32_t map;
  bool isPointer; ///< Its value is translated, and not its address.
};

bool isPointerVariable(MapItem &item) {
  Type type = item.op.getVarType();
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type); record && record.getBody().size() == 1)
    type = record.getBody()[0].isInteger(64) ? item.op.getVarPtr().getType() : record.getBody()[0];
  return isa<LLVM::LLVMPointerType>(type) && item.op.getBounds().empty() && !item.op.getVarPtrPtr();
}

/// What stands for the item in the region: its device address, or a copy of it that holds that.
Value translated(SiteBuilder &site, DeviceUse &use, Value result) {
  Builder &builder = site.builder;
  if (use.isPointer)
    return result;
  Value address = builder.load(builder.pointerType(), result);
  if (!use.item.isHolder())
    return address;
  Type type = use.item.op.getVarType();
  Value copy = builder.allocate(type), original = use.item.op.getVarPtr();
  builder.store(builder.load(type, original), copy);
  builder.store(address, copy);
  if (site.site.maps[use.map].form == Map::Memref)
    builder.store(address, builder.element(builder.pointerType(), copy, 1));
  if (!use.item.isOptional())
    return copy;
  Value length = builder.load(builder.getI64Type(), builder.element(builder.getI64Type(), copy, 2));
  return builder.make<LLVM::SelectOp>(
      builder.compare(LLVM::ICmpPredicate::eq, length, builder.i64(0)), builder.null(), copy);
}

} // namespace

LogicalResult lowerTarget(Offloading &offloading, omp::TargetOp target) {
  SiteBuilder site(offloading, Site::Target, target);
  if (failed(outlineKernel(site, target)))
    return failure();
  replaceByCall(site, target);
  return success();
}

LogicalResult lowerStandalone(Offloading &offloading, Operation *construct) {
  return llvm::TypeSwitch<Operation *, LogicalResult>(construct)
      .Case([&](omp::TargetEnterDataOp op) { return lowerStandalone(offloading, op, Site::Enter); })
      .Case([&](omp::TargetExitDataOp op) { return lowerStandalone(offloading, op, Site::Exit); })
      .Case([&](omp::TargetUpdateOp op) { return lowerStandalone(offloading, op, Site::Update); });
}

LogicalResult lowerTargetData(Offloading &offloading, omp::TargetDataOp construct) {
  SiteBuilder site(offloading, Site::Data, construct);
  MapWriter maps(site);
  site.addChoiceOfDevice(construct);
  FailureOr<std::vector<MapItem>> addresses =
      groupMaps(construct, construct.getUseDeviceAddrVars());
  FailureOr<std::vector<MapItem>> pointers = groupMaps(construct, construct.getUseDevicePtrVars());
  if (failed(addMaps(maps, construct, construct.getMapVars())) || failed(addresses) ||
      failed(pointers))
    return failure();

  std::vector<DeviceUse> uses;
  for (MapItem &item : *addresses)
    uses.push_back({item, maps.add(item, Holder::Omitted, Map::Lookup), false});
  for (MapItem &item : *pointers) {
    uses.push_back({item, maps.add(item, Holder::Omitted, Map::Lookup), isPointerVariable(item)});
    if (uses.back().isPointer)
      site.site.maps.back().form = Map::Pointer;
  }
  site.site.resultCount = uses.size();
  uint32_t firstResult = site.site.firstResult = site.reserve(uses.size());

  Builder &builder = site.builder;
  Value region = offloading.callEngine(
      builder, abi::beginDataSymbol,
      {builder.i32(static_cast<int64_t>(offloading.program.sites.size())), site.values},
      builder.pointerType());
  DenseMap<Value, Value> replacements;
  for (auto [index, use] : llvm::enumerate(uses)) {
    Value value = translated(site, use, site.addressOf(firstResult + index));
    replacements[use.item.op] = value;
    if (use.item.pointee)
      replacements[use.item.pointee] = value;
  }
  site.finish();

  SmallVector<Value> arguments;
  for (Value map :
       llvm::concat<Value>(construct.getUseDeviceAddrVars(), construct.getUseDevicePtrVars())) {
    arguments.push_back(replacements.lookup(map));
    if (!arguments.back())
      return emitUnsupported(map.getDefiningOp()->getLoc(),
                             "the device address of a member is not supported");
  }
  builder.move(construct.getRegion(), arguments);
  offloading.callEngine(builder, abi::endDataSymbol, region);
  construct.erase();
  return success();
}

} // namespace ompjit::lowering
