#include "lowering/offload/UnchangedCopies.h"

#include "lowering/offload/Accesses.h"
#include "lowering/support/Layout.h"
#include "lowering/support/Privatise.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Whether the copy is an array or record that starts with the original's very values.
bool makesEqualAggregate(omp::PrivateClauseOp privatiser) {
  Type type = privatiser.getType();
  if (descriptorRank(type))
    return !privatiser.getCopyRegion().empty() && onlyAllocates(privatiser);
  return isa<LLVM::LLVMArrayType, LLVM::LLVMStructType>(type) && !holdsPointers(type) &&
         copiesBits(privatiser);
}

/// The constructs that make such a copy of `variable`, or of one of those copies, inner ones first.
/// False if any of them may change.
bool findCopies(Value variable, Type type, const SymbolTable &symbols,
                SmallVectorImpl<BlockArgument> &copies) {
  SmallVector<Operation *, 1> copiers;
  for (Operation *user : variable.getUsers()) {
    auto construct = dyn_cast<omp::BlockArgOpenMPOpInterface>(user);
    if (!construct)
      continue;
    for (auto [index, original, copy] :
         llvm::enumerate(construct.getPrivateVars(), construct.getPrivateBlockArgs())) {
      if (original != variable)
        continue;
      omp::PrivateClauseOp privatiser = privatiserOf(construct, index, symbols);
      if (!privatiser || privatiser.getType() != type || !makesEqualAggregate(privatiser) ||
          !findCopies(copy, type, symbols, copies) ||
          llvm::count(user->getOperands(), variable) > 1)
        return false;
      copies.push_back(copy);
      copiers.push_back(user);
    }
  }
  bool isDescriptor = descriptorRank(type).has_value();
  if (findAccesses(variable, symbols, {.descriptor = isDescriptor, .ignored = copiers}).writes)
    return false;
  if (!isDescriptor)
    return true;
  Accesses ofData = findAccesses(variable, symbols, {.ignored = copiers, .ofData = true});
  return !ofData.writes && !ofData.loadsPointer;
}

} // namespace

void shareUnchangedCopies(omp::TargetOp target, const SymbolTable &symbols) {
  auto clauses = cast<omp::BlockArgOpenMPOpInterface>(*target);
  for (auto [index, own] : llvm::enumerate(clauses.getPrivateBlockArgs())) {
    omp::PrivateClauseOp privatiser = privatiserOf(target, index, symbols);
    // With nothing to release it is a Fortran pointer, whose target is not private.
    if (!privatiser || !isa<LLVM::LLVMPointerType>(own.getType()) ||
        (descriptorRank(privatiser.getType()) && privatiser.getDeallocRegion().empty()))
      continue;
    if (SmallVector<BlockArgument> copies; findCopies(own, privatiser.getType(), symbols, copies))
      llvm::for_each(copies, sharePrivate);
  }
}

} // namespace ompjit::lowering
