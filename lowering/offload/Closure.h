// Which symbols a kernel can reach.
#pragma once

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace ompjit::lowering {

/// What some code does, as far as launching it is concerned.
struct Behaviour {
  bool parallel = false; ///< It opens a parallel region.
  bool critical = false;
  bool atomic = false;
  bool callsIndirectly = false;
  bool makesPointers = false;  ///< It turns integers into addresses.
  mlir::LocationAttr offloads; ///< Where it has a `target` or data construct, if anywhere.
};

struct Closure {
  llvm::SetVector<mlir::Operation *> symbols;
  /// The variables and functions among them whose addresses come from the host.
  llvm::SetVector<mlir::Operation *> addressed;
  Behaviour behaviour;
};

/// The references among the symbols of a module, as they are when this is made.
class SymbolGraph {
public:
  explicit SymbolGraph(mlir::ModuleOp module);

  /// Of `code`, and of the privatisers that `construct` names, if it is given.
  Closure closureOf(mlir::Region &code, mlir::Operation *construct = nullptr) const;

  /// What the symbol's own code or initial value names.
  llvm::ArrayRef<mlir::Operation *> usesOf(mlir::Operation *symbol) const {
    return summaries.at(symbol).uses.getArrayRef();
  }

  /// Of the symbol's own code.
  Behaviour behaviourOf(mlir::Operation *symbol) const {
    auto found = summaries.find(symbol);
    return found == summaries.end() ? Behaviour() : found->second.behaviour;
  }

  /// Whether `global` has a copy on every device from the start: it is `declare target` without
  /// `link`, or it is the saved local of a function that a kernel calls.
  bool isResident(mlir::LLVM::GlobalOp global, const Closure &closure) const;

  mlir::SymbolTable table;

private:
  struct Summary {
    llvm::SetVector<mlir::Operation *> uses, functionAddresses;
    llvm::SetVector<mlir::Type> indirectCalls;
    Behaviour behaviour;
  };
  void summarise(mlir::Operation *op, Summary &summary) const;

  llvm::DenseMap<mlir::Operation *, Summary> summaries;
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> soleUser; ///< Null if there are several.
  /// The `declare target` functions whose address is taken, by type.
  llvm::DenseMap<mlir::Type, llvm::SetVector<mlir::Operation *>> indirectCallees;
};

/// Whether `op` is a `target` or one of the four data constructs.
bool isOffloading(mlir::Operation *op);

bool isDeclareTarget(mlir::Operation *symbol);
bool isLinked(mlir::Operation *symbol); ///< `declare target link`

/// Whether `symbol` is the table in which Flang describes a derived type to its runtime, or a
/// literal or default value whose descriptors point to one.
bool isTypeTable(mlir::Operation *symbol);

/// What the source calls a symbol.
std::string sourceName(llvm::StringRef symbol);

} // namespace ompjit::lowering
