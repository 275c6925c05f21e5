// Bounds on input, far above real use. MLIR and LLVM recurse on nesting, and some of their work
// follows a type's full expansion.
#pragma once

#include "lowering/input/Lexer.h"

#include <optional>

namespace ompjit::lowering {

constexpr size_t maxSourceBytes = size_t(256) << 20;
constexpr size_t maxSourceParts = 4096;
/// Of brackets, of operators in one affine expression, and of aliases, together.
constexpr size_t maxNesting = 2048;
constexpr size_t maxTypeTokens = size_t(1) << 20;
/// Enough for `maxNesting` in every pass. Only the pages that are used cost memory.
constexpr unsigned compilerStackBytes = 256 << 20;

/// Finds the first place where `text` passes a limit, in one pass and without recursion.
std::optional<TextFault> findExcess(llvm::StringRef text);

} // namespace ompjit::lowering
