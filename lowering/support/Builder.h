#pragma once

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace ompjit::lowering {

/// Builds `llvm` dialect code, with control flow as blocks. The insertion point must be in a region
/// that may have several.
class Builder : public mlir::ImplicitLocOpBuilder {
public:
  /// Inserts before `op`, at its location.
  explicit Builder(mlir::Operation *op) : ImplicitLocOpBuilder(op->getLoc(), op) {}
  /// Inserts at the start of `block`.
  Builder(mlir::Location location, mlir::Block *block)
      : ImplicitLocOpBuilder(location, block, block->begin()) {}

  template <typename Op, typename... Args>
  Op make(Args &&...args) {
    return Op::create(*this, getLoc(), std::forward<Args>(args)...);
  }

  mlir::Type pointerType() { return mlir::LLVM::LLVMPointerType::get(getContext()); }
  mlir::Value constant(mlir::Type type, int64_t value);
  mlir::Value i1(bool value) { return constant(getI1Type(), value); }
  mlir::Value i32(int64_t value) { return constant(getI32Type(), value); }
  mlir::Value i64(int64_t value) { return constant(getI64Type(), value); }
  mlir::Value null() { return make<mlir::LLVM::ZeroOp>(pointerType()); }

  /// Truncates or extends an integer.
  mlir::Value resize(mlir::Value value, mlir::Type type, bool isSigned = true);
  mlir::Value compare(mlir::LLVM::ICmpPredicate predicate, mlir::Value left, mlir::Value right);
  mlir::Value load(mlir::Type type, mlir::Value address);
  void store(mlir::Value value, mlir::Value address);
  /// The address of element `index` of an array of `type`.
  mlir::Value element(mlir::Type type, mlir::Value base, mlir::LLVM::GEPArg index);

  /// A stack slot for `count` values, at the start of the enclosing function or outlined region.
  mlir::Value allocate(mlir::Type type, int64_t count = 1);

  /// Calls a function, which is declared if the module lacks it. No `result` means void.
  mlir::Value call(llvm::StringRef name, mlir::ValueRange arguments, mlir::Type result = {});

  /// The number of iterations of a loop, as an unsigned i64. The step may have either sign.
  mlir::Value tripCount(mlir::Value lower, mlir::Value upper, mlir::Value step, bool inclusive);

  /// Moves what follows the insertion point to a new block. The old one is left open, and the
  /// insertion point at its end.
  mlir::Block *split();
  void ifThen(mlir::Value condition, llvm::function_ref<void()> then,
              llvm::function_ref<void()> otherwise = nullptr);
  /// `for (i = begin; i < end; i += step)`, unsigned. Gives the branch that closes the loop.
  mlir::Operation *loop(mlir::Value begin, mlir::Value end, mlir::Value step,
                        llvm::function_ref<void(mlir::Value)> body);
  /// `while (condition()) body()`. Gives the branch that closes the loop.
  mlir::Operation *whileTrue(llvm::function_ref<mlir::Value()> condition,
                             llvm::function_ref<void()> body);

  /// Runs `region` here and gives what it yields. `move` takes its blocks; `copy` clones them.
  llvm::SmallVector<mlir::Value> move(mlir::Region &region, mlir::ValueRange arguments = {});
  llvm::SmallVector<mlir::Value> copy(mlir::Region &region, mlir::ValueRange arguments = {});
};

/// The terminators through which control leaves `region` for its parent.
llvm::SmallVector<mlir::Operation *> exitsOf(mlir::Region &region);

} // namespace ompjit::lowering
