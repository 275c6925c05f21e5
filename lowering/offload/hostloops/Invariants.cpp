#include "lowering/offload/hostloops/Invariants.h"

#include "lowering/offload/Accesses.h"
#include "lowering/offload/Forward.h"
#include "lowering/offload/hostloops/Descriptors.h"
#include "lowering/offload/hostloops/Repointing.h"
#include "lowering/support/Layout.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Whether Fortran's rules let nothing change what an access reads, except through the same name.
/// They do not say so of a descriptor, for which the caller must vouch.
bool isUnaliased(LLVM::AliasAnalysisOpInterface access, bool keepsDescriptors) {
  ArrayAttr tags = access.getTBAATagsOrNull();
  if (!tags || tags.size() != 1)
    return false;
  StringRef kind = cast<LLVM::TBAATagAttr>(tags[0]).getAccessType().getId();
  return (keepsDescriptors && kind == "descriptor member") || kind.starts_with("dummy arg data/") ||
         kind.starts_with("global data/") || kind.starts_with("allocated data/");
}

bool hasArgumentAttribute(Value address, StringRef name) {
  auto argument = dyn_cast<BlockArgument>(address);
  auto function = argument && argument.getOwner()->isEntryBlock()
                      ? dyn_cast<LLVM::LLVMFuncOp>(argument.getOwner()->getParentOp())
                      : nullptr;
  return function && function.getArgAttr(argument.getArgNumber(), name);
}

/// Whether `field` selects a member of the record at its base. An element of an array need not
/// exist.
bool isField(LLVM::GEPOp field) {
  auto first = dyn_cast<IntegerAttr>(field.getIndices()[0]);
  return isa<LLVM::LLVMStructType>(field.getElemType()) && field.getIndices().size() > 1 && first &&
         first.getValue().isZero();
}

/// The loads of one variable that nothing writes, and of its fields.
class Hoister {
public:
  /// `keepsDescriptors` says that no other name changes the descriptors that the variable holds.
  Hoister(omp::ParallelOp parallel, Value variable, bool keepsDescriptors,
          const SymbolTable &symbols)
      : parallel(parallel), variable(variable), keepsDescriptors(keepsDescriptors),
        symbols(symbols), layout(DataLayout::closest(parallel)) {}

  /// `isSure` says that the memory at `address` is known to be unaliased.
  void visit(Value address, int64_t offset, bool isSure) {
    Type descriptor = isSure ? Type() : descriptorTypeAt(address, symbols);
    if (!descriptor)
      visitUses(address, offset, isSure);
    else if (keepsDescriptors)
      visitDescriptor(address, offset, descriptor);
  }

  /// `isFixed` says that it is no pointer's. The record behind it, as behind a polymorphic
  /// argument, then exists whenever the argument does.
  void visitDescriptor(Value address, int64_t offset, Type type, bool isFixed = false) {
    bool holdsRecord = isFixed && descriptorRank(type) == 0 &&
                       !findAccesses(address, symbols, {.descriptor = true, .ofData = true}).writes;
    Hoister &fields = copyDescriptor(offset, type);
    fields.visitUses(address, 0, /*isSure=*/true);
    if (Value record = fields.hoisted.lookup({0, variable.getType()}); record && holdsRecord)
      Hoister(parallel, record, keepsDescriptors, symbols).visit(record, 0, /*isSure=*/false);
    if (!hasArgumentAttribute(variable, "fir.optional"))
      address.replaceAllUsesWith(fields.variable);
  }

private:
  void visitUses(Value address, int64_t offset, bool isSure) {
    for (Operation *user : SetVector<Operation *>(address.user_begin(), address.user_end())) {
      if (auto load = dyn_cast<LLVM::LoadOp>(user)) {
        if ((isSure || isUnaliased(load, keepsDescriptors)) && !load.getVolatile_() &&
            (load.getType().isIntOrFloat() || isa<LLVM::LLVMPointerType>(load.getType())))
          hoist(load, offset);
      } else if (auto field = dyn_cast<LLVM::GEPOp>(user)) {
        if (std::optional<int64_t> step = constantOffset(field, layout); step && isField(field))
          visit(field, offset + *step, isSure);
      } else if (auto copy = dyn_cast<LLVM::MemcpyOp>(user)) {
        if (copy.getSrc() == address && (isSure || isUnaliased(copy, keepsDescriptors)))
          visitCopy(copy, offset);
      }
    }
  }

  void visitCopy(LLVM::MemcpyOp copy, int64_t offset) {
    auto local = copy.getDst().getDefiningOp<LLVM::AllocaOp>();
    AccessQuery query{.descriptor = true, .ignored = {copy}};
    if (!local || !parallel->isAncestor(local) || !descriptorRank(local.getElemType()) ||
        findAccesses(local, symbols, query).writes)
      return;
    visitUses(local, offset, /*isSure=*/true);
    if (!findAccesses(local, symbols, query).reads)
      copy.erase();
  }

  Hoister &copyDescriptor(int64_t offset, Type type) {
    std::unique_ptr<Hoister> &fields = descriptors[{offset, type}];
    if (!fields) {
      Builder builder(parallel);
      fields = std::make_unique<Hoister>(parallel, copyOf(builder, variable, offset, type), true,
                                         symbols);
    }
    return *fields;
  }

  void hoist(LLVM::LoadOp load, int64_t offset) {
    Value &value = hoisted[{offset, load.getType()}];
    if (!value) {
      Builder builder(parallel);
      value =
          builder.load(load.getType(), addressOrZeros(builder, variable, offset, load.getType()));
    }
    load.replaceAllUsesWith(value);
    load.erase();
  }

