#include "lowering/input/Link.h"

#include "lowering/support/Builder.h"
#include "lowering/support/Compilation.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using LLVM::Linkage;

namespace ompjit::lowering {
namespace {

enum class Strength { Declaration, Discardable, Common, Weak, Strong, Local };

Strength strengthOf(Linkage linkage, bool isDefined) {
  if (!isDefined)
    return Strength::Declaration;
  switch (linkage) {
  case Linkage::Private:
  case Linkage::Internal:
    return Strength::Local;
  case Linkage::AvailableExternally:
  case Linkage::Linkonce:
  case Linkage::LinkonceODR:
    return Strength::Discardable;
  case Linkage::Common:
    return Strength::Common;
  case Linkage::Weak:
  case Linkage::WeakODR:
    return Strength::Weak;
  default:
    return Strength::Strong;
  }
}

Strength strengthOf(Operation *symbol) {
  return llvm::TypeSwitch<Operation *, Strength>(symbol)
      .Case([](LLVM::LLVMFuncOp op) { return strengthOf(op.getLinkage(), !op.isExternal()); })
      .Case([](LLVM::GlobalOp op) {
        return strengthOf(op.getLinkage(), op.getLinkage() != Linkage::External ||
                                               op.getValueOrNull() || op.getInitializerBlock());
      })
      .Case([](LLVM::AliasOp op) { return strengthOf(op.getLinkage(), true); })
      // A named critical section is one lock in the whole program.
      .Case([](omp::CriticalDeclareOp) { return Strength::Discardable; })
      .Default(Strength::Local);
}

/// The program is linked here and once, so comdats have no work left.
void simplifyLinkage(ModuleOp module) {
  for (Operation &op : llvm::make_early_inc_range(module.getOps()))
    llvm::TypeSwitch<Operation *>(&op)
        .Case<LLVM::ComdatOp, LLVM::ModuleFlagsOp>([](auto op) { op.erase(); })
        .Case([](LLVM::GlobalOp global) { global.removeComdatAttr(); })
        .Case([](LLVM::LLVMFuncOp function) {
          function.removeComdatAttr();
          if (function.isPrivate() && strengthOf(function) == Strength::Strong)
            function.setLinkage(Linkage::Internal);
        });
}

StringAttr nameOf(Operation &op) {
  // `omp.private` has a name, but not the interface.
  return isa<SymbolOpInterface, omp::PrivateClauseOp>(op) ? SymbolTable::getSymbolName(&op)
                                                          : StringAttr();
}

/// Gives every local symbol a name that nothing else in the program has.
void separateLocals(ArrayRef<OwningOpRef<ModuleOp>> modules) {
  DenseSet<StringAttr> used, taken;
  for (const auto &module : modules)
    for (Operation &op : module.get().getOps())
      if (StringAttr name = nameOf(op)) {
        used.insert(name);
        if (strengthOf(&op) != Strength::Local)
          taken.insert(name);
      }

  unsigned serial = 0;
  for (const auto &module : modules) {
    DenseMap<StringAttr, StringAttr> renamed;
    for (Operation &op : module.get().getOps()) {
      StringAttr name = nameOf(op);
      if (!name || strengthOf(&op) != Strength::Local || taken.insert(name).second)
        continue;
      StringAttr fresh = name;
      while (!used.insert(fresh).second)
        fresh = StringAttr::get(op.getContext(), name.getValue() + "_" + Twine(++serial));
      SymbolTable::setSymbolName(&op, renamed[name] = fresh);
    }
    if (renamed.empty())
      continue;
    AttrTypeReplacer replacer;
    replacer.addReplacement([&](FlatSymbolRefAttr use) -> Attribute {
      return FlatSymbolRefAttr::get(renamed.lookup_or(use.getAttr(), use.getAttr()));
    });
    replacer.recursivelyReplaceElementsIn(*module);
  }
}

bool isFromFortran(Operation *op) {
  return op->getParentOfType<ModuleOp>()->hasAttr("fir.defaultkind");
}

InFlightDiagnostic reportClash(Operation *symbol, Operation *other, const Twine &what) {
  InFlightDiagnostic error = symbol->emitError("'") << nameOf(*symbol).getValue() << "' " << what;
  error.attachNote() << "the other is at " << toSourceLocation(other->getLoc()).str();
  return error;
}

/// Which of two symbols of one name stays, or null after an error.
Operation *choose(Operation *first, Operation *second, const DataLayout &layout) {
  Strength old = strengthOf(first), fresh = strengthOf(second);
  if (first->getName() != second->getName()) {
    reportClash(second, first, "names two different kinds of thing");
    return nullptr;
  }
  if (old == Strength::Strong && fresh == Strength::Strong) {
    reportClash(second, first, "is defined twice");
    return nullptr;
  }
  auto sizeOf = [&](Operation *op) {
    return layout.getTypeSize(cast<LLVM::GlobalOp>(op).getType());
  };
  if (old == Strength::Common && fresh == Strength::Common)
    return sizeOf(second) > sizeOf(first) ? second : first;
  return fresh > old ? second : first;
}

/// Fortran's implicit interfaces let files disagree on a procedure's type. Such calls keep their
/// own view of it, as they would in separate objects. Elsewhere a disagreement is a mistake.
LogicalResult reconcileCalls(ModuleOp module, const DenseMap<StringAttr, Operation *> &chosen) {
  DenseSet<StringAttr> differing;
  for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
    auto kept = cast<LLVM::LLVMFuncOp>(chosen.lookup(function.getNameAttr()));
    if (kept.getFunctionType() == function.getFunctionType())
      continue;
    if (!kept.isExternal() && !isFromFortran(function) && !isFromFortran(kept))
      return reportClash(function, kept, "is declared with two different types");
    differing.insert(function.getNameAttr());
  }
  if (!differing.empty())
    module.walk([&](LLVM::CallOp call) {
      if (!call.getCallee() || !differing.contains(call.getCalleeAttr().getAttr()))
        return;
      Builder builder(call);
      SmallVector<Value> operands{
          builder.make<LLVM::AddressOfOp>(builder.pointerType(), call.getCalleeAttr())};
      llvm::append_range(operands, call.getCalleeOperands());
      call.getCalleeOperandsMutable().assign(operands);
      call.removeCalleeAttr();
    });
  return success();
}

void mergeRequirements(ModuleOp into, ModuleOp from) {
  auto to = cast<omp::OffloadModuleInterface>(*into);
  omp::ClauseRequires needs = cast<omp::OffloadModuleInterface>(*from).getRequires();
  if (needs != omp::ClauseRequires::none)
    to.setRequires(to.getRequires() | needs);
}

} // namespace

