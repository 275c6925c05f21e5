#include "lowering/input/Overflow.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace ompjit::lowering {

void dropFragileOverflowFlags(ModuleOp module) {
  // For each sum, the magnitudes of all the constants that may be folded into one.
  DenseMap<Value, uint64_t> totals;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool isSum = isa<arith::AddIOp, arith::SubIOp>(op);
    // A conversion to the same type, or the like, may fold away.
    if (!isSum && (op->getNumOperands() != 1 || op->getNumResults() != 1))
      return;
    uint64_t total = 0;
    for (Value operand : op->getOperands()) {
      APInt constant;
      total = llvm::SaturatingAdd(total, matchPattern(operand, m_ConstantInt(&constant))
                                             ? constant.abs().getLimitedValue()
                                             : totals.lookup(operand));
    }
    if (total)
      totals[op->getResult(0)] = total;
    auto type = dyn_cast<IntegerType>(op->getResult(0).getType());
    if (isSum && type && total > APInt::getSignedMaxValue(type.getWidth()).getLimitedValue())
      op->setInherentAttr(StringAttr::get(op->getContext(), "overflowFlags"),
                          arith::IntegerOverflowFlagsAttr::get(op->getContext(),
                                                               arith::IntegerOverflowFlags::none));
  });
}

} // namespace ompjit::lowering
