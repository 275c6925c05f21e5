#pragma once

#include "lowering/fortran/Settings.h"
#include "lowering/fortran/rewrites/concurrent/Plan.h"

namespace ompjit::fortran {

/// Lines that stop the program if a variable of a loop on the host is present on a device with
/// memory of its own. Scalars that the loop only reads are left out, as a kernel too would get the
/// host's value. Empty if there is nothing to check.
std::string checkOfMappedData(const Plan &plan, const std::vector<int> &sourceLines,
                              ParallelLoops place);

} // namespace ompjit::fortran
