// The memory that each iteration of a marked loop uses as scratch, so that each lane needs a copy.
#pragma once

#include "lowering/cpu/analysis/Refusal.h"
#include "lowering/ir/Analyses.h"
#include "lowering/ir/OwnMemory.h"

namespace ompjit::lowering::cpu {

/// A stack variable or a block of the heap, whose size does not change while the loop runs.
struct PrivateArray {
  llvm::Instruction *memory;
  MemoryUses uses;
  std::optional<uint64_t> bytes; ///< Nothing if only the run knows.
  /// The copies lie element beside element, in units of this many bytes. If it is 0 they lie one
  /// after another, since something needs the address of a whole copy.
  int64_t elementSize = 0;
};

/// Nothing if some memory needs copies that cannot be made, and the reason in `why`.
///
/// Copies are sound because of the loop's facts: an iteration relies on nothing that another has
/// left in private memory. They can stand for memory that is touched only inside the loop.
std::optional<llvm::SmallVector<PrivateArray, 1>> findPrivates(llvm::Loop &loop, Analyses &analyses,
                                                               Refusal &why);

/// The offsets in bytes that an access of `array` can have, if they are so few that choosing among
/// them beats a gather. Fortran promises that a subscript is within bounds. Else nothing.
llvm::SmallVector<int64_t> fewOffsetsOf(llvm::Instruction &access, const PrivateArray &array,
                                        Analyses &analyses);

} // namespace ompjit::lowering::cpu
