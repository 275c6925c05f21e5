// The data environment of one of libomptarget's devices.
#pragma once

#include "devices/mapping/BlockTable.h"
#include "devices/omptarget/Runtime.h"

namespace ompjit::devices::omptarget {

/// libomptarget owns the mappings, their memory and their reference counts, so an ahead-of-time
/// program shares them. This follows the extents, in order to refuse what libomptarget would abort
/// on, and attaches pointers itself, since libomptarget lets a descriptor's bounds go stale.
/// Sections that are not contiguous are ompjit's alone: libomptarget cannot let them interleave.
class SharedTable final : public BlockTable {
public:
  SharedTable(Device &device, Runtime &runtime, int number)
      : BlockTable(device), runtime(runtime), number(number) {}
  /// Unmaps what it mapped.
  ~SharedTable() override;

  Status enter(std::span<MapEntry> entries) override;
  Status exit(std::span<const MapEntry> entries) override;
  void *find(const void *host) override;

private:
  /// The arguments of one call. All but the first are members of the first.
  struct Items {
    Items(Range range, int64_t type, std::string_view name);
    void add(Range range, int64_t type);

    std::string name;
    std::vector<void *> bases, begins;
    std::vector<int64_t> sizes, types;
  };

  Result<void *> createStorage(Range range, const MapEntry &first) override;
  void destroyStorage(Block &block) override;
  void reconcile(std::span<const MapEntry> entries) override;
  Status share(Range range, void *address) override;
  Status copy(Event::Kind direction, const Transfer &planned) override;

  void call(DataFunction *function, Items items);
  char *mapped(uintptr_t host);
  void reconcileRange(Range range, const char *name);
  Range mappedPart(Range range);
  void release(Block &block, std::span<const MapEntry *const> entries);

  Runtime &runtime;
  int number;
  std::vector<Range> borrowed; ///< By the last construct.
};

} // namespace ompjit::devices::omptarget
