#pragma once

#include "llvm/IR/Instructions.h"

namespace ompjit::lowering {

/// Whether threads read one another's private variables, as `copyprivate` makes them.
bool sharesPrivateVariables(const llvm::Module &module);

/// Whether `spillVariables` may need a context in `function`.
bool maySpill(const llvm::Function &function, bool sharesStacks);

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
