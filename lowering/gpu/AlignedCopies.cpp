#include "lowering/gpu/AlignedCopies.h"

#include "lowering/support/Descriptors.h"
#include "lowering/support/Privatise.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// The type of what both sides hold, or null if that is not known.
Type findCopiedType(LLVM::MemcpyOp copy) {
  if (auto privatiser = dyn_cast<omp::PrivateClauseOp>(copy->getParentOp());
      privatiser && copiesBits(privatiser))
    return privatiser.getType();
  for (Value side : {copy.getDst(), copy.getSrc()})
    if (auto variable = side.getDefiningOp<LLVM::AllocaOp>();
        variable && descriptorRank(variable.getElemType()))
      return variable.getElemType();
  return {};
}

} // namespace

void alignCopies(ModuleOp module) {
  mlir::Builder builder(module.getContext());
  DataLayout layout(module);
  module.walk([&](LLVM::MemcpyOp copy) {
    Type type = findCopiedType(copy);
    if (!type || copy.getArgAttrsAttr())
      return;
    Attribute aligned = builder.getDictionaryAttr(
        builder.getNamedAttr(LLVM::LLVMDialect::getAlignAttrName(),
                             builder.getI64IntegerAttr(layout.getTypeABIAlignment(type))));
    copy.setArgAttrsAttr(builder.getArrayAttr({aligned, aligned, builder.getDictionaryAttr({})}));
  });
}

} // namespace ompjit::lowering
