#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering {

/// Passes by value the fields of each variable that a wide region only reads.
///
///   call @region(%descriptor)    =>    %base = load %descriptor
///                                      call @region(poison, %base)
///
/// Descriptors and by-copy scalars thus stay in registers, and need neither team memory nor a
/// barrier.
void passCapturesByValue(llvm::Function &entry);

} // namespace ompjit::lowering