  omp::ParallelOp parallel;
  Value variable;
  bool keepsDescriptors;
  const SymbolTable &symbols;
  DataLayout layout;
  DenseMap<std::pair<int64_t, Type>, Value> hoisted;
  DenseMap<std::pair<int64_t, Type>, std::unique_ptr<Hoister>> descriptors;
};

/// Makes the region find each field for itself, where it shares that with earlier code. It then
/// captures the whole variable.
void sinkFields(Region &region) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(region, captured);
  DataLayout layout = DataLayout::closest(region.getParentOp());
  for (Value address : captured)
    for (auto field = address.getDefiningOp<LLVM::GEPOp>();
         field && isField(field) && constantOffset(field, layout);
         field = field.getBase().getDefiningOp<LLVM::GEPOp>())
      replaceAllUsesInRegionWith(
          field, Builder(field.getLoc(), &region.front()).clone(*field)->getResult(0), region);
}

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

/// Whether `address` is that of a whole variable, which the region's functions can change only if
/// they are passed it.
bool isVariable(Value address, const Closure &closure, const SymbolTable &symbols) {
  if (auto global = address.getDefiningOp<LLVM::AddressOfOp>()) {
    auto changes = [&](LLVM::AddressOfOp use) {
      return use.getGlobalNameAttr() == global.getGlobalNameAttr() &&
                     findAccesses(use, symbols, {.descriptor = true}).writes
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    };
    return llvm::none_of(closure.symbols,
                         [&](Operation *used) { return used->walk(changes).wasInterrupted(); });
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

/// Whether all that the program does with `address` is to load a `type` there, which is set first.
bool isLoadedAsScalar(Value address, Type &type, const SymbolTable &symbols, unsigned depth = 0) {
  constexpr unsigned deepestCall = 8;
  return llvm::all_of(address.getUses(), [&](OpOperand &use) {
    if (auto load = dyn_cast<LLVM::LoadOp>(use.getOwner())) {
      type = type ? type : load.getType();
      return type == load.getType() && type.isIntOrFloat() && !load.getVolatile_();
    }
    auto call = dyn_cast<LLVM::CallOp>(use.getOwner());
    auto callee =
        call && call.getCallee() ? symbols.lookup<LLVM::LLVMFuncOp>(*call.getCallee()) : nullptr;
    return callee && !callee.isExternal() && depth < deepestCall &&
           isLoadedAsScalar(callee.getArgument(use.getOperandNumber()), type, symbols, depth + 1);
  });
}

/// Flang tags all the accesses of a variable alike, so any one speaks for it.
bool isUnaliasedVariable(Value variable, const SymbolTable &symbols) {
  return isExclusiveArgument(variable) ||
         (variable.getDefiningOp<LLVM::AllocaOp>() && !findAccesses(variable, symbols).escapes) ||
         llvm::any_of(variable.getUsers(), [](Operation *user) {
           return isa<LLVM::LoadOp>(user) && isUnaliased(cast<LLVM::LoadOp>(user), false);
         });
}

} // namespace

bool isExclusiveArgument(Value address) {
  return hasArgumentAttribute(address, LLVM::LLVMDialect::getNoAliasAttrName());
}

DenseMap<Value, Type> hoistInvariants(omp::ParallelOp parallel, const Closure &closure,
                                      const SymbolTable &symbols) {
  Region &region = parallel.getRegion();
  // The fields of a memref are values already.
  region.walk([&](LLVM::ExtractValueOp field) {
    if (!region.isAncestor(field.getContainer().getParentRegion()))
      field->moveBefore(parallel);
  });
  sinkFields(region);
  hoistGlobals(parallel);

  SetVector<Value> captured;
  getUsedValuesDefinedAbove(region, captured);
  bool repoints = mayRepoint(parallel, closure, symbols);
  DenseMap<Value, Type> scalars;
  for (Value variable : captured) {
    if (!isVariable(variable, closure, symbols) ||
        llvm::is_contained(parallel.getReductionVars(), variable))
      continue;
    Type descriptor = descriptorTypeAt(variable, symbols), scalar;
    bool isAlone = isUnaliasedVariable(variable, symbols);
    bool isFixed = isa<BlockArgument>(variable) && isFixedDescriptor(variable, symbols);
    // A value of its own sets the region's uses apart from the others.
    auto inside = Builder(parallel).make<LLVM::FreezeOp>(variable);
    replaceAllUsesInRegionWith(variable, inside, region);
    if (!findAccesses(inside, symbols, {.descriptor = true}).writes) {
      // No pointer leads to a local descriptor, nor into an argument that is no target.
      bool keepsDescriptors =
          !repoints ||
          (isExclusiveArgument(variable) && !hasArgumentAttribute(variable, "fir.target")) ||
          (descriptor && variable.getDefiningOp<LLVM::AllocaOp>());
      Hoister hoister(parallel, variable, keepsDescriptors, symbols);
      if (!descriptor)
        hoister.visit(inside, 0, /*isSure=*/false);
      else if (keepsDescriptors || isFixed)
        hoister.visitDescriptor(inside, 0, descriptor, isFixed);
      if (isAlone && isLoadedAsScalar(inside, scalar, symbols) && scalar)
        scalars[variable] = scalar;
    }
    inside.replaceAllUsesWith(variable);
    inside.erase();
  }
  removeDeadCode(region);
  return scalars;
}

} // namespace ompjit::lowering
