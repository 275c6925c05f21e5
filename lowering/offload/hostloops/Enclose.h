#pragma once

#include "lowering/offload/Closure.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering {

/// Puts a parallel region into an `omp.target if(false)`, with the maps that a target region of the
/// source would have had. They move nothing, but they let descriptors and memrefs travel by value,
/// and tell the launch where each array lies, so that it can see that none overlap.
///
/// | The region captures | Its map |
/// |---|---|
/// | A fixed descriptor or a memref, or any of its fields | That descriptor |
/// | A variable on the stack or the heap, or a global | Its bytes |
/// | An argument that Fortran says nothing else reaches | Its first byte |
/// | One of `scalars`, or any other value | A copy |
///
/// An address of the last kind could lead anywhere, so the kernel then assumes overlap.
void encloseInTarget(mlir::omp::ParallelOp parallel, const Closure &closure,
                     const llvm::DenseMap<mlir::Value, mlir::Type> &scalars,
                     const mlir::SymbolTable &symbols);

} // namespace ompjit::lowering
