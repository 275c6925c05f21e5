// What must hold of a kernel before its code is generated.
#pragma once

#include "ompjit/Error.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Where a kernel first uses each symbol, and a floating-point type that no GPU has.
class SymbolUses {
public:
  SymbolUses() = default;
  explicit SymbolUses(mlir::ModuleOp module);

  /// Refuses the first thing left in `module` that a GPU can neither call nor compute.
  Status checkSelfContained(const llvm::Module &module) const;

private:
  llvm::StringMap<SourceLocation> firstUses;
  SourceLocation firstWideFloat;
};

} // namespace ompjit::lowering
