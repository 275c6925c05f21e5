// Which memory each address in a kernel's module may lead to.
#pragma once

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/SparseBitVector.h"

namespace ompjit::abi {
struct LibraryFunction;
}

namespace ompjit::lowering::facts {

/// One variable, private copy, kernel parameter or global, or all that one call ever allocates.
using Object = unsigned;
using Objects = llvm::SparseBitVector<>;

/// What `address` is computed from by adding offsets.
mlir::Value baseOf(mlir::Value address);

/// What a call of an external function does.
const abi::LibraryFunction &effectOf(mlir::LLVM::CallOp call);

/// An inclusion-based analysis that ignores the order of statements, the fields of an object and
/// which call a function is in. So its sets may be too large, but are never too small.
class PointsTo {
public:
  /// All that is reached through a pointer that the kernel was given inside its data.
  static constexpr Object foreign = 0;

  explicit PointsTo(mlir::ModuleOp module);

  const Objects &of(mlir::Value value) const;
  /// `objects`, and all that their contents lead to.
  Objects reachableFrom(Objects objects) const;

  /// The address that stands for an object, or the call that allocates it. Null for `foreign`.
  using Origin = llvm::PointerUnion<mlir::Value, mlir::Operation *>;
  Origin originOf(Object object) const { return origins[object]; }
  std::optional<Object> madeBy(Origin origin) const;
  /// Whether the object was there before the kernel began.
  bool isGiven(Object object) const { return given.test(object); }
  /// Whether two sets may share memory. Different objects that are given may overlap.
  bool mayMeet(const Objects &one, const Objects &other) const {
    return one.intersects(other) || (one.intersects(given) && other.intersects(given));
  }
  size_t size() const { return origins.size(); }

  /// Null for an indirect call.
  mlir::LLVM::LLVMFuncOp calleeOf(mlir::LLVM::CallOp call) const;
  /// The privatiser or reduction declaration of each copy that `construct` makes.
  struct Copy {
    mlir::Operation *recipe;
    mlir::Value original, copy;
  };
  llvm::SmallVector<Copy> copiesOf(mlir::Operation *construct) const;

  /// The regions of a recipe that make a copy. Their arguments are the original and the copy.
  static llvm::SmallVector<mlir::Region *, 2> makersOf(mlir::Operation *recipe);

  /// Visits `root` and the ops in it, in the functions that they call and in the recipes that they
  /// name, each once.
  void walkClosure(mlir::Operation *root, llvm::function_ref<void(mlir::Operation *)> visit) const;

private:
  Object objectFor(Origin origin);
  void add(mlir::Value to, const Objects &objects);
  void add(mlir::Value to, Object object);
  void store(const Objects &into, const Objects &objects);
  Objects load(const Objects &from) const;
  void visit(mlir::Operation *op);
  void visitCall(mlir::LLVM::CallOp call);
  void visitExternalCall(mlir::LLVM::CallOp call);
  void visitCopies(mlir::Operation *construct);

  mlir::SymbolTable symbols;
  std::vector<Origin> origins;
  std::vector<Objects> contents;
  llvm::DenseMap<const void *, Object> objects; ///< By origin, or by a global's name.
  llvm::DenseMap<mlir::Value, Objects> targets;
  llvm::DenseMap<mlir::Operation *, Objects> results; ///< Of each function.
  Objects given;
  Objects asIntegers; ///< Whose addresses have become numbers.
  bool changed = false;
};

} // namespace ompjit::lowering::facts
