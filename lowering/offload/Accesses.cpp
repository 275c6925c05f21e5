#include "lowering/offload/Accesses.h"

#include "abi/LibraryFunctions.h"
#include "lowering/support/Layout.h"
#include "lowering/support/Privatise.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Whether a function of Fortran's runtime leaves alone a descriptor that is this argument.
bool keepsDescriptor(StringRef function, unsigned argument) {
  return function.starts_with(abi::fortranPrefix) &&
         abi::findLibraryFunction(function).onlyReads(argument);
}

class Follower {
public:
  Follower(const SymbolTable &symbols, const AccessQuery &query) : symbols(symbols), query(query) {}

  Accesses run(Value address) {
    follow(address, /*held=*/query.ofData);
    while (!worklist.empty()) {
      Item item = worklist.pop_back_val();
      if (query.holders && item.getInt())
        query.holders->push_back(item.getPointer());
      for (OpOperand &use : item.getPointer().getUses())
        if (!llvm::is_contained(query.ignored, use.getOwner()) && !visit(use, item.getInt()))
          found.escapes = found.reads = found.writes = true;
    }
    return found;
  }

private:
  /// The address or an aggregate that holds it; or, if `held`, local memory that holds one of them.
  using Item = llvm::PointerIntPair<Value, 1, bool>;

  bool follow(Value value, bool held) {
    if (seen.insert(Item(value, held)).second)
      worklist.emplace_back(value, held);
    return true;
  }

  bool followInto(Value memory) {
    return rootOf(memory).getDefiningOp<LLVM::AllocaOp>() && follow(rootOf(memory), true);
  }

  bool read(bool held) {
    found.reads |= !held;
    return true;
  }

  bool write(bool held) {
    found.writes |= !held;
    return true;
  }

  /// Two addresses compare truly only if both are translated, so that counts as a read.
  bool compare(Operation *comparison, bool held) {
    return constantOf(comparison->getOperand(0)) || constantOf(comparison->getOperand(1)) ||
           read(held);
  }

  /// False if the use cannot be followed.
  bool visit(OpOperand &use, bool held) {
    Operation *op = use.getOwner();
    unsigned position = use.getOperandNumber();
    if (auto load = dyn_cast<LLVM::LoadOp>(op)) {
      if (holdsPointers(load.getType())) {
        found.loadsPointer |= !held;
        if (held)
          follow(load, false);
      }
      return read(held);
    }
    if (auto store = dyn_cast<LLVM::StoreOp>(op))
      return position == 1 ? write(held) : !held && followInto(store.getAddr());
    if (isa<LLVM::MemcpyOp, LLVM::MemmoveOp, LLVM::MemcpyInlineOp, LLVM::MemsetOp>(op))
      return position == 0 ? write(held) : held ? followInto(op->getOperand(0)) : read(held);
    if (auto gep = dyn_cast<LLVM::GEPOp>(op))
      found.indexes |= !held && !llvm::all_of(gep.getDynamicIndices(), [](Value index) {
        return constantOf(index).has_value();
      });
    if (isa<LLVM::GEPOp, LLVM::SelectOp, LLVM::AddrSpaceCastOp, LLVM::BitcastOp,
            LLVM::InsertValueOp, LLVM::ExtractValueOp>(op))
      return !holdsPointers(op->getResult(0).getType()) || follow(op->getResult(0), held);
    if (isa<LLVM::ICmpOp>(op))
      return compare(op, held);
    if (isa<LLVM::LifetimeStartOp, LLVM::LifetimeEndOp, LLVM::DbgDeclareOp, LLVM::DbgValueOp,
            omp::FlushOp>(op))
      return true;
    if (isa<LLVM::PtrToIntOp>(op))
      return llvm::all_of(op->getUsers(), [&](Operation *user) {
        return isa<LLVM::ICmpOp>(user) && compare(user, held);
      });
    if (isa<omp::AtomicReadOp, omp::AtomicUpdateOp, omp::AtomicWriteOp, LLVM::AtomicRMWOp,
            LLVM::AtomicCmpXchgOp>(op)) {
      found.atomic = true;
      return !held && (position == 0 || isa<omp::AtomicReadOp>(op)) && read(held) && write(held);
    }
    if (auto branch = dyn_cast<BranchOpInterface>(op)) {
      std::optional<BlockArgument> argument = branch.getSuccessorBlockArgument(position);
      return argument && follow(*argument, held);
    }
    if (auto call = dyn_cast<LLVM::CallOp>(op))
      return visitCall(call, position, held);
    if (auto construct = dyn_cast<omp::BlockArgOpenMPOpInterface>(op))
      return visitClause(construct, position, held);
    return false;
  }

  bool visitCall(LLVM::CallOp call, unsigned position, bool held) {
    auto callee = call.getCallee() ? symbols.lookup<LLVM::LLVMFuncOp>(*call.getCallee()) : nullptr;
    if (!callee || position >= callee.getNumArguments())
      return false;
    if (!callee.isExternal())
      return follow(callee.getArgument(position), held);
    return query.descriptor && !held && keepsDescriptor(callee.getName(), position) && read(held);
  }

  bool visitClause(omp::BlockArgOpenMPOpInterface construct, unsigned position, bool held) {
    auto indexIn = [&](OperandRange clause) -> std::optional<unsigned> {
      if (clause.empty() || position - clause.getBeginOperandIndex() >= clause.size())
        return std::nullopt;
      return position - clause.getBeginOperandIndex();
    };
    if (indexIn(construct.getReductionVars()))
      return !held && read(held) && write(held);
    std::optional<unsigned> index = indexIn(construct.getPrivateVars());
    if (!index)
      return false;
    omp::PrivateClauseOp privatiser = privatiserOf(construct, *index, symbols);
    for (Region *region : {&privatiser.getInitRegion(), &privatiser.getCopyRegion()})
      if (!region->empty())
        follow(region->getArgument(0), held);
    return true;
  }

  const SymbolTable &symbols;
  const AccessQuery &query;
  Accesses found;
  DenseSet<Item> seen;
  SmallVector<Item> worklist;
};

} // namespace

Accesses findAccesses(Value address, const SymbolTable &symbols, const AccessQuery &query) {
  return Follower(symbols, query).run(address);
}

} // namespace ompjit::lowering
