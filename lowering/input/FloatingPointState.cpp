#include "lowering/input/FloatingPointState.h"

#include "abi/LibraryFunctions.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

StringRef calleeOf(Operation *op) {
  auto call = dyn_cast<LLVM::CallOp>(op);
  return call ? call.getCallee().value_or("") : "";
}

/// Flang keeps the caller's flags aside in a procedure that calls any IEEE subroutine.
bool onlySavesFlags(Operation *op) {
  return calleeOf(op) == "fetestexcept" && llvm::all_of(op->getUsers(), [](Operation *user) {
           return llvm::is_contained({"feclearexcept", "feraiseexcept"}, calleeOf(user));
         });
}

bool watches(Operation *op) {
  StringRef name = calleeOf(op);
  if (auto intrinsic = dyn_cast<LLVM::CallIntrinsicOp>(op))
    name = intrinsic.getIntrin();
  else if (auto address = dyn_cast<LLVM::AddressOfOp>(op))
    name = address.getGlobalName();
  return name == "llvm.set.rounding" ||
         (!name.empty() &&
          abi::findLibraryFunction(name).has(abi::LibraryFunction::WatchesFloatingPoint) &&
          !onlySavesFlags(op));
}

} // namespace

Operation *findFloatingPointWatcher(ModuleOp module) {
  Operation *watcher = nullptr;
  module.walk([&](Operation *op) {
    if (!watches(op))
      return WalkResult::advance();
    watcher = op;
    return WalkResult::interrupt();
  });
  return watcher;
}

} // namespace ompjit::lowering
