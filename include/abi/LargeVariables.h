// How compiled code gets memory for the local variables that are too large for its stack.
#pragma once

namespace ompjit::abi {

/// `ptr (ptr mark, i64 bytes, i64 alignment)`: memory that lasts as long as `mark`, which is a
/// place on the caller's stack.
constexpr const char *allocateVariableSymbol = "__ompjit_allocate_variable";
/// `void (ptr top)`: frees those of this thread's variables whose marks are below `top`.
constexpr const char *releaseVariablesSymbol = "__ompjit_release_variables";

} // namespace ompjit::abi
