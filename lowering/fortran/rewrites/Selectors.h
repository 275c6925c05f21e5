// The context selectors of `metadirective` and `declare variant`.
//
// One translation serves every device. So a device is `nohost` and `gpu`, the host is `host` and
// `cpu`, and a device has no `arch` or `isa`, whose names OpenMP leaves to the implementation.
#pragma once

#include "llvm/Frontend/OpenMP/OMPContext.h"

#include <optional>

namespace ompjit::fortran {

struct Selector {
  /// Reads text such as `construct={teams}, user={condition(n > 9)}`. Gives nothing for traits
  /// that cannot be decided here, such as those of `target_device`.
  static std::optional<Selector> read(llvm::StringRef text);

  llvm::omp::VariantMatchInfo traits;
  std::string condition; ///< To be tested when the program runs, unless it is empty.
};

/// The selectors that match, by their positions, from the best to the worst. `constructs` are the
/// traits of the constructs around the place, from the outermost on.
llvm::SmallVector<size_t> rankSelectors(llvm::ArrayRef<Selector> selectors, bool isOnDevice,
                                        llvm::ArrayRef<llvm::omp::TraitProperty> constructs);

} // namespace ompjit::fortran
