#pragma once

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/ConstantRange.h"

namespace ompjit::lowering::cpu {

/// The values that integers may have at one point of a loop nest's run.
class Ranges {
public:
  explicit Ranges(llvm::ScalarEvolution &evolution) : evolution(evolution) {}

  llvm::ConstantRange of(const llvm::SCEV *expression, unsigned depth = 0) const;

  /// Where `block` is sure to go next. Null if it may go either way.
  llvm::BasicBlock *successorOf(llvm::BasicBlock &block) const;

  /// The iteration that each loop is in, where that is known.
  llvm::SmallDenseMap<const llvm::Loop *, uint64_t> trips;
  /// What the other values that those loops pass on from trip to trip are now.
  llvm::SmallDenseMap<const llvm::Value *, llvm::ConstantRange> carried;
  /// One unknown, and the values that it is supposed to have.
  std::optional<std::pair<const llvm::SCEV *, llvm::ConstantRange>> supposed;

private:
  llvm::ConstantRange ofUnknown(const llvm::Value &value, unsigned width, unsigned depth) const;

  llvm::ScalarEvolution &evolution;
};

} // namespace ompjit::lowering::cpu
