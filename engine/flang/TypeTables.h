// The run-time tables of derived types, in HLFIR for which Flang has left each to the file that
// defines its type.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace ompjit::engine {

/// Whether every table that `mlir` may need is in it, or is sure to come with a module whose file
/// `isOurs`. A kind of a parameterised type, or a type within an interface, comes with none.
bool areTypeTablesAmong(llvm::StringRef mlir,
                        llvm::function_ref<bool(const std::string &moduleFile)> isOurs);

} // namespace ompjit::engine
