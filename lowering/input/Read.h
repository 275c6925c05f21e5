#pragma once

#include "lowering/support/Options.h"

#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// The bytes of one module within a source.
struct SourcePart {
  llvm::StringRef name;
  llvm::StringRef bytes;
  unsigned firstLine = 1;
};

/// Cuts text at each `// -----` line and leaves out the parts that hold only comments.
Result<std::vector<SourcePart>> splitSource(const Source &source);

/// Parses and verifies text or bytecode. Gives null after reporting an error.
mlir::OwningOpRef<mlir::ModuleOp> readModule(const SourcePart &part, mlir::MLIRContext &context);

/// Parses what this build wrote, and takes it on trust.
mlir::OwningOpRef<mlir::ModuleOp> readOwnBytecode(const Source &source, mlir::MLIRContext &context);

} // namespace ompjit::lowering
