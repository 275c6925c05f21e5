#include "lowering/input/Storage.h"

#include "lowering/support/Builder.h"
#include "lowering/support/Unsupported.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

void adoptAlloca(omp::PrivateClauseOp privatiser) {
  Region &init = privatiser.getInitRegion();
  SmallVector<Operation *> exits = exitsOf(init);
  if (exits.size() != 1 || exits[0]->getNumOperands() != 1 || !init.getArgument(1).use_empty())
    return;
  auto alloca = exits[0]->getOperand(0).getDefiningOp<LLVM::AllocaOp>();
  APInt count;
  if (!alloca || alloca.getType() != init.getArgument(1).getType() ||
      !matchPattern(alloca.getArraySize(), m_ConstantInt(&count)))
    return;
  Type type = alloca.getElemType();
  privatiser.setType(count.isOne() ? type
                                   : LLVM::LLVMArrayType::get(type, count.getLimitedValue()));
  alloca.replaceAllUsesWith(init.getArgument(1));
  alloca.erase();
}

LogicalResult align(omp::AllocateDirOp directive, SymbolTableCollection &symbols) {
  auto raise = [&](auto op) {
    if (directive.getAlign() > op.getAlignment())
      op.setAlignment(directive.getAlign());
  };
  for (Value variable : directive.getVarList()) {
    auto address = variable.getDefiningOp<LLVM::AddressOfOp>();
    if (auto alloca = variable.getDefiningOp<LLVM::AllocaOp>())
      raise(alloca);
    else if (address && address.getGlobal(symbols))
      raise(address.getGlobal(symbols));
    else if (directive.getAlign())
      return emitUnsupported(directive.getLoc(),
                             "aligning what is not a local or global variable is not supported");
  }
  directive.erase();
  return success();
}

} // namespace

LogicalResult settleStorage(ModuleOp module) {
  llvm::for_each(module.getOps<omp::PrivateClauseOp>(), adoptAlloca);
  SymbolTableCollection symbols;
  return failure(
      module.walk([&](omp::AllocateDirOp op) -> WalkResult { return align(op, symbols); })
          .wasInterrupted());
}

} // namespace ompjit::lowering
