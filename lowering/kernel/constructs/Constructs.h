#pragma once

#include "abi/Image.h"
#include "abi/Kernel.h"
#include "mlir/IR/BuiltinOps.h"

#include "llvm/IR/DataLayout.h"

namespace ompjit::lowering {

struct ConstructOptions {
  const llvm::DataLayout &layout;
  bool gpu = false; ///< Deal iterations out one by one, not in blocks.
  const Variant &variant;
  bool checked = false; ///< Leave the marks of RaceMarks.h.
};

/// Refuses, with its location, whatever `lowerConstructs` cannot lower.
mlir::LogicalResult checkKernel(mlir::ModuleOp module);

/// Replaces every `omp` op of a kernel module with plain code and calls of the device library.
/// Notes in the image the scratch and the grid that the result needs.
///
///   omp.parallel {                     call @ompjit.region.1(...)
///     omp.wsloop { body }       =>     ...
///   }                                  func @ompjit.region.1 { for (my iterations) body }
///
/// The result is right as it stands for teams of one thread. team/ makes it use the others.
void lowerConstructs(mlir::ModuleOp module, const ConstructOptions &options, Image &image);

} // namespace ompjit::lowering
