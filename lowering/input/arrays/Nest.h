// An array statement is first written as the loops that it would ideally be, with no temporary.
// Their dependences then show whether they do what Fortran asks, which is to read all of a
// statement's operands before storing any of its results.
#pragma once

#include "lowering/input/arrays/Elements.h"

namespace ompjit::lowering::arrays {

struct Place;

/// Such loops, for one statement or several.
struct Nest {
  /// As the builder's function of that name, for loops that belong to the nest.
  llvm::SmallVector<mlir::Value> enterLoops(ArrayBuilder &builder, mlir::ValueRange extents);

  mlir::Operation *outermost() const { return loops.front(); }

  /// The loops over the elements that are assigned, outer ones first.
  llvm::SmallVector<fir::DoLoopOp> loops;
  llvm::SmallVector<hlfir::AssignOp> stores;
  /// Ops that run before the loops, though they should follow so many of the stores.
  llvm::SmallVector<std::pair<mlir::Operation *, size_t>> hoisted;
};

/// What it takes for a nest to be right.
struct Conditions {
  /// For the loops whose order matters, whether they must run backwards.
  llvm::SmallDenseMap<mlir::Operation *, bool> isReversed;
  /// Arrays that must not overlap, which only the running program can tell.
  llvm::SmallVector<std::pair<mlir::Value, mlir::Value>> apart;
  /// Whether the nest may read memory that it assigns to.
  bool readsResults = false;

  bool areNone() const { return isReversed.empty() && apart.empty(); }
};

class Dependences {
public:
  explicit Dependences(mlir::ModuleOp module) : symbols(module) {}

  /// Nothing if the nest is wrong, or cannot be shown to be right.
  std::optional<Conditions> conditionsOf(const Nest &nest);

  /// Whether nothing in `op` can read or write any part of `variable`.
  bool cannotTouch(mlir::Operation *op, mlir::Value variable);

  /// Whether `op` calls a procedure that is neither pure nor Fortran's own.
  bool hasSideEffects(mlir::Operation *op);

  const mlir::SymbolTable symbols;

private:
  mlir::func::FuncOp calleeOf(mlir::Operation *call) const;
  bool isRuntimeCall(mlir::Operation *call) const;
  bool readsOnlyArguments(mlir::Operation *call);
  bool mayReachUnseen(mlir::Operation *op, const Place &place);

  llvm::DenseMap<mlir::Operation *, bool> readsOnlyArgumentsOf;
};

/// Makes the nest meet its conditions. If they need a test, returns the branch for when it fails.
mlir::Block *meet(const Conditions &conditions, const Nest &nest);

/// Can undo what is built before a statement.
class Trial {
public:
  explicit Trial(mlir::Operation *statement)
      : statement(statement), previous(statement->getPrevNode()) {}

  void undo() const {
    while (statement->getPrevNode() != previous)
      statement->getPrevNode()->erase();
  }

private:
  mlir::Operation *statement, *previous;
};

} // namespace ompjit::lowering::arrays
