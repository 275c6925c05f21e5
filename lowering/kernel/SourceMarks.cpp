#include "lowering/kernel/SourceMarks.h"

#include "lowering/ir/Markers.h"
#include "lowering/ir/SourceNames.h"
#include "lowering/support/Builder.h"
#include "lowering/support/Compilation.h"
#include "lowering/support/FortranNames.h"
#include "lowering/support/Remarks.h"
#include "lowering/support/SerialLoops.h"

#include "mlir/IR/Matchers.h"

namespace ompjit::lowering {
namespace {

void markLoopsOf(mlir::Region &region) {
  withSerialLoops(region, [](llvm::ArrayRef<mlir::CFGLoop *> outermost) {
    for (mlir::CFGLoop *outer : outermost)
      for (mlir::CFGLoop *loop : outer->getLoopsInPreorder())
        if (mlir::Block *latch = loop->getLoopLatch()) {
          Builder builder(latch->getTerminator());
          builder.setLoc(loop->getHeader()->getTerminator()->getLoc());
          builder.call(markers::sourceLoop, {});
        }
  });
}

void locateLoop(llvm::CallInst &mark) {
  llvm::Instruction *closer = mark.getParent()->getTerminator();
  closer->setMetadata(llvm::LLVMContext::MD_loop,
                      llvm::makePostTransformationMetadata(
                          mark.getContext(), closer->getMetadata(llvm::LLVMContext::MD_loop), {},
                          {mark.getDebugLoc().getAsMDNode()}));
}

} // namespace

llvm::StringRef sourceNameOf(mlir::Operation *variable) {
  auto symbol = variable->getAttrOfType<mlir::StringAttr>("uniq_name");
  auto declared = variable->getAttrOfType<mlir::StringAttr>("bindc_name");
  llvm::StringRef name = symbol ? variableIn(symbol) : "";
  return name.empty() && declared && !declared.strref().starts_with(".") ? declared.strref() : name;
}

void markSerialLoops(mlir::ModuleOp module) {
  for (auto function : llvm::to_vector(module.getOps<mlir::LLVM::LLVMFuncOp>()))
    function.walk([](mlir::Region *region) {
      if (!region->empty())
        markLoopsOf(*region);
    });
}

void markVariables(mlir::ModuleOp module) {
  llvm::SmallVector<mlir::Operation *> variables;
  module.walk([&](mlir::Operation *op) {
    if (llvm::isa<mlir::LLVM::AllocaOp, mlir::LLVM::CallOp>(op) && op->getNumResults())
      variables.push_back(op);
  });
  for (mlir::Operation *variable : variables) {
    llvm::StringRef name = sourceNameOf(variable);
    if (name.empty())
      continue;
    // What may end up on the heap keeps nothing but its location. Small copies share theirs.
    auto stack = llvm::dyn_cast<mlir::LLVM::AllocaOp>(variable);
    if (!stack || llvm::isa<mlir::LLVM::LLVMArrayType>(stack.getElemType()) ||
        !mlir::matchPattern(stack.getArraySize(), mlir::m_Constant()))
      Remarks::noteVariable(toSourceLocation(variable->getLoc()), name);
    Builder(variable->getNextNode())
        .call((markers::variablePrefix + name).str(), variable->getResult(0));
  }
}

void applySourceMarks(llvm::Module &module) {
  for (llvm::Function &marker : llvm::make_early_inc_range(module)) {
    llvm::StringRef name = marker.getName();
    bool isVariable = name.consume_front(markers::variablePrefix);
    if (!isVariable && name != markers::sourceLoop)
      continue;
    for (llvm::User *user : llvm::make_early_inc_range(marker.users())) {
      auto *mark = llvm::cast<llvm::CallInst>(user);
      if (isVariable)
        nameAfterVariable(*mark->getArgOperand(0), name);
      else
        locateLoop(*mark);
      mark->eraseFromParent();
    }
    marker.eraseFromParent();
  }
}

} // namespace ompjit::lowering
