#include "lowering/offload/Closure.h"

#include "flang/Optimizer/Support/InternalNames.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

omp::DeclareTargetAttr declareTargetOf(Operation *symbol) {
  return symbol->getAttrOfType<omp::DeclareTargetAttr>("omp.declare_target");
}

bool isVariable(Operation *symbol) {
  auto global = dyn_cast<LLVM::GlobalOp>(symbol);
  return global && (!global.getConstant() || isTypeTable(global) ||
                    (!global.getValueOrNull() && global.getInitializerRegion().empty()));
}

} // namespace

bool isOffloading(Operation *op) {
  return isa<omp::TargetOp, omp::TargetDataOp, omp::TargetEnterDataOp, omp::TargetExitDataOp,
             omp::TargetUpdateOp>(op);
}

bool isDeclareTarget(Operation *symbol) {
  omp::DeclareTargetAttr declaration = declareTargetOf(symbol);
  return declaration && (!declaration.getDeviceType() || declaration.getDeviceType().getValue() !=
                                                             omp::DeclareTargetDeviceType::host);
}

bool isTypeTable(Operation *symbol) {
  auto namesTable = [](StringRef name) {
    return name.starts_with("_Q") && (name.contains("E.dt.") || name.contains("EXdtX"));
  };
  auto global = dyn_cast<LLVM::GlobalOp>(symbol);
  if (!global || !global.getConstant() || !global.getSymName().starts_with("_QQ"))
    return global && namesTable(global.getSymName());
  return llvm::any_of(global.getInitializerRegion().getOps<LLVM::AddressOfOp>(),
                      [&](LLVM::AddressOfOp use) { return namesTable(use.getGlobalName()); });
}

bool isLinked(Operation *symbol) {
  omp::DeclareTargetAttr declaration = declareTargetOf(symbol);
  return declaration && declaration.getCaptureClause() &&
         declaration.getCaptureClause().getValue() == omp::DeclareTargetCaptureClause::link;
}

std::string sourceName(StringRef symbol) {
  std::string name = fir::NameUniquer::deconstruct(symbol).second.name;
  return name.empty() ? symbol.str() : name;
}

SymbolGraph::SymbolGraph(ModuleOp module) : table(module) {
  for (Operation &symbol : *module.getBody()) {
    Summary &summary = summaries[&symbol];
    symbol.walk([&](Operation *op) { summarise(op, summary); });
    for (Operation *used : summary.uses)
      if (auto [entry, isFirst] = soleUser.try_emplace(used, &symbol); !isFirst)
        entry->second = nullptr;
    for (Operation *function : summary.functionAddresses)
      if (isDeclareTarget(function))
        indirectCallees[cast<LLVM::LLVMFuncOp>(function).getFunctionType()].insert(function);
  }
}

void SymbolGraph::summarise(Operation *op, Summary &summary) const {
  auto use = [&](SymbolRefAttr reference) {
    if (Operation *symbol = table.lookup(reference.getRootReference()))
      summary.uses.insert(symbol);
  };
  // Asking each op for all its attributes would build a dictionary for it, which is slow.
  if (auto call = dyn_cast<LLVM::CallOp>(op)) {
    if (call.getCallee())
      use(call.getCalleeAttr());
    else
      summary.indirectCalls.insert(call.getCalleeFunctionType());
  } else if (auto address = dyn_cast<LLVM::AddressOfOp>(op)) {
    use(address.getGlobalNameAttr());
    if (auto function = table.lookup<LLVM::LLVMFuncOp>(address.getGlobalName()))
      summary.functionAddresses.insert(function);
  } else if (isa<omp::OpenMPDialect>(op->getDialect()) || isa<LLVM::InvokeOp>(op)) {
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (isa<SymbolRefAttr, ArrayAttr>(attribute.getValue()))
        attribute.getValue().walk(use);
  }

  Behaviour &behaviour = summary.behaviour;
  behaviour.parallel |= isa<omp::ParallelOp>(op);
  behaviour.critical |= isa<omp::CriticalOp>(op);
  behaviour.atomic |= isa<omp::AtomicReadOp, omp::AtomicUpdateOp, omp::AtomicWriteOp,
                          LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(op);
  behaviour.callsIndirectly = !summary.indirectCalls.empty();
  behaviour.makesPointers |=
      isa<LLVM::IntToPtrOp>(op) && !op->getOperand(0).getDefiningOp<LLVM::ConstantOp>();
  if (isOffloading(op))
    behaviour.offloads = op->getLoc();
}

Closure SymbolGraph::closureOf(Region &code, Operation *construct) const {
  Closure closure;
  auto add = [&](const Summary &summary, bool isCode) {
    closure.symbols.insert_range(summary.uses);
    if (isCode)
      closure.addressed.insert_range(summary.functionAddresses);
    for (Type type : summary.indirectCalls)
      if (auto callees = indirectCallees.find(type); callees != indirectCallees.end()) {
        closure.symbols.insert_range(callees->second);
        closure.addressed.insert_range(callees->second);
      }
    Behaviour &behaviour = closure.behaviour;
    behaviour.parallel |= summary.behaviour.parallel;
    behaviour.critical |= summary.behaviour.critical;
    behaviour.atomic |= summary.behaviour.atomic;
    behaviour.callsIndirectly |= summary.behaviour.callsIndirectly;
    behaviour.makesPointers |= isCode && summary.behaviour.makesPointers;
    if (summary.behaviour.offloads)
      behaviour.offloads = summary.behaviour.offloads;
  };

  Summary own;
  if (construct) {
    summarise(construct, own);
    own.behaviour = {};
  }
  code.walk([&](Operation *op) { summarise(op, own); });
  add(own, true);
  for (size_t next = 0; next < closure.symbols.size(); ++next) {
    Operation *symbol = closure.symbols[next];
    if (isVariable(symbol))
      closure.addressed.insert(symbol);
    else if (auto summary = summaries.find(symbol); summary != summaries.end())
      add(summary->second, !isa<LLVM::GlobalOp>(symbol));
  }
  return closure;
}

bool SymbolGraph::isResident(LLVM::GlobalOp global, const Closure &closure) const {
  if (isTypeTable(global))
    return false;
  if (isDeclareTarget(global))
    return !isLinked(global);
  Operation *user = soleUser.lookup(global);
  return user && closure.symbols.contains(user) && isa<LLVM::LLVMFuncOp>(user) &&
         llvm::is_contained({LLVM::Linkage::Internal, LLVM::Linkage::Private}, global.getLinkage());
}

} // namespace ompjit::lowering
