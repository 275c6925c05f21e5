// What every device has from the start.
#pragma once

#include "lowering/offload/SiteBuilder.h"

namespace ompjit::lowering {

/// Fills in `Offloading::typeTables`. A descriptor that host code made points to the host's table,
/// so a kernel that follows that pointer needs it translated, like the base address.
void findTypeTables(Offloading &offloading);

/// Fills in `Offloading::changedGlobals`. If one kernel points a declare-target pointer somewhere,
/// the next must find it so, and cannot be given the host's descriptor by value.
void findChangedGlobals(Offloading &offloading);

/// Adds the site that lists the declare-target variables and the type tables.
void describeGlobals(Offloading &offloading);

} // namespace ompjit::lowering
