#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering::cpu {

/// Notes that the first stride of a Fortran descriptor in memory, such as a pointer component's, is
/// likely to be the size of an element. Specialisation cannot see it, so the lanes test it.
///
///   %base = load %d; %stride = load %d + 40    =>    %stride = expect(load %d + 40, 8)
void expectUnitStrides(llvm::Function &function);

/// The value that was noted for `stride`, if one was.
std::optional<int64_t> expectedStride(const llvm::Value &stride);

} // namespace ompjit::lowering::cpu
