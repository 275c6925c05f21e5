#include "lowering/host/Threadprivate.h"

#include "lowering/host/Libomp.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;

namespace ompjit::lowering {

void makeThreadLocal(ModuleOp module) {
  SymbolTableCollection symbols;
  DenseMap<Operation *, LLVM::GlobalOp> twins;
  module.walk([&](omp::ThreadprivateOp op) {
    auto address = op.getSymAddr().getDefiningOp<LLVM::AddressOfOp>();
    LLVM::GlobalOp global = address ? address.getGlobal(symbols) : nullptr;
    if (!global || (!global.getValueOrNull() && !global.getInitializerBlock() &&
                    global.getLinkage() == LLVM::Linkage::External))
      return;
    LLVM::GlobalOp &twin = twins[global];
    if (!twin) {
      twin = global.clone();
      twin.setSymName((global.getSymName() + ".local").str());
      twin.setLinkage(LLVM::Linkage::Internal);
      twin.setThreadLocal_(true);
      symbols.getSymbolTable(module).insert(twin, global->getIterator());
    }
    Builder builder(op);
    Value isInitial =
        builder.compare(LLVM::ICmpPredicate::eq, globalThreadNumber(builder), builder.i32(0));
    Value local = builder.make<LLVM::ThreadlocalAddressOp>(builder.pointerType(),
                                                           builder.make<LLVM::AddressOfOp>(twin));
    op.replaceAllUsesWith(builder.make<LLVM::SelectOp>(isInitial, address, local).getResult());
    op.erase();
  });
}

} // namespace ompjit::lowering
