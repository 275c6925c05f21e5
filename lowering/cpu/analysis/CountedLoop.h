#pragma once

#include "lowering/ir/Analyses.h"

namespace ompjit::lowering::cpu {

/// A loop in the one form that the lane passes change. Its index is the only value that passes from
/// one iteration to the next, and no value leaves it.
///
///   header:  %index = phi i64 [begin, preheader], [%next, latch]
///            ...
///   latch:   %next = add %index, 1
///            br (%next < end), header, exit
class CountedLoop {
public:
  /// Brings a rotated loop into this form, counting from zero, if it can be done. Takes outer loops
  /// before inner ones.
  static bool normalise(llvm::Loop &loop, Analyses &analyses);
  static bool canNormalise(llvm::Loop &loop, Analyses &analyses);
  /// Recognises a loop that `normalise` has accepted.
  static std::optional<CountedLoop> match(llvm::Loop &loop);

  llvm::Value *begin() const { return index->getIncomingValueForBlock(loop->getLoopPreheader()); }
  llvm::Value *end() const { return test->getOperand(1); }
  void setRange(llvm::Value *begin, llvm::Value *end) const;

  /// Whether `instruction` only serves to count the iterations.
  bool isControl(const llvm::Instruction *instruction) const {
    return instruction == next || instruction == test ||
           instruction == loop->getLoopLatch()->getTerminator();
  }

  llvm::Loop *loop;
  llvm::PHINode *index;
  llvm::Instruction *next;
  llvm::ICmpInst *test;
};

} // namespace ompjit::lowering::cpu
