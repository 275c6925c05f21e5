#pragma once

#include "lowering/cpu/analysis/Refusal.h"
#include "lowering/cpu/proof/Meetings.h"

namespace ompjit::lowering::cpu {

/// What a proof takes for granted.
struct Proof {
  /// Given: the outermost loop that a check at run time may stand before. Null allows no check.
  const llvm::Loop *outermostChecked = nullptr;

  Conditions conditions;
  /// Stack arrays of which each iteration must have a copy.
  llvm::SmallVector<llvm::AllocaInst *> scratch;
};

/// Tries to prove, with no help from a directive, that no iteration of a loop touches memory that
/// another writes. Nothing if that holds.
///
///   do i = 1, n;  c(i, j) = c(i, j) + a(i, k) * b(k, j)      if c overlaps neither a nor b
///
/// With `proof`, a loop also passes that needs what is then noted there. So does one whose
/// iterations meet in ways that lanes leave in order, since they do each statement for the first
/// lane first. Such a statement is in no inner loop, and nothing else there touches its memory:
///
///   a(k(i)) = i          atomic: h(k(i)) += x(i)          if (x(i) < 0) print *, i
std::optional<Refusal> findDependence(llvm::Loop &loop, Analyses &analyses, Proof *proof = nullptr);

} // namespace ompjit::lowering::cpu
