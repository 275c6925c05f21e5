// Loading the application's own MLIR modules. This header needs the application's MLIR.
#pragma once

#include "ompjit/Engine.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/raw_ostream.h"

namespace ompjit {

/// The module as generic text with its locations. ompjit holds an MLIR of its own, with other type
/// ids, so no object can pass between the two.
inline Source toSource(mlir::ModuleOp module, std::string name = "<module>") {
  Source source{std::move(name), {}, Language::Mlir};
  llvm::raw_string_ostream stream(source.bytes);
  mlir::OpPrintingFlags flags;
  // The application's command line may have asked MLIR to leave large constants out.
  flags.printGenericOpForm().enableDebugInfo().elideLargeElementsAttrs(INT64_MAX);
  module.print(stream, flags);
  return source;
}

inline Result<Module> load(const Engine &engine, mlir::ModuleOp module) {
  Source source = toSource(module);
  return engine.load({&source, 1});
}

} // namespace ompjit
