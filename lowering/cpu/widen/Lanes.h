#pragma once

#include "lowering/cpu/analysis/Processor.h"
#include "lowering/cpu/analysis/Shapes.h"
#include "lowering/cpu/widen/Emitter.h"

namespace ompjit::lowering::cpu {

/// The values of a scalar loop body, in one vector copy of it. What is uniform or strided stays in
/// scalar registers, and becomes a vector only where one is asked for.
class Lanes {
public:
  Lanes(Emitter &emitter, const Shapes &shapes, const Processor &processor, unsigned count,
        llvm::Value *firstIndex);

  /// Emits an instruction that is no phi, branch, load or store.
  void emit(llvm::Instruction &instruction);
  /// Records `result` as the vector of a varying value, or as the base of any other.
  void define(llvm::Value *value, llvm::Value *result) { results[value] = result; }

  /// What the first lane has of a value that is not varying, or would have if it were active.
  llvm::Value *base(llvm::Value *value) const { return results.lookup_or(value, value); }
  /// Whether a `Likely` value keeps to its stride; null for any other.
  llvm::Value *holds(llvm::Value *value) const { return conditions.lookup(value); }
  llvm::Value *vector(llvm::Value *value);
  /// One lane's value. Address arithmetic is done again in scalars, which beats extracting it.
  llvm::Value *inLane(llvm::Value *value, unsigned lane, unsigned depth = 0);

  /// A vector of `type`, or a structure of vectors.
  llvm::Type *widened(llvm::Type *type) const;
  llvm::Value *blend(llvm::Value *condition, llvm::Value *chosen, llvm::Value *other);
  /// The lanes of `condition` that are active.
  llvm::Value *active(llvm::Value *condition);
  llvm::Value *any(llvm::Value *condition);
  /// The active lanes, as the bits of an integer.
  llvm::Value *activeBits();

  Emitter &emitter;
  const Shapes &shapes;
  const unsigned count;
  llvm::Value *mask = nullptr; ///< The lanes that run the code being emitted; null for all.

private:
  using Operand = llvm::function_ref<llvm::Value *(llvm::Value *)>;
  llvm::Instruction *copy(llvm::Instruction &instruction, Operand operandFor);
  llvm::Value *advance(llvm::Value *value, llvm::Value *distance);
  llvm::Value *atLane(llvm::Value *value, unsigned lane);
  llvm::Value *splat(llvm::Value *value);
  llvm::Value *insert(llvm::Value *vector, llvm::Value *value, llvm::Value *lane);
  void emitLikely(llvm::Instruction &instruction);
  llvm::Value *widen(llvm::Instruction &instruction);
  llvm::Value *widenCall(llvm::CallInst &call);
  llvm::Value *laneByLane(llvm::Instruction &instruction);

  const Processor &processor;
  llvm::Value *firstIndex;
  llvm::DenseMap<llvm::Value *, llvm::Value *> results, conditions;
  /// The true vectors of `Likely` values, kept only while one request is served, since the next
  /// may come from a block that this one does not dominate.
  llvm::DenseMap<llvm::Value *, llvm::Value *> *recomputed = nullptr;
};

} // namespace ompjit::lowering::cpu
