#pragma once

#include "mlir/IR/SymbolTable.h"

namespace ompjit::lowering {

/// What code may do to the memory behind an address.
struct Accesses {
  bool reads = false, writes = false;
  bool atomic = false;       ///< Some access is an atomic construct or instruction.
  bool indexes = false;      ///< An offset is added that is not a constant.
  bool loadsPointer = false; ///< A pointer is read from it.
  bool escapes = false;      ///< It goes where it cannot be followed; implies reads and writes.

  bool any() const { return reads || writes; }
};

struct AccessQuery {
  /// A Fortran descriptor lies there, which most of Fortran's runtime only reads.
  bool descriptor = false;
  llvm::SmallVector<mlir::Operation *, 1> ignored;
  bool ofData = false; ///< Asks about the memory that the descriptor there points to.
  /// If given, gets the addresses of the local memory that may hold the address.
  llvm::SmallVectorImpl<mlir::Value> *holders = nullptr;
};

/// Follows `address` through offsets, branches, calls, privatisers and local descriptors.
Accesses findAccesses(mlir::Value address, const mlir::SymbolTable &symbols,
                      const AccessQuery &query = {});

} // namespace ompjit::lowering
