#include "lowering/input/arrays/Descriptors.h"

#include "abi/Descriptor.h"

#include "flang/Optimizer/Dialect/FIROpsSupport.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace ompjit::lowering::arrays {

void markDescriptorsReadable(ModuleOp module) {
  using namespace abi::descriptor;
  Builder builder(module);
  for (auto function : module.getOps<func::FuncOp>())
    for (auto [position, type] : llvm::enumerate(function.getArgumentTypes())) {
      auto box = dyn_cast<fir::BaseBoxType>(type);
      // Only the dummies of a procedure's source have names, and say whether they are optional.
      if (!box || box.isAssumedRank() || !function.getArgAttr(position, fir::getSymbolAttrName()) ||
          function.getArgAttr(position, fir::getOptionalAttrName()))
        continue;
      int64_t bytes = int64_t{wordsOfRank(fir::getBoxRank(box))} * wordBytes;
      function.setArgAttr(position, LLVM::LLVMDialect::getDereferenceableAttrName(),
                          builder.getI64IntegerAttr(bytes));
      function.setArgAttr(position, LLVM::LLVMDialect::getAlignAttrName(),
                          builder.getI64IntegerAttr(wordBytes));
    }
}

} // namespace ompjit::lowering::arrays
