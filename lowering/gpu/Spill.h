#pragma once

#include "llvm/IR/Instructions.h"

namespace ompjit::lowering {

/// Moves to the device's heap what a GPU's stack cannot hold: large and dynamically sized
/// variables, those in `homeless`, and if `sharesStacks` all whose address escapes. Each is
/// released when its function returns, or the stack is restored past it.
///
///   %a = alloca i32, %n            %a = call @ompjit_push(%top, 4 * %n)
///   ret                      =>    call @ompjit_pop(%top, null)
///                                  ret
void spillVariables(llvm::Function &entry, llvm::ArrayRef<llvm::AllocaInst *> homeless,
                    bool sharesStacks);

} // namespace ompjit::lowering
