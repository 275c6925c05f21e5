#include "lowering/host/WaitingCallees.h"

#include "lowering/support/Builder.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;
using LLVM::LLVMFuncOp;

namespace ompjit::lowering {
namespace {

/// What is nested in a construct waits for another team, or is not allowed to wait.
SetVector<LLVMFuncOp> findWaiting(ModuleOp module) {
  SetVector<LLVMFuncOp> waiting;
  DenseMap<StringRef, SmallVector<LLVMFuncOp>> callers;
  for (auto function : module.getOps<LLVMFuncOp>())
    for (Operation &op : function.getBody().getOps())
      if (auto call = dyn_cast<LLVM::CallOp>(op); call && call.getCallee())
        callers[*call.getCallee()].push_back(function);
      else if (isa<omp::BarrierOp, omp::WsloopOp, omp::SectionsOp, omp::SingleOp>(op))
        waiting.insert(function);
  for (size_t next = 0; next < waiting.size(); ++next)
    waiting.insert_range(callers.lookup(LLVMFuncOp(waiting[next]).getSymName()));
  return waiting;
}

template <typename Op>
void extendArgumentAttributes(Op op) {
  if (!op.getArgAttrs())
    return;
  SmallVector<Attribute> attributes(op.getArgAttrs()->getValue());
  attributes.push_back(DictionaryAttr::get(op.getContext()));
  op.setArgAttrsAttr(ArrayAttr::get(op.getContext(), attributes));
}

} // namespace

FunctionCopies copyWaitingFunctions(ModuleOp module) {
  SymbolTable symbols(module);
  FunctionCopies copies;
  for (LLVMFuncOp function : findWaiting(module)) {
    if (function.isVarArg())
      continue;
    LLVMFuncOp copy = copies[function.getSymName()] = function.clone();
    copy.setSymName((function.getSymName() + ".cancellable").str());
    copy.setLinkage(LLVM::Linkage::Internal);
    copy.getBody().addArgument(Builder(function).pointerType(), copy.getLoc());
    copy.setFunctionType(
        LLVM::LLVMFunctionType::get(copy.getFunctionType().getReturnType(),
                                    llvm::to_vector(copy.getBody().getArgumentTypes())));
    extendArgumentAttributes(copy);
    symbols.insert(copy);
  }
  return copies;
}

void redirect(LLVM::CallOp call, LLVMFuncOp copy, Value flag) {
  call.setCallee(copy.getSymName());
  call.getCalleeOperandsMutable().append(flag);
  extendArgumentAttributes(call);
}

} // namespace ompjit::lowering
