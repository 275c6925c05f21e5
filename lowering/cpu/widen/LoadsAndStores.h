#pragma once

#include "lowering/cpu/analysis/Accesses.h"
#include "lowering/cpu/plan/Prefetches.h"
#include "lowering/cpu/widen/Lanes.h"
#include "lowering/cpu/widen/PrivateCopies.h"

namespace ompjit::lowering::cpu {

/// A store that bypasses the cache while `condition` is true. It is then aligned to a register.
struct Streaming {
  llvm::Instruction *store = nullptr;
  llvm::Value *condition = nullptr;
  llvm::Align alignment;
};

/// Emits the loads and stores of a vector body, each in the cheapest way that its layout allows.
/// None touches the program's memory for an inactive lane.
class LaneMemory {
public:
  LaneMemory(Lanes &lanes, llvm::ArrayRef<AccessGroup> groups, const OwnRows &own,
             const Prefetches &prefetches, Streaming streaming);

  void emit(llvm::Instruction &access);

private:
  /// These give what a load reads, as a vector, and null for a store.
  llvm::Value *emitRegular(llvm::Instruction &access, Layout layout);
  llvm::Value *emitUniform(llvm::Instruction &access);
  llvm::Value *emitScattered(llvm::Instruction &access);
  llvm::SmallVector<llvm::Value *> emitGroup(const AccessGroup &group);
  llvm::SmallVector<llvm::Value *> emitRuns(const AccessGroup &group);
  /// `address`, or some spare memory if that lane is inactive.
  llvm::Value *harmless(llvm::Value *address, unsigned lane);
  /// Fetches what lies `distance` bytes beyond the lanes of `address`.
  void prefetch(llvm::Value *address, llvm::Value *distance);
  llvm::Value *move(llvm::Instruction &access, llvm::Type *type, llvm::Value *address,
                    llvm::Value *mask, llvm::Value *stored);

  Lanes &lanes;
  Emitter &emitter;
  const OwnRows &own;
  const Prefetches &prefetches;
  Streaming streaming;
  llvm::AllocaInst *spare = nullptr;
  llvm::DenseMap<llvm::Instruction *, const AccessGroup *> groupOf;
};

} // namespace ompjit::lowering::cpu
