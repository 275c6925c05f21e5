// Array values in HLFIR, taken one element at a time.
#pragma once

#include "flang/Optimizer/Builder/FIRBuilder.h"
#include "flang/Optimizer/Builder/HLFIRTools.h"

namespace ompjit::lowering::arrays {

/// Builds before a statement, with its location.
class ArrayBuilder : public fir::FirOpBuilder {
public:
  explicit ArrayBuilder(mlir::Operation *statement);

  template <typename Op, typename... Arguments>
  Op make(Arguments &&...arguments) {
    return Op::create(*this, location, std::forward<Arguments>(arguments)...);
  }

  mlir::Value index(int64_t value);
  mlir::Value asIndex(mlir::Value value);
  mlir::Value compare(mlir::arith::CmpIPredicate predicate, mlir::Value a, mlir::Value b);
  llvm::SmallVector<mlir::Value> extentsOf(mlir::Value array);

  /// What a pointer or allocatable leads to, or the value of a scalar number.
  mlir::Value resolve(mlir::Value entity);

  /// The address of a variable's element. Indices start at 1.
  mlir::Value addressOf(mlir::Value array, mlir::ValueRange indices);

  /// The value of an element. A scalar is all its own elements.
  mlir::Value readElement(mlir::Value array, mlir::ValueRange indices);

  /// The same, computed on the spot if possible.
  mlir::Value elementOf(mlir::Value array, mlir::ValueRange indices);

  /// Puts an expression whose elements `compute` gives in the place of `op`.
  void replaceByElements(mlir::Operation *op, mlir::ValueRange extents,
                         llvm::function_ref<mlir::Value(llvm::SmallVector<mlir::Value>)> compute);

  /// Makes a loop over each extent, and goes on inside the innermost.
  hlfir::LoopNest enterLoops(mlir::ValueRange extents);

  /// `to = from`, where the two do not overlap.
  void copy(mlir::Value from, mlir::Value to, mlir::ValueRange extents);

  /// Memory for an array, which `fir.freemem` releases.
  mlir::Value allocate(mlir::Type element, mlir::ValueRange extents);
  mlir::Value declare(mlir::Value memory, mlir::ValueRange extents);

  /// Calls `use` with a temporary that holds the value of `from`.
  void withCopy(mlir::Value from, mlir::Type element, mlir::ValueRange extents,
                llvm::function_ref<void(mlir::Value)> use);

  mlir::Location location;
};

/// The number of elements, if the extents are constants and it is at most `most`.
std::optional<int64_t> countUpTo(int64_t most, mlir::ValueRange extents);

/// Whether the elements of a Fortran entity are numbers, or records whose assignment copies bits.
bool hasPlainElements(mlir::Value entity, const mlir::SymbolTable &symbols);

/// A component that is a record might have an assignment of its own.
bool isRecordOfNumbers(mlir::Type type);

/// Flang shares the array statements of these constructs among threads, if it has lowered them.
bool isSharedWork(mlir::Operation *op);

/// The op that gives `array`, if its elements may be computed in any order, or not at all.
hlfir::ElementalOp asElemental(mlir::Value array);

/// Whether computing an element of an expression again costs about as much as loading it.
bool isCheapToRepeat(mlir::Value array);

/// Erases the op that gives `array`, if it is such a one and nothing needs its elements.
void eraseIfUnused(mlir::Value array);

/// Computes each element of an array expression where it is used, so that it needs no temporary.
/// Unlike Flang's pass, it also does so for several uses, as `MAXVAL` makes.
///
///   %e = hlfir.elemental { f(i) }
///   ... hlfir.apply %e, j ...          =>     ... f(j) ...
///
/// Sound because nothing in a statement may change what the rest of its expressions read.
void inlineElementals(mlir::ModuleOp module);

} // namespace ompjit::lowering::arrays
