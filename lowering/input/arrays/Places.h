// Which memory a Fortran designator names. Flang's own alias analysis tells neither two components
// apart nor how far apart two subscripts are.
#pragma once

#include "lowering/input/arrays/Values.h"

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering::arrays {

/// Gives `TARGET` to the variables that an internal procedure has from its host, if they are in an
/// `EQUIVALENCE` there. Nothing else in the procedure says that they may overlap.
void markHostEquivalences(mlir::ModuleOp module);

/// A variable, or the target of a pointer, and the way from there to a part of it.
///
///   s%u(2:n, k)(i)    =>    s, component u, view of its allocation, subscripts (i + 1, k)
struct Place {
  explicit Place(mlir::Value address);

  struct Subscript {
    Sum first;
    int64_t stride = 0; ///< Not zero for a triplet from which no element has been picked yet.
  };

  /// Has one of its three members.
  struct Step {
    /// Some part of what came before, with subscripts of its own: a name, an allocation, or a cast.
    mlir::Value view = nullptr;
    mlir::StringAttr component = nullptr;
    llvm::SmallVector<Subscript, 0> subscripts = {};
  };

  enum class Kind : uint8_t { Unknown, Temporary, Variable, Argument, Pointer };
  Kind kind = Kind::Unknown;
  mlir::Value root;
  mlir::SymbolRefAttr global;
  llvm::SmallVector<Step> path;
  mlir::Type elementType;
  bool isTarget = false;
  /// Whether a procedure could reach it other than through its arguments.
  bool isExposed = false;
};

/// For each of some loops, the iteration of one access less that of another, where it is known.
using Distance = llvm::SmallVector<std::optional<int64_t>, 4>;

/// Nothing if two places never overlap. Otherwise they do so only where the `indices` of `second`
/// exceed those of `first` by this distance. Relies on Fortran's rules for pointers and arguments.
std::optional<Distance> overlapOf(const Place &first, const Place &second,
                                  llvm::ArrayRef<mlir::Value> indices, const LoopValues &values);

} // namespace ompjit::lowering::arrays
