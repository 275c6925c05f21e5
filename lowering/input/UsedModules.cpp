#include "lowering/input/UsedModules.h"

#include "flang/Optimizer/Dialect/FIROps.h"
#include "flang/Optimizer/HLFIR/HLFIROps.h"
#include "flang/Optimizer/Support/InternalNames.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Flang's own variables have names that Fortran cannot spell: ".dt.grid", ".c.grid".
bool describesType(fir::GlobalOp global) {
  auto [kind, parts] = fir::NameUniquer::deconstruct(global.getSymName());
  return kind == fir::NameUniquer::NameKind::VARIABLE && parts.name.starts_with(".");
}

} // namespace

void trimGlobals(ModuleOp module) {
  SmallVector<fir::AddrOfOp> addresses;
  module.walk([&](fir::AddrOfOp address) { addresses.push_back(address); });
  DenseSet<StringAttr> named, used;
  for (fir::AddrOfOp address : addresses) {
    named.insert(address.getSymbol().getRootReference());
    if (address->hasOneUse())
      if (Operation *user = *address->user_begin();
          isa<hlfir::DeclareOp, fir::DeclareOp>(user) && user->use_empty())
        user->erase();
    if (address->use_empty())
      address.erase();
    else
      used.insert(address.getSymbol().getRootReference());
  }

  for (auto global : llvm::make_early_inc_range(module.getOps<fir::GlobalOp>())) {
    if (global.getLinkName())
      continue;
    StringAttr name = global.getSymNameAttr();
    if (global.isInitialized() && describesType(global))
      global.setLinkName("linkonce_odr");
    else if (!global.isInitialized() && named.contains(name) && !used.contains(name) &&
             !describesType(global) && !global->hasAttr("omp.declare_target"))
      global.erase();
  }
}

} // namespace ompjit::lowering
