// The units of a job on all cores, each Fortran module before its users.
#pragma once

#include "engine/flang/Job.h"

#include <functional>

namespace ompjit::engine {

/// What a unit is shown of the others. It can depend on nothing else of theirs.
struct View {
  /// Those that it uses, and theirs. If that proves too few it is shown all.
  ModuleFiles modules;
};

/// Hands over the modules that a unit defines. Their users start while its work goes on.
using Publish = std::function<void(ModuleFiles)>;
/// Unless it fails, it must publish once.
using Work = std::function<Status(size_t unit, const View &, const Publish &)>;

/// Gives all that was published, or the error of the first unit that failed.
Result<ModuleFiles> runInModuleOrder(const Job &job, const Work &work);

} // namespace ompjit::engine
