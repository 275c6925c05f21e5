// Changes to a nest of two marked loops. Their iterations may run in any order, so these need no
// dependence test. Each leaves the analyses stale.
#pragma once

#include "lowering/cpu/analysis/CountedLoop.h"
#include "lowering/cpu/analysis/Shapes.h"

namespace ompjit::lowering::cpu {

/// Two loops with a rectangular range, and nothing between them that could not be done again.
struct PerfectNest {
  static std::optional<PerfectNest> match(llvm::Loop &outer, Analyses &analyses);

  CountedLoop outer, inner;
  /// The branch that skips an empty inner loop, if there is one, and which way leads into it.
  llvm::BranchInst *guard = nullptr;
  bool entersOnTrue = true;
};

///   for j: for i: body    =>    for i: for j: body
void interchange(const PerfectNest &nest);

///   for j: for i: body    =>    for each chunk of the i: for j: for i in that chunk: body
void tile(const PerfectNest &nest, uint64_t chunk);

/// Makes the outer loop an ordinary one, inside the other, a chunk at a time; all of it if `chunk`
/// is 0. What was the outer loop's header is then that of the marked loop.
///
///   for j: for i: body    =>    for each chunk of the j: for i: for j in that chunk: body
void sinkOuter(const PerfectNest &nest, uint64_t chunk);

/// Whether all iterations of a loop take the same path through it, and may be done twice at once.
bool canJam(const Shapes &shapes);

/// Runs `rows` iterations at a time, instruction by instruction, and what they share only once.
///
///   for j:                              for j step 2:   j' = min(j + 1, last)
///     for k: t += a(k) * b(k, j)   =>     for k: x = a(k); t += x * b(k, j); t' += x * b(k, j')
///     c(j) = t                            c(j) = t; c(j') = t'
///
/// Rows past the end repeat the last one. In lockstep they read what it reads and write what it
/// writes, so there is no remainder loop to compile.
void jam(const CountedLoop &counted, const Shapes &shapes, unsigned rows);

} // namespace ompjit::lowering::cpu
