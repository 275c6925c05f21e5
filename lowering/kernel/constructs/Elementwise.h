#pragma once

#include "lowering/support/Reduce.h"

namespace ompjit::lowering::constructs {

/// A reduction of an array of fixed size that treats every element alike, as Flang's do. The
/// initialiser and the combiner each have one store of an element, from which this takes its code.
struct Elementwise {
  static std::optional<Elementwise> match(ReductionItem item);

  mlir::Value elementsOf(Builder &builder, mlir::Value copy) const;
  mlir::Value identity(Builder &builder) const;
  mlir::Value combine(Builder &builder, mlir::Value one, mlir::Value other) const;

  /// Whether the combiner leaves alone each element to which only the identity would be added. The
  /// clause may then name a section, and the original's other elements must not be touched.
  bool skipsIdentity() const;
  mlir::Value differsFromIdentity(Builder &builder, mlir::Value element) const;

  mlir::omp::DeclareReductionOp declaration;
  mlir::Type type; ///< An integer or a real.
  uint64_t count;
  mlir::LLVM::StoreOp initialises, combines;
};

} // namespace ompjit::lowering::constructs
