// A value that passes from one iteration to the next, such as a running sum, need not cost a loop
// its lanes. The lanes take turns at the few operations that carry it, and share all the others.
#pragma once

#include "lowering/ir/Analyses.h"

namespace ompjit::lowering::cpu {

/// Moves each recurrence of an innermost loop into a function of its own, whose state is in memory.
///
///   for j:                                for j:
///     r = distance(j)                       r = distance(j)
///     if (r < h) s = s + f(r)      =>       if (r < h) advance(&s, f(r))
///
/// That is sound with lanes too: they make such a call one after another, the first lane first, and
/// nothing else in the loop touches its state. So the sum rounds as it did.
///
/// Tells whether none is left. The control flow stays as it is. The loop must be one that
/// `hasOnlyPlainRecurrences` accepts.
bool outlineRecurrences(llvm::Loop &loop, Analyses &analyses);

/// Whether a loop is innermost and has recurrences, each of which lies in one block and does not
/// decide whether that runs.
bool hasOnlyPlainRecurrences(llvm::Loop &loop, Analyses &analyses);

/// Whether an instruction calls such a function.
bool isRecurrence(const llvm::Instruction &instruction);

/// Inlines those functions again, and erases them.
void inlineRecurrences(llvm::Module &module);

} // namespace ompjit::lowering::cpu
