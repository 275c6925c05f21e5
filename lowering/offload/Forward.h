#pragma once

#include "lowering/support/Builder.h"

namespace ompjit::lowering {

/// The value of `type` that lies `offset` bytes into `words`, each an `i64` or a pointer. Null if
/// it does not fit them.
mlir::Value composeFromWords(Builder &builder, mlir::Type type, mlir::ValueRange words,
                             int64_t offset, const mlir::DataLayout &layout);

/// Replaces loads from `object`, which holds `words` and is never written, by those words. Local
/// copies of it are seen through, and go once nothing reads them.
///
///   memcpy(%copy, %object)
///   %extent = load %copy[0, 7, 0, 1]    =>    use(words[4])
///   use(%extent)
///
/// A parameter then needs no memory, so it never has to be shared among a team's threads.
void forwardLoads(mlir::Value object, mlir::ValueRange words, const mlir::SymbolTable &symbols,
                  const mlir::DataLayout &layout);

/// Takes apart aggregates that were just put together, and erases unused `llvm` ops.
void removeDeadCode(mlir::Region &region);

} // namespace ompjit::lowering
