// Variables that travel in a kernel's slots.
#pragma once

#include "lowering/offload/Accesses.h"
#include "lowering/offload/Entry.h"
#include "lowering/offload/Maps.h"

namespace ompjit::lowering {

/// Larger objects are copied to device memory instead.
constexpr uint64_t largestByValue = 512;

/// Puts a copy of the host's object of `type` at `address` in place of `variable`.
void passCopy(Entry &entry, mlir::Value variable, mlir::Value address, mlir::Type type,
              const std::string &name, bool optional);

/// Puts a copy of the item's descriptor in place of `variable`, with the address of `map` as its
/// base. Gives that address.
mlir::Value passDescriptor(Entry &entry, mlir::Value variable, const MapItem &item, MapWriter &maps,
                           uint32_t map);

/// Makes `map` an accumulator, so that its value need not be copied to the device.
///
///   omp.teams reduction(%sum)    =>    store (%hasBuffer ? %initial : load %sum) -> %sum
///                                      omp.teams reduction(%sum)
///
/// The store is marked, and the lowering of the reduction leaves it to the last team to arrive.
void passInitialValue(Entry &entry, mlir::Value address, uint32_t map, mlir::Type type);

} // namespace ompjit::lowering
