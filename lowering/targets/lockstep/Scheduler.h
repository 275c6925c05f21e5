#pragma once

#include "llvm/IR/Function.h"

namespace ompjit::lowering::lockstep {

/// Lets the lanes of a wavefront wait for one another, and meet at barriers from any control flow,
/// as NVIDIA's hardware does. The entry is cut at each wait, and its pieces become the cases of one
/// loop. Each trip runs every lane that can run as far as its next wait:
///
///   A                    loop:
///   if (divergent) {       if (running) switch (at) {
///     barrier                case 0: A; if (divergent) { at = 1; waits for barrier; break }
///     B                              goto rest
///   }            =>          case 1: B
///   C                        rest:   C; ended
///                          }
///                          if (any lane is running) sleep              ; it had paused
///                          else if (any waits for a shuffle) shuffle   ; and those run again
///                          else if (any waits for a barrier) barrier   ; likewise
///                          else return
///
/// Each lane runs the same instructions in the same order as before. The one barrier and the one
/// shuffle that remain are under conditions that are uniform by construction. Values that live
/// across a wait go through the stack, so code between waits is as fast as it was, and waits are
/// slower.
void scheduleLanes(llvm::Function &entry, unsigned warpWidth);

} // namespace ompjit::lowering::lockstep
