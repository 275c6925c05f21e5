#pragma once

#include "mlir/IR/Diagnostics.h"

namespace ompjit::lowering {

/// Like `mlir::emitError`, for valid input that ompjit cannot compile. Whatever its words, the
/// error gets the kind `ErrorKind::Unsupported`.
mlir::InFlightDiagnostic emitUnsupported(mlir::Location location, const llvm::Twine &message = {});

/// Whether `diagnostic` comes from `emitUnsupported`, or from a feature that MLIR or Flang lacks.
bool isUnsupported(mlir::Diagnostic &diagnostic);

} // namespace ompjit::lowering
