// From `omp.map.info` ops to the maps of a site.
#pragma once

#include "lowering/offload/SiteBuilder.h"

namespace ompjit::lowering {

/// One list item as the source has it. Flang spreads an array with a descriptor over two ops.
struct MapItem {
  mlir::omp::MapInfoOp op;
  /// If `op` maps a descriptor or the like: the op that maps its data, if there is one.
  mlir::omp::MapInfoOp pointee;
  /// The rest of `op`'s members, and theirs.
  std::vector<MapItem> members;

  /// Whether `op` maps a descriptor, memref or address and length, and not data.
  bool isHolder() const;
  bool isTemporary() const;
  bool isAllocatable() const;
  bool isOptional() const;
  /// The type of the data, or of its elements.
  mlir::Type dataType() const;
  std::string name() const;
};

/// Groups the operands of a clause into items. Fails on an operand that is not a well-formed map.
mlir::FailureOr<std::vector<MapItem>> groupMaps(mlir::Operation *construct, mlir::ValueRange maps);

bool hasFlag(mlir::omp::MapInfoOp op, mlir::omp::ClauseMapFlags flag);

/// What becomes of an item's own descriptor.
enum class Holder {
  Omitted,   ///< The device needs none.
  IfPresent, ///< The device's copy, if it has one, is brought up to date.
  Mapped,
};

/// Adds items to a site.
class MapWriter {
public:
  explicit MapWriter(SiteBuilder &site) : site(site) {}

  /// Adds an item and its members. Gives the index of the map of its data.
  uint32_t add(const MapItem &item, Holder holder, Map::Use use = Map::Mapped);
  /// Adds an item of a data construct.
  void add(const MapItem &item);

  /// The map that gives `op`'s block argument, if it has been added.
  std::optional<uint32_t> indexOf(mlir::omp::MapInfoOp op) const;
  /// Where the item's descriptor lies: among the values if it is a temporary, else in place.
  Operand holderAddress(const MapItem &item);

  /// Adds a map that finds the device's copy of the type table that the item's descriptor points
  /// to, if it has one and a kernel may read it.
  std::optional<uint32_t> addTypeTable(const MapItem &item, bool attach);

private:
  /// Whether the site's references may outlast it, or be ended by another's.
  bool countsContainers() const {
    return llvm::is_contained({Site::Data, Site::Enter, Site::Exit}, site.site.kind);
  }
  void addMember(const MapItem &member);
  Map describeData(const MapItem &item);
  void describeSection(mlir::omp::MapInfoOp op, Map &map);
  uint32_t append(Map map, mlir::omp::MapInfoOp op);

  SiteBuilder &site;
  llvm::DenseMap<mlir::Operation *, uint32_t> indices;
};

/// Turns each `omp.declare_mapper` that is used into a site, and a function that gives its values.
mlir::LogicalResult lowerMappers(Offloading &offloading);

} // namespace ompjit::lowering
