#pragma once

#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// Gives the module another data layout, and leaves each byte of its data where it was. A kernel
/// shares records with the host, so they keep the host's padding. For `{i32, i128}` on AMDGPU:
///
///   getelementptr %record, ptr %a, i64 %i, i32 1    =>    getelementptr i8, ptr %a, (32 * %i + 16)
///   alloca %record                                  =>    alloca [32 x i8], align 16
///   load %record                                    =>    a load of each member
///   global %record {1, 2}                           =>    global <{1, [12 x i8] 0, 2}>
///
/// Types that the two layouts agree on are left alone. No parameter may be `byval` of another.
void changeLayout(llvm::Module &module, const llvm::DataLayout &layout);

} // namespace ompjit::lowering
