#pragma once

#include "lowering/cpu/analysis/Shapes.h"

namespace ompjit::lowering::cpu {

/// Where the lanes of a load or store lie in memory, at least while a `Likely` address holds.
enum class Layout {
  Uniform,
  Contiguous,
  Reversed,
  Interleaved, ///< A few elements apart: a field of an array of structures.
  Scattered,
};

/// The most elements that the lanes of an interleaved access lie apart.
constexpr int64_t maxInterleaving = 8;

Layout layoutOf(const llvm::Instruction &access, const Shapes &shapes);

/// The size in bytes of what a load or store moves.
int64_t accessSize(const llvm::Instruction &access);

/// How far one access lies beyond another in the same iteration, if that is a constant.
std::optional<int64_t> bytesBetween(llvm::Instruction &from, llvm::Instruction &to,
                                    Analyses &analyses);

/// The distance between the lanes of an interleaved access, in elements.
inline unsigned interleaving(const llvm::Instruction &access, const Shapes &shapes) {
  return shapes.of(llvm::getLoadStorePointerOperand(&access)).stride / accessSize(access);
}

/// The most that one lane of a scattered group moves at once.
constexpr int64_t longestRunBytes = 32;

/// Loads, or stores, of one block that can be made as one: interleaved ones, or scattered ones of
/// neighbouring elements, whose number is then a power of two.
struct AccessGroup {
  /// By field. The first is there; a field that nothing touches is null.
  llvm::SmallVector<llvm::Instruction *> members;
  /// Where all of them take place: at the earliest load, or the latest store.
  llvm::Instruction *anchor;
};

/// Puts every interleaved access in exactly one group, and the scattered ones that have neighbours.
llvm::SmallVector<AccessGroup> groupAccesses(const Shapes &shapes, Analyses &analyses);

} // namespace ompjit::lowering::cpu
