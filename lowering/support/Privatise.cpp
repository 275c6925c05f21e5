#include "lowering/support/Privatise.h"

#include "lowering/support/Remarks.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

void removePrivateClause(Operation *construct) {
  auto clauses = cast<omp::BlockArgOpenMPOpInterface>(construct);
  construct->getRegion(0).front().eraseArguments(clauses.getPrivateBlockArgsStart(),
                                                 clauses.numPrivateBlockArgs());
  llvm::TypeSwitch<Operation *>(construct)
      .Case<omp::TargetOp, omp::TeamsOp, omp::DistributeOp, omp::ParallelOp, omp::WsloopOp,
            omp::SimdOp, omp::LoopOp, omp::SectionsOp, omp::SingleOp, omp::TaskOp, omp::TaskloopOp>(
          [](auto op) {
            op.getPrivateVarsMutable().clear();
            op.removePrivateSymsAttr();
            op.setPrivateNeedsBarrier(false);
          });
  if (auto target = dyn_cast<omp::TargetOp>(construct))
    target.removePrivateMapsAttr();
}

/// Lets remarks name the copy, and the array that the privatiser makes for it.
void nameCopy(omp::PrivateClauseOp privatiser, Value storage) {
  if (!Remarks::areWanted())
    return;
  storage.getDefiningOp()->setAttr("uniq_name", privatiser.getSymNameAttr());
  for (Operation &op : privatiser.getInitRegion().getOps())
    if (auto stack = dyn_cast<LLVM::AllocaOp>(op);
        stack ? isa<LLVM::LLVMArrayType>(stack.getElemType()) : op.hasAttr("bindc_name"))
      op.setAttr("uniq_name", privatiser.getSymNameAttr());
}

} // namespace

Value makePrivateCopy(Builder &builder, omp::PrivateClauseOp privatiser, Value original,
                      Value storage) {
  if (!storage) {
    storage = builder.allocate(privatiser.getType());
    nameCopy(privatiser, storage);
  }
  // Flang passes a character variable's address and length as one value, not by reference.
  Value copy = isa<LLVM::LLVMPointerType>(original.getType())
                   ? storage
                   : builder.load(original.getType(), storage);
  for (Region *region : {&privatiser.getInitRegion(), &privatiser.getCopyRegion()})
    if (SmallVector<Value> yielded = builder.copy(*region, {original, copy}); !yielded.empty())
      copy = yielded[0];
  return copy;
}

PrivateCopies::PrivateCopies(Builder &builder, Operation *construct, Storage storage) {
  auto clauses = dyn_cast<omp::BlockArgOpenMPOpInterface>(construct);
  if (!clauses || clauses.numPrivateBlockArgs() == 0)
    return;
  auto symbols = cast<ArrayAttr>(*construct->getInherentAttr("private_syms"));
  for (auto [symbol, original, argument] :
       llvm::zip(symbols, clauses.getPrivateVars(), clauses.getPrivateBlockArgs())) {
    auto privatiser = SymbolTable::lookupNearestSymbolFrom<omp::PrivateClauseOp>(
        construct, cast<SymbolRefAttr>(symbol));
    Value place = storage ? storage(privatiser, original) : Value();
    copies.emplace_back(privatiser, makePrivateCopy(builder, privatiser, original, place));
    argument.replaceAllUsesWith(copies.back().second);
  }
  removePrivateClause(construct);
}

void PrivateCopies::release(Builder &builder) const {
  for (auto [privatiser, copy] : llvm::reverse(copies))
    builder.copy(privatiser.getDeallocRegion(), copy);
}

void privatiseInside(Operation *construct) {
  Region &region = construct->getRegion(0);
  Builder builder(construct->getLoc(), &region.front());
  PrivateCopies copies(builder, construct);
  for (Operation *exit : exitsOf(region)) {
    builder.setInsertionPoint(exit);
    copies.release(builder);
  }
}

} // namespace ompjit::lowering
