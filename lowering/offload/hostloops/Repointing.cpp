#include "lowering/offload/hostloops/Repointing.h"

#include "abi/LibraryFunctions.h"
#include "lowering/support/Layout.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// The type of the variable or element that `address` lies in. Null if the code does not show it.
Type typeAround(Value address, const SymbolTable &symbols) {
  if (auto element = address.getDefiningOp<LLVM::GEPOp>())
    return element.getElemType().isInteger(8) ? Type() : element.getElemType();
  if (auto local = address.getDefiningOp<LLVM::AllocaOp>())
    return local.getElemType();
  auto name = address.getDefiningOp<LLVM::AddressOfOp>();
  auto global = name ? symbols.lookup<LLVM::GlobalOp>(name.getGlobalName()) : nullptr;
  return global ? global.getType() : Type();
}

class Search {
public:
  Search(omp::ParallelOp parallel, const Closure &closure, const SymbolTable &symbols)
      : parallel(parallel), symbols(symbols) {
    auto note = [&](Operation *op) {
      if (auto call = dyn_cast<LLVM::CallOp>(op); call && call.getCallee())
        calls[symbols.lookup(*call.getCallee())].push_back(call);
      if (isa<LLVM::CallOp, LLVM::StoreOp, LLVM::MemcpyOp, LLVM::MemmoveOp>(op))
        writes.push_back(op);
    };
    parallel.walk(note);
    // A privatiser writes only to the copy that it makes.
    for (Operation *function :
         llvm::make_filter_range(closure.symbols, llvm::IsaPred<LLVM::LLVMFuncOp>))
      function->walk(note);
  }

  bool run() {
    return llvm::any_of(writes, [&](Operation *op) {
      if (auto call = dyn_cast<LLVM::CallOp>(op))
        return repoints(call);
      if (auto store = dyn_cast<LLVM::StoreOp>(op))
        return holdsPointers(store.getValue().getType()) && !isOnStack(store.getAddr());
      return !isPlain(op->getOperand(0)) && !isPlain(op->getOperand(1)) &&
             !isOnStack(op->getOperand(0));
    });
  }

private:
  bool isPlain(Value address) const {
    Type type = typeAround(address, symbols);
    return type && !holdsPointers(type);
  }

  bool isOnStack(Value address) {
    Value root = rootOf(address);
    auto argument = dyn_cast<BlockArgument>(root);
    if (!argument || !argument.getOwner()->isEntryBlock())
      return root.getDefiningOp<LLVM::AllocaOp>();
    Operation *owner = argument.getOwner()->getParentOp();
    if (!isa<LLVM::LLVMFuncOp>(owner))
      return true; // A private copy.
    // An argument that has been met before is under way, or has passed.
    return !owner->isAncestor(parallel) &&
           (!arguments.insert(argument).second ||
            llvm::all_of(calls.lookup(owner), [&](LLVM::CallOp call) {
              return isOnStack(call.getOperand(argument.getArgNumber()));
            }));
  }

  /// Fortran's runtime may write a descriptor that it is given, or those in that array's records.
  bool repoints(LLVM::CallOp call) {
    const abi::LibraryFunction &function = abi::findLibraryFunction(call.getCallee().value_or(""));
    if (!function.has(abi::LibraryFunction::ReadsTypes))
      return false;
    return llvm::any_of(call->getOpOperands(), [&](OpOperand &operand) {
      Value address = operand.get();
      if (function.onlyReads(operand.getOperandNumber()) || !holdsPointers(address.getType()) ||
          address.getDefiningOp<LLVM::ZeroOp>() || isPlain(address))
        return false;
      return !isOnStack(address) ||
             (!function.has(abi::LibraryFunction::ShapeOnly) && mayDescribeRecords(address));
    });
  }

  /// Only a descriptor of records has a second address, that of their type's table.
  bool mayDescribeRecords(Value descriptor) const {
    auto fields = dyn_cast_if_present<LLVM::LLVMStructType>(typeAround(descriptor, symbols));
    return !fields || llvm::count_if(fields.getBody(), holdsPointers) != 1;
  }

  omp::ParallelOp parallel;
  const SymbolTable &symbols;
  SmallVector<Operation *> writes;
  DenseMap<Operation *, SmallVector<LLVM::CallOp, 2>> calls; ///< Of each function.
  DenseSet<Value> arguments;
};

} // namespace

bool mayRepoint(omp::ParallelOp parallel, const Closure &closure, const SymbolTable &symbols) {
  return Search(parallel, closure, symbols).run();
}

} // namespace ompjit::lowering
