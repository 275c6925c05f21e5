// The mapper that applies to a Fortran record where no clause names one.
#pragma once

#include "flang/Optimizer/Dialect/FIRType.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering {

/// Whether the compiler, and not the user, wrote this mapper to reach a type's components.
bool isPredefined(mlir::omp::DeclareMapperOp mapper);

/// Finds the default mappers that a file declares, and writes the predefined ones on demand.
class DefaultMappers {
public:
  explicit DefaultMappers(mlir::ModuleOp module);

  /// Whether the elements of `type` are records whose bytes alone are not all that must be mapped.
  bool needsMapper(mlir::Type type);
  /// Whether the user has declared a default mapper for the type of `map`, where that stands.
  bool isDeclared(mlir::omp::MapInfoOp map) const;

  /// Gives `map` the default mapper that is declared for its type where it stands, or else the
  /// predefined one. A map that has a mapper, or needs none, stays as it is.
  void attachDefault(mlir::omp::MapInfoOp map);
  /// The same, but only ever the predefined mapper, which brings all allocatable components.
  void attachPredefined(mlir::omp::MapInfoOp map);

private:
  mlir::StringAttr findDeclared(fir::RecordType record, llvm::StringRef scope) const;
  bool needsPredefined(fir::RecordType record);
  mlir::StringAttr writePredefined(fir::RecordType record, mlir::Location location);
  void attach(mlir::omp::MapInfoOp map, llvm::StringRef scope);

  mlir::ModuleOp module;
  llvm::DenseMap<mlir::Type, llvm::SmallVector<mlir::StringAttr, 1>> declared;
  llvm::DenseMap<mlir::Type, mlir::StringAttr> predefined;
  llvm::DenseMap<mlir::Type, bool> needs;
};

} // namespace ompjit::lowering
