#include "lowering/support/SerialLoops.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace ompjit::lowering {

void withSerialLoops(Region &region, function_ref<void(ArrayRef<CFGLoop *>)> action) {
  if (region.hasOneBlock())
    return action({});
  DominanceInfo dominance;
  action(CFGLoopInfo(dominance.getDomTree(&region)).getTopLevelLoops());
}

std::optional<SerialBounds> SerialBounds::match(const CFGLoop &loop) {
  auto branch = dyn_cast<LLVM::CondBrOp>(loop.getHeader()->getTerminator());
  auto test = branch ? branch.getCondition().getDefiningOp<LLVM::ICmpOp>() : nullptr;
  auto counter = test ? dyn_cast<BlockArgument>(test.getLhs()) : nullptr;
  Block *before = loop.getLoopPredecessor();
  auto entry = before ? dyn_cast<LLVM::BrOp>(before->getTerminator()) : nullptr;
  if (!entry || !counter || counter.getOwner() != loop.getHeader() ||
      !counter.getType().isInteger())
    return std::nullopt;
  return SerialBounds{entry.getOperand(counter.getArgNumber()), test.getRhs()};
}

} // namespace ompjit::lowering
