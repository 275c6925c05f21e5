#include "lowering/input/TargetAliases.h"

#include "lowering/support/FortranNames.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

Attribute coarsen(LLVM::TBAATagAttr tag) {
  for (auto type = tag.getAccessType(); type && type.getMembers().size() == 1;
       type = dyn_cast<LLVM::TBAATypeDescriptorAttr>(type.getMembers()[0].getTypeDesc()))
    if (type.getId() == anyDataTag)
      return LLVM::TBAATagAttr::get(type, type, /*offset=*/0);
  return tag;
}

} // namespace

void coarsenTargetAliasTags(ModuleOp module) {
  module.walk([](omp::TargetOp target) {
    target.walk([](LLVM::AliasAnalysisOpInterface access) {
      if (ArrayAttr tags = access.getTBAATagsOrNull())
        access.setTBAATags(
            ArrayAttr::get(access.getContext(),
                           llvm::map_to_vector(tags.getAsRange<LLVM::TBAATagAttr>(), coarsen)));
    });
  });
}

} // namespace ompjit::lowering
