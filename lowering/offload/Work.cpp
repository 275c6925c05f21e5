#include "lowering/offload/Work.h"

#include "lowering/ir/Markers.h"

#include "mlir/Analysis/CFGLoopInfo.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Finds the deepest nest of loops that running an op may lead to.
class LoopDepths {
public:
  explicit LoopDepths(ModuleOp module) : symbols(module) {}

  unsigned of(Operation *op) {
    unsigned deepest = 0;
    for (Region &region : op->getRegions())
      deepest = std::max(deepest, of(region));
    if (auto nest = dyn_cast<omp::LoopNestOp>(op); nest && !op->hasAttr(markers::countedByHost))
      return deepest + nest.getNumLoops();
    auto call = dyn_cast<LLVM::CallOp>(op);
    return call ? ofCall(call) : deepest;
  }

private:
  /// For recursion, and for a callee that is unknown.
  static constexpr unsigned unbounded = 8;

  unsigned of(Region &region) {
    std::optional<CFGLoopInfo> loops;
    if (!region.empty() && !region.hasOneBlock())
      loops.emplace(dominance.getDomTree(&region));
    unsigned deepest = 0;
    for (Block &block : region)
      for (Operation &op : block)
        deepest = std::max(deepest, (loops ? loops->getLoopDepth(&block) : 0) + of(&op));
    return deepest;
  }

  unsigned ofCall(LLVM::CallOp call) {
    Operation *callee = call.getCallee() ? symbols.lookup(*call.getCallee()) : nullptr;
    if (!callee)
      return unbounded;
    if (known.try_emplace(callee, unbounded).second) {
      unsigned depth = of(callee);
      known[callee] = depth;
    }
    return known[callee];
  }

  SymbolTable symbols;
  DominanceInfo dominance;
  DenseMap<Operation *, unsigned> known;
};

bool mayBoundLoop(Operation *user) {
  return isa<LLVM::ICmpOp, LLVM::AddOp, LLVM::SubOp, LLVM::BrOp, LLVM::CondBrOp, LLVM::StoreOp,
             LLVM::CallOp>(user) ||
         (isa<omp::LoopNestOp>(user) && !user->hasAttr(markers::countedByHost));
}

} // namespace

Work measureWork(ModuleOp module) {
  Work work{.loopDepth = LoopDepths(module).of(module)};
  module.walk([&](Operation *op) {
    auto constant = dyn_cast<LLVM::ConstantOp>(op);
    work.operations += !constant;
    auto integer = constant ? dyn_cast<IntegerAttr>(constant.getValue()) : nullptr;
    if (integer && llvm::any_of(op->getUsers(), mayBoundLoop))
      work.largestConstant =
          std::max(work.largestConstant, integer.getValue().abs().getLimitedValue());
  });
  return work;
}

} // namespace ompjit::lowering
