#include "lowering/offload/hostloops/Invariants.h"

#include "lowering/offload/Accesses.h"
#include "lowering/offload/Forward.h"
#include "lowering/support/Layout.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Whether Fortran's rules let nothing change what an access reads, except through the same name.
bool isUnaliased(LLVM::AliasAnalysisOpInterface access) {
  ArrayAttr tags = access.getTBAATagsOrNull();
  if (!tags || tags.size() != 1)
    return false;
  StringRef kind = cast<LLVM::TBAATagAttr>(tags[0]).getAccessType().getId();
  return kind == "descriptor member" || kind.starts_with("dummy arg data/") ||
         kind.starts_with("global data/") || kind.starts_with("allocated data/");
}

/// The loads of one variable that nothing writes, and of its fields.
class Hoister {
public:
  Hoister(omp::ParallelOp parallel, Value variable, const SymbolTable &symbols)
      : parallel(parallel), variable(variable), symbols(symbols),
        layout(DataLayout::closest(parallel)) {}

  /// `isSure` says that the memory at `address` is known to be unaliased.
  void visit(Value address, int64_t offset, bool isSure) {
    for (Operation *user : SetVector<Operation *>(address.user_begin(), address.user_end())) {
      if (auto load = dyn_cast<LLVM::LoadOp>(user)) {
        if ((isSure || isUnaliased(load)) && !load.getVolatile_() &&
            (load.getType().isIntOrFloat() || isa<LLVM::LLVMPointerType>(load.getType())))
          hoist(load, offset);
      } else if (auto field = dyn_cast<LLVM::GEPOp>(user)) {
        // An element of an array need not exist.
        if (std::optional<int64_t> step = constantOffset(field, layout); step && isField(field))
          visit(field, offset + *step, isSure);
      } else if (auto copy = dyn_cast<LLVM::MemcpyOp>(user)) {
        if (copy.getSrc() == address && (isSure || isUnaliased(copy)))
          visitCopy(copy, offset);
      }
    }
  }

private:
  static bool isField(LLVM::GEPOp gep) {
    auto first = dyn_cast<IntegerAttr>(gep.getIndices()[0]);
    return isa<LLVM::LLVMStructType>(gep.getElemType()) && gep.getIndices().size() > 1 && first &&
           first.getValue().isZero();
  }

  void visitCopy(LLVM::MemcpyOp copy, int64_t offset) {
    auto local = copy.getDst().getDefiningOp<LLVM::AllocaOp>();
    AccessQuery query{.descriptor = true, .ignored = {copy}};
    if (!local || !parallel->isAncestor(local) || !descriptorRank(local.getElemType()) ||
        findAccesses(local, symbols, query).writes)
      return;
    visit(local, offset, /*isSure=*/true);
    if (!findAccesses(local, symbols, query).reads)
      copy.erase();
  }

  void hoist(LLVM::LoadOp load, int64_t offset) {
    Value &value = hoisted[{offset, load.getType()}];
    if (!value) {
      Builder builder(parallel);
      Value address = builder.element(builder.getI8Type(), variable, builder.i64(offset));
      // An optional argument may be absent.
      if (isa<BlockArgument>(variable)) {
        Value zero = builder.allocate(load.getType());
        builder.store(builder.make<LLVM::ZeroOp>(load.getType()), zero);
        address = builder.make<LLVM::SelectOp>(
            builder.compare(LLVM::ICmpPredicate::eq, variable, builder.null()), zero, address);
      }
      value = builder.load(load.getType(), address);
    }
    load.replaceAllUsesWith(value);
    load.erase();
  }

  omp::ParallelOp parallel;
  Value variable;
  const SymbolTable &symbols;
  DataLayout layout;
  DenseMap<std::pair<int64_t, Type>, Value> hoisted;
};

/// Gives the region one address, from outside, for each global that it names.
void hoistGlobals(omp::ParallelOp parallel) {
  DenseMap<Attribute, Value> addresses;
  parallel.getRegion().walk([&](Operation *user) {
    for (OpOperand &operand : user->getOpOperands())
      if (auto global = operand.get().getDefiningOp<LLVM::AddressOfOp>()) {
        Value &address = addresses[global.getGlobalNameAttr()];
        if (!address)
          address = Builder(parallel).clone(*global)->getResult(0);
        operand.set(address);
      }
  });
}

/// Whether `address` is that of a whole variable, which the region's functions can reach only if
/// they are passed it.
bool isVariable(Value address, const Closure &closure, const SymbolTable &symbols) {
  if (auto global = address.getDefiningOp<LLVM::AddressOfOp>()) {
    Operation *symbol = symbols.lookup(global.getGlobalName());
    return llvm::none_of(closure.symbols, [&](Operation *used) {
      return !SymbolTable::symbolKnownUseEmpty(symbol, used);
    });
  }
  // An internal procedure finds its host's variables in a table of addresses.
  auto isKept = [](OpOperand &use) {
    return isa<LLVM::InsertValueOp>(use.getOwner()) ||
           (isa<LLVM::StoreOp>(use.getOwner()) && use.getOperandNumber() == 0);
  };
  if (llvm::any_of(address.getUses(), isKept) && llvm::any_of(closure.symbols, [](Operation *used) {
        auto function = dyn_cast<LLVM::LLVMFuncOp>(used);
        return function && !function.isExternal();
      }))
    return false;
  auto argument = dyn_cast<BlockArgument>(address);
  return argument
             ? argument.getOwner()->isEntryBlock() && isa<LLVM::LLVMPointerType>(address.getType())
             : isa<LLVM::AllocaOp>(address.getDefiningOp());
}

} // namespace

void hoistInvariants(omp::ParallelOp parallel, const Closure &closure, const SymbolTable &symbols) {
  Region &region = parallel.getRegion();
  // The fields of a memref are values already.
  region.walk([&](LLVM::ExtractValueOp field) {
    if (!region.isAncestor(field.getContainer().getParentRegion()))
      field->moveBefore(parallel);
  });
  hoistGlobals(parallel);

  SetVector<Value> captured;
  getUsedValuesDefinedAbove(region, captured);
  for (Value variable : captured) {
    if (!isVariable(variable, closure, symbols) ||
        llvm::is_contained(parallel.getReductionVars(), variable))
      continue;
    // A value of its own sets the region's uses apart from the others.
    auto inside = Builder(parallel).make<LLVM::FreezeOp>(variable);
    replaceAllUsesInRegionWith(variable, inside, region);
    if (!findAccesses(inside, symbols).writes)
      Hoister(parallel, variable, symbols).visit(inside, 0, /*isSure=*/false);
    inside.replaceAllUsesWith(variable);
    inside.erase();
  }
  removeDeadCode(region);
}

} // namespace ompjit::lowering
