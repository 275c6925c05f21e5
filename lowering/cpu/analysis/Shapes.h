#pragma once

#include "lowering/cpu/analysis/ControlTree.h"
#include "lowering/cpu/analysis/Privates.h"

namespace ompjit::lowering::cpu {

/// How a value differs among the lanes that are active where it is used.
struct Shape {
  enum Kind : uint8_t {
    Strided, ///< Lane k holds base + k * stride, in the wrapping arithmetic of its type.
    Likely,  ///< The same, except near a boundary: a wrap, a clamp, a modulus. Tested at run time.
    Varying,
  };
  Kind kind = Strided;
  int64_t stride = 0;

  static Shape varying() { return {Varying}; }
  bool isUniform() const { return kind == Strided && stride == 0; }
  bool isVarying() const { return kind == Varying; }
  bool operator==(const Shape &) const = default;
};

/// What happens to the values and the control flow of a loop when its iterations become lanes.
class Shapes {
public:
  /// Each lane is taken to have a copy of `privates`.
  Shapes(llvm::Loop &loop, Analyses &analyses, llvm::ArrayRef<PrivateArray> privates = {});

  Shape of(const llvm::Value *value) const { return shapes.lookup(value); }

  /// The outermost block that has the same active lanes as `block`, whenever that runs at all.
  llvm::BasicBlock *maskOwner(llvm::BasicBlock *block) const { return owners.at(block); }
  /// Whether lanes can reach `block` by different edges, or at different times.
  bool isDivergentJoin(llvm::BasicBlock *block) const { return divergentJoins.contains(block); }
  /// Whether lanes can leave an inner loop in different iterations.
  bool isDivergent(const llvm::Loop &inner) const { return divergentLoops.contains(&inner); }
  bool branchesUniformly(llvm::BasicBlock *block) const;

  /// The operand that a `Likely` select or clamp is expected to give.
  llvm::Value *likelyChoice(const llvm::Instruction &choice) const;

  llvm::Loop &loop;
  const ControlTree tree;

private:
  bool keepsLanesTogether(llvm::BasicBlock *from, llvm::BasicBlock *to) const;
  void spreadAddress(const llvm::Instruction &address, Shape shape);
  void findOwner(llvm::BasicBlock *block);
  bool findDivergentLoops();
  Shape derive(const llvm::Instruction &instruction) const;
  Shape derivePhi(const llvm::PHINode &phi) const;
  Shape deriveArithmetic(const llvm::Instruction &instruction) const;

  llvm::LoopInfo &loops;
  llvm::DenseMap<const llvm::Value *, Shape> shapes;
  llvm::DenseMap<llvm::BasicBlock *, llvm::BasicBlock *> owners;
  llvm::SmallPtrSet<llvm::BasicBlock *, 8> divergentJoins;
  llvm::SmallPtrSet<const llvm::Loop *, 4> divergentLoops;
};

} // namespace ompjit::lowering::cpu
