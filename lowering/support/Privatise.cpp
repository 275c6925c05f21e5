#include "lowering/support/Privatise.h"

#include "lowering/support/Remarks.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

void removePrivates(Operation *construct, unsigned first, unsigned count) {
  auto clauses = cast<omp::BlockArgOpenMPOpInterface>(construct);
  construct->getRegion(0).front().eraseArguments(clauses.getPrivateBlockArgsStart() + first, count);
  llvm::TypeSwitch<Operation *>(construct)
      .Case<omp::TargetOp, omp::TeamsOp, omp::DistributeOp, omp::ParallelOp, omp::WsloopOp,
            omp::SimdOp, omp::LoopOp, omp::SectionsOp, omp::SingleOp, omp::TaskOp, omp::TaskloopOp>(
          [&](auto op) {
            op.getPrivateVarsMutable().erase(first, count);
            auto names = llvm::to_vector(op.getPrivateSymsAttr());
            names.erase(names.begin() + first, names.begin() + first + count);
            if (!names.empty())
              return op.setPrivateSymsAttr(ArrayAttr::get(op.getContext(), names));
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

omp::PrivateClauseOp privatiserOf(Operation *construct, unsigned index,
                                  const SymbolTable &symbols) {
  auto names = construct->getAttrOfType<ArrayAttr>("private_syms");
  if (!names || index >= names.size())
    return {};
  return symbols.lookup<omp::PrivateClauseOp>(cast<SymbolRefAttr>(names[index]).getLeafReference());
}

bool copiesBits(omp::PrivateClauseOp privatiser) {
  Region &copy = privatiser.getCopyRegion();
  if (!privatiser.getInitRegion().empty() || !privatiser.getDeallocRegion().empty() ||
      !copy.hasOneBlock())
    return false;
  auto ops = llvm::to_vector(llvm::make_pointer_range(
      llvm::make_filter_range(copy.front().without_terminator(),
                              [](Operation &op) { return !isa<LLVM::ConstantOp>(op); })));
  if (auto whole = ops.size() == 1 ? dyn_cast<LLVM::MemcpyOp>(ops[0]) : nullptr)
    return whole.getSrc() == copy.getArgument(0) && whole.getDst() == copy.getArgument(1);
  auto load = ops.size() == 2 ? dyn_cast<LLVM::LoadOp>(ops[0]) : nullptr;
  auto store = load ? dyn_cast<LLVM::StoreOp>(ops[1]) : nullptr;
  return store && load.getAddr() == copy.getArgument(0) && store.getValue() == load &&
         store.getAddr() == copy.getArgument(1);
}

bool onlyAllocates(omp::PrivateClauseOp privatiser) {
  return !privatiser
              .walk([](LLVM::CallOp call) {
                StringRef name = call.getCallee().value_or("");
                return name == "malloc" || name == "free" || name.starts_with("_FortranAAssign")
                           ? WalkResult::advance()
                           : WalkResult::interrupt();
              })
              .wasInterrupted();
}

void sharePrivate(BlockArgument copy) {
  auto clauses = cast<omp::BlockArgOpenMPOpInterface>(copy.getOwner()->getParentOp());
  unsigned index = copy.getArgNumber() - clauses.getPrivateBlockArgsStart();
  copy.replaceAllUsesWith(clauses.getPrivateVars()[index]);
  removePrivates(clauses, index, 1);
}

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
  removePrivates(construct, 0, clauses.numPrivateBlockArgs());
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
