#include "lowering/offload/HostValues.h"

#include "lowering/offload/Layout.h"

using namespace mlir;
using omp::MapInfoOp;

namespace ompjit::lowering {
namespace {

/// The mapped variable that host code has just loaded `value` from.
std::string variableBehind(omp::TargetOp target, Value value) {
  while (isa_and_nonnull<LLVM::SExtOp, LLVM::TruncOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  if (auto load = value.getDefiningOp<LLVM::LoadOp>())
    for (Value map : target.getMapVars())
      if (auto op = map.getDefiningOp<MapInfoOp>(); op.getVarPtr() == load.getAddr())
        return op.getName().value_or("").str();
  return {};
}

} // namespace

void captureHostValues(Entry &entry, omp::TargetOp target) {
  auto clauses = cast<omp::BlockArgOpenMPOpInterface>(*target);
  DenseMap<Value, Value> captured;
  // Copied, since parameters are added to the same block.
  SmallVector<BlockArgument> evaluated(clauses.getHostEvalBlockArgs());
  for (auto [host, argument] : llvm::zip(target.getHostEvalVars(), evaluated)) {
    bool isStep = llvm::any_of(argument.getUsers(), [argument = argument](Operation *user) {
      auto loop = dyn_cast<omp::LoopNestOp>(user);
      return loop && llvm::is_contained(loop.getLoopSteps(), argument);
    });
    Builder builder = entry.prologue();
    Value &value = captured[host];
    if (std::optional<int64_t> constant = constantOf(host)) {
      value = builder.constant(host.getType(), *constant);
    } else if (!value) {
      std::string name = variableBehind(target, host);
      Slot slot{isStep ? SlotRole::Class : SlotRole::Integer, isStep,
                !name.empty() ? name
                : isStep      ? "a loop's step"
                              : "a loop's bound"};
      Value word = entry.add(slot, [&site = entry.site, host = host, name] {
        return Parameter{.operand = site.add(host), .variable = name, .isShape = true};
      });
      value = builder.resize(word, host.getType());
      entry.mirror(value, host);
    }
    argument.replaceAllUsesWith(value);
  }
}

} // namespace ompjit::lowering
