// The maps of one execution of a construct, as a device's data environment takes them.
#pragma once

#include "devices/mapping/PresentTable.h"
#include "engine/offload/AllocationCheck.h"
#include "engine/offload/Section.h"

#include "llvm/ADT/DenseSet.h"

namespace ompjit::engine {

/// Spreads sections, members and mappers into a flat list of entries. It allocates nothing unless
/// there are many, or mappers.
class Mapping {
public:
  /// `sites` are the program's, among which the mappers are.
  Mapping(const Site &site, const uint64_t *values, std::span<const Site> sites);
  Mapping(const Mapping &) = delete;

  /// Where one of the site's own maps lies.
  struct Place {
    char *base, *begin;
    uint64_t size;
    int entry; ///< Negative if it has none.
  };
  const Place &place(size_t map) const { return places[map]; }

  /// After `enter`: whether the map is on the device, and where its base is. What is not there
  /// keeps its host address, as OpenMP has it for pointers.
  bool isPresent(size_t map) const {
    return places[map].entry >= 0 && list[places[map].entry].device;
  }
  bool isOwn(size_t map) const { return isPresent(map) && !list[places[map].entry].foreign; }
  char *deviceAddress(size_t map) const {
    const Place &place = places[map];
    if (!isPresent(map))
      return place.base;
    const devices::MapEntry &entry = list[place.entry];
    return reinterpret_cast<char *>(uintptr_t(entry.device) +
                                    (uintptr_t(place.base) - uintptr_t(entry.begin)));
  }

  std::span<devices::MapEntry> entries() { return {list.data(), list.size()}; }

  /// Around a kernel. Beside the device's data environment, these map the originals of private
  /// variables, and on `sim` they report a kernel that changed what is allocated.
  Status enterKernel(devices::Device &device);
  Status exitKernel(devices::Device &device);

  /// Undoes `enter` and copies nothing back.
  void abandon(devices::Device &device);

private:
  /// An array whose elements a mapper has yet to be applied to.
  struct Pending {
    uint32_t mapper;
    SiteFunction function;
    uint32_t flags;
    const char *name;
    Section section;
    bool isComponent; ///< Of another record, along with which it came.
  };

  void spread(const Site &site, const uint64_t *values, const Pending *outer);
  void narrowToMembers(Section &section, size_t firstEntry) const;
  void applyMappers();
  Status enterOriginals(devices::Device &device);
  void exitOriginals();

  std::span<const Site> sites;
  Site::Kind kind;
  uint32_t allFlags = 0; ///< Those that any entry has.
  llvm::SmallVector<devices::MapEntry, 24> list;
  llvm::SmallVector<Place, 24> places;
  llvm::SmallVector<devices::Stride, 16> strides;
  std::vector<Pending> pending;
  llvm::DenseSet<void **> namedComponents; ///< Their pointers, while mappers are applied.
  std::vector<devices::MapEntry> originals;
  std::unique_ptr<devices::PresentTable> originalsTable;
  std::optional<AllocationCheck> allocations;
};

} // namespace ompjit::engine
