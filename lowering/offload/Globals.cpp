#include "lowering/offload/Globals.h"

#include "abi/HostAbi.h"
#include "abi/LibraryFunctions.h"
#include "lowering/offload/Accesses.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

bool readsTypes(Operation *symbol) {
  StringRef name = SymbolTable::getSymbolName(symbol);
  return isTypeTable(symbol) ||
         abi::findLibraryFunction(name).has(abi::LibraryFunction::ReadsTypes);
}

/// A variable of another module is made resident by that one.
bool isDefinedElsewhere(Operation *op) {
  auto global = cast<LLVM::GlobalOp>(op);
  return !global.getValueOrNull() && global.getInitializerRegion().empty() &&
         global.getLinkage() == LLVM::Linkage::External;
}

} // namespace

void findTypeTables(Offloading &offloading) {
  SetVector<Operation *> tables;
  for (Operation &symbol : *offloading.module.getBody())
    if (isTypeTable(&symbol))
      tables.insert(&symbol);
  auto examine = [&](omp::TargetOp target) {
    Closure closure = offloading.graph.closureOf(target.getRegion(), target);
    return closure.behaviour.callsIndirectly || llvm::any_of(closure.symbols, readsTypes)
               ? WalkResult::interrupt()
               : WalkResult::skip();
  };
  if (tables.empty() || !offloading.module.walk<WalkOrder::PreOrder>(examine).wasInterrupted())
    return;
  for (size_t next = 0; next < tables.size(); ++next)
    for (Operation *used : offloading.graph.usesOf(tables[next]))
      if (auto global = dyn_cast<LLVM::GlobalOp>(used);
          global && (global.getConstant() || !isDeclareTarget(global)))
        tables.insert(used);
  offloading.typeTables = std::move(tables);
}

void findChangedGlobals(Offloading &offloading) {
  const SymbolTable &symbols = offloading.graph.table;
  auto examine = [&](Value host, Value onDevice) {
    LLVM::GlobalOp global = offloading.globalAt(host);
    if (global && isDeclareTarget(global) &&
        findAccesses(onDevice, symbols, {.descriptor = true}).writes)
      offloading.changedGlobals.insert(global);
  };
  offloading.module.walk([&](omp::TargetOp target) {
    auto clauses = cast<omp::BlockArgOpenMPOpInterface>(*target);
    for (auto [value, argument] : llvm::zip(target.getMapVars(), clauses.getMapBlockArgs()))
      if (auto map = value.getDefiningOp<omp::MapInfoOp>(); map && !map.getVarPtrPtr())
        examine(map.getVarPtr(), argument);
  });
  for (auto function : offloading.module.getOps<LLVM::LLVMFuncOp>())
    if (isDeclareTarget(function))
      function.walk([&](LLVM::AddressOfOp address) { examine(address, address); });
}

void describeGlobals(Offloading &offloading) {
  SetVector<Operation *> &globals = offloading.residentGlobals;
  for (auto global : offloading.module.getOps<LLVM::GlobalOp>())
    if (isDeclareTarget(global) && !isLinked(global))
      globals.insert(global);
  globals.insert_range(offloading.typeTables);
  globals.remove_if(isDefinedElsewhere);
  if (globals.empty())
    return;

  Builder types(globals.front());
  auto function = offloading.define<LLVM::LLVMFuncOp>(
      types.getLoc(), abi::globalsSymbol,
      LLVM::LLVMFunctionType::get(types.getType<LLVM::LLVMVoidType>(),
                                  {types.pointerType(), types.pointerType()}));
  auto end =
      Builder(types.getLoc(), function.addEntryBlock(types)).make<LLVM::ReturnOp>(ValueRange());
  SiteBuilder site(offloading, Site::Globals, end, function.getArgument(0));
  for (Operation *op : globals) {
    auto global = cast<LLVM::GlobalOp>(op);
    bool describesType = offloading.typeTables.contains(op);
    site.site.maps.push_back({.name = sourceName(global.getSymName()),
                              .use = describesType && !isTypeTable(op) ? Map::Private : Map::Mapped,
                              .address = site.add(site.builder.make<LLVM::AddressOfOp>(global)),
                              .elementSize = offloading.layout.getTypeSize(global.getType()),
                              .written = !describesType});
  }
  site.finish();
}

} // namespace ompjit::lowering
