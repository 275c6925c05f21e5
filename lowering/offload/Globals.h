// What every device has from the start.
#pragma once

#include "lowering/offload/SiteBuilder.h"

namespace ompjit::lowering {

/// Fills in `Offloading::typeTables`. A descriptor that host code made points to the host's table,
/// so a kernel that follows that pointer needs it translated, like the base address.
void findTypeTables(Offloading &offloading);

/// Adds the site that lists the declare-target variables and the type tables.
void describeGlobals(Offloading &offloading);

} // namespace ompjit::lowering
