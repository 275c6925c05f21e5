#pragma once

#include "abi/Program.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Where a module first uses each symbol, so that an unresolved one can be reported at its line.
class FirstUses {
public:
  FirstUses() = default;
  explicit FirstUses(mlir::ModuleOp module);

  /// The symbols that the module's translation still needs from outside.
  std::vector<Import> importsOf(const llvm::Module &host) const;

private:
  llvm::DenseMap<llvm::StringRef, mlir::Location> uses;
};

} // namespace ompjit::lowering
