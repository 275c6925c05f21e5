#include "lowering/fortran/rewrites/concurrent/Recipes.h"

#include "flang/Optimizer/Dialect/FIROps.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;

namespace ompjit::fortran {

void separateConcurrentRecipes(ModuleOp module) {
  auto renamed = [&](StringRef name) {
    return StringAttr::get(module.getContext(), name + ".concurrent");
  };
  DenseSet<StringAttr> defined;
  for (Operation &op : llvm::make_early_inc_range(*module.getBody())) {
    if (isa<fir::DeclareReductionOp, fir::LocalitySpecifierOp>(op))
      SymbolTable::setSymbolName(&op, renamed(SymbolTable::getSymbolName(&op)));
    else if (!isa<omp::DeclareReductionOp, omp::PrivateClauseOp>(op))
      continue;
    if (!defined.insert(SymbolTable::getSymbolName(&op)).second)
      op.erase();
  }
  AttrTypeReplacer references;
  references.addReplacement([&](FlatSymbolRefAttr symbol) {
    return std::pair<Attribute, WalkResult>(FlatSymbolRefAttr::get(renamed(symbol.getValue())),
                                            WalkResult::skip());
  });
  module.walk([&](fir::DoConcurrentLoopOp loop) { references.replaceElementsIn(loop); });
}

} // namespace ompjit::fortran