void hideRepeats(ModuleOp part, DenseSet<StringAttr> &defined) {
  for (Operation &op : part.getOps())
    llvm::TypeSwitch<Operation *>(&op).Case<LLVM::LLVMFuncOp, LLVM::GlobalOp>([&](auto symbol) {
      if (strengthOf(symbol) == Strength::Strong && symbol.getSymName() != "main" &&
          !defined.insert(symbol.getSymNameAttr()).second)
        symbol.setLinkage(Linkage::Internal);
    });
}

LogicalResult linkIntoFirst(ArrayRef<OwningOpRef<ModuleOp>> modules) {
  for (const auto &module : modules)
    simplifyLinkage(*module);
  if (modules.size() == 1)
    return success();
  separateLocals(modules);

  ModuleOp program = *modules.front();
  DataLayout layout(program);
  DenseMap<StringAttr, Operation *> chosen;
  SmallVector<Operation *> dropped;
  for (const auto &module : modules)
    for (Operation &op : module.get().getOps()) {
      StringAttr name = nameOf(op);
      if (!name || chosen.try_emplace(name, &op).second)
        continue;
      Operation *&kept = chosen[name];
      Operation *winner = choose(kept, &op, layout);
      if (!winner)
        return failure();
      Operation *loser = dropped.emplace_back(winner == kept ? &op : kept);
      kept = winner;
      constexpr StringLiteral declareTarget = "omp.declare_target";
      if (Attribute mark = loser->getAttr(declareTarget); mark && !kept->hasAttr(declareTarget))
        kept->setAttr(declareTarget, mark);
    }

  for (const auto &module : modules)
    if (failed(reconcileCalls(*module, chosen)))
      return failure();
  for (Operation *op : dropped)
    op->erase();
  for (const auto &module : modules.drop_front()) {
    mergeRequirements(program, *module);
    program.getBody()->getOperations().splice(program.getBody()->end(),
                                              module.get().getBody()->getOperations());
  }
  return success();
}

} // namespace ompjit::lowering
