// Building a site together with the host code that gives its values.
#pragma once

#include "abi/Program.h"
#include "lowering/offload/Closure.h"
#include "lowering/support/Builder.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace ompjit::lowering {

/// What all the constructs of a module share while they are lowered.
struct Offloading {
  Offloading(mlir::ModuleOp module, Program &program)
      : module(module), program(program), layout(module), graph(module) {}

  /// Adds a function or global to the module. Its name may be changed to keep it unique.
  template <typename Op, typename... Args>
  Op define(mlir::Location location, Args &&...args) {
    mlir::OpBuilder builder(module.getContext());
    auto symbol = Op::create(builder, location, std::forward<Args>(args)...);
    graph.table.insert(symbol, module.getBody()->begin());
    return symbol;
  }

  /// Calls an entry point of the engine, with the program's handle before `arguments`.
  mlir::Value callEngine(Builder &builder, llvm::StringRef name, mlir::ValueRange arguments,
                         mlir::Type result = {});

  /// The global whose address this is, or null.
  mlir::LLVM::GlobalOp globalAt(mlir::Value address) const {
    auto name = address.getDefiningOp<mlir::LLVM::AddressOfOp>();
    return name ? graph.table.lookup<mlir::LLVM::GlobalOp>(name.getGlobalName()) : nullptr;
  }
  bool isChangedOnDevice(mlir::Value address) const {
    return changedGlobals.contains(globalAt(address));
  }

  mlir::ModuleOp module;
  Program &program;
  mlir::DataLayout layout;
  SymbolGraph graph;

  struct Mapper {
    uint32_t site;
    mlir::LLVM::LLVMFuncOp function;
  };
  llvm::DenseMap<mlir::Operation *, Mapper> mappers;
  llvm::SetVector<mlir::Operation *> residentGlobals;
  /// The declare-target variables that device code may write, or point elsewhere.
  llvm::DenseSet<mlir::Operation *> changedGlobals;
  /// Flang's tables of derived types and the constants behind them, if a kernel may read one.
  llvm::SetVector<mlir::Operation *> typeTables;
  llvm::StringMap<unsigned> kernelNames;
  llvm::DenseSet<mlir::Value> zeroedDescriptors;
};

class SiteBuilder {
public:
  /// Values are stored just before `construct`: in `array`, or else in a new stack slot.
  SiteBuilder(Offloading &offloading, Site::Kind kind, mlir::Operation *construct,
              mlir::Value array = {});

  /// An integer, which is sign-extended, or a pointer or floating-point value of at most 8 bytes.
  Operand add(mlir::Value value);
  Operand addCopy(mlir::Value address, uint64_t bytes);
  /// The first of `count` values that the engine will write.
  uint32_t reserve(uint32_t count);

  mlir::Value addressOf(uint32_t value);
  /// An operand that is not `Inline`, as an `i64`.
  mlir::Value load(Operand operand);

  /// Adds the `device` and `if` clauses.
  template <typename Op>
  void addChoiceOfDevice(Op op) {
    if (op.getDevice())
      site.device = add(op.getDevice());
    if (op.getIfExpr())
      site.condition = add(op.getIfExpr());
  }

  /// Moves the site into the program, at `index` if that was set aside for it.
  uint32_t finish(std::optional<uint32_t> index = {});

  Offloading &offloading;
  Builder builder;
  Site site;
  mlir::Value values;

private:
  llvm::DenseMap<mlir::Value, Operand> added, copied;
};

} // namespace ompjit::lowering
