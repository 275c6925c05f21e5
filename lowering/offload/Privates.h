// The `private` clause of a target.
#pragma once

#include "lowering/offload/Entry.h"
#include "lowering/offload/Maps.h"

namespace ompjit::lowering {

/// The block argument of each of a target's maps.
using MapArguments = llvm::MapVector<mlir::Operation *, mlir::Value>;

enum class Privacy { Shared, Copied, Uninitialised };

/// What the engine has to pass for the private variables.
struct Privates {
  struct Original {
    mlir::Value value, host;
    mlir::Type type;
  };

  /// The maps whose private copy the engine makes.
  llvm::DenseMap<mlir::Operation *, Privacy> privacy;
  /// The maps of privatisers, and whether they are read.
  llvm::DenseMap<mlir::Operation *, bool> sources;
  std::vector<Original> unmapped;
};

/// Removes the clause. A privatiser that only allocates and copies is left to the engine, and any
/// other runs at the kernel's start: in each team, or in one for all if they could tell.
mlir::FailureOr<Privates> privatiseTarget(Entry &entry, mlir::omp::TargetOp target,
                                          const Closure &closure, std::vector<MapItem> &items,
                                          const MapArguments &arguments);

} // namespace ompjit::lowering
