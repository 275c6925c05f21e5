#pragma once

#include "lowering/support/Options.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// The contexts of one run of a pipeline, and the first error reported in either.
///
/// A pass reports with `mlir::emitError`, `emitUnsupported` or `report`, and fails.
class Compilation {
public:
  /// Runs `pipeline` in new contexts. An LLVM fatal error abandons them and becomes an error.
  static Status run(const Options &options, llvm::function_ref<Status(Compilation &)> pipeline);

  /// Runs, times and shows one step of a pipeline. `module` may be null before the step.
  Status step(llvm::StringRef name, const mlir::OwningOpRef<mlir::ModuleOp> &module,
              llvm::function_ref<mlir::LogicalResult()> action);
  Status step(llvm::StringRef name, const std::unique_ptr<llvm::Module> &module,
              llvm::function_ref<mlir::LogicalResult()> action);

  /// Keeps `error` if it is the first, and fails.
  mlir::LogicalResult report(Error error);

  const Options &options;
  mlir::MLIRContext mlir{mlir::MLIRContext::Threading::DISABLED};
  llvm::LLVMContext llvm;

private:
  explicit Compilation(const Options &options);
  Status runStep(llvm::StringRef name, llvm::function_ref<mlir::LogicalResult()> action,
                 llvm::function_ref<bool()> isValid,
                 llvm::function_ref<void(llvm::raw_ostream &)> print);

  std::optional<Error> firstError;
};

/// The first file position within `location`.
SourceLocation toSourceLocation(mlir::Location location);

} // namespace ompjit::lowering
