#include "lowering/offload/HostValues.h"

#include "lowering/ir/Markers.h"
#include "lowering/support/Layout.h"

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

SmallVector<LLVM::CallOp> callsOf(StringRef marker, omp::TargetOp target, size_t arguments) {
  SmallVector<LLVM::CallOp> calls;
  target.walk([&](LLVM::CallOp call) {
    if (call.getCallee() == marker && call.getNumOperands() == arguments && call.getResult() &&
        call.getResult().getType().isInteger())
      calls.push_back(call);
  });
  return calls;
}

void replace(LLVM::CallOp marker, Value value) {
  marker.getResult().replaceAllUsesWith(
      Builder(marker).resize(value, marker.getResult().getType()));
  marker.erase();
}

void useArguments(omp::TargetOp target, ArrayRef<BlockArgument> evaluated) {
  for (LLVM::CallOp call : callsOf(markers::hostValue, target, 1)) {
    uint64_t index = constantOf(call.getOperand(0)).value_or(-1);
    if (index >= evaluated.size() || !evaluated[index].getType().isInteger())
      continue;
    // So that a loop's step is known for one.
    for (Operation *user : call->getUsers())
      if (isa<LLVM::TruncOp>(user) && user->getResult(0).getType() == evaluated[index].getType())
        user->getResult(0).replaceAllUsesWith(evaluated[index]);
    replace(call, evaluated[index]);
  }
}

void chooseBounds(Entry &entry, omp::TargetOp target) {
  Value differ = entry.add({SlotRole::Type, 0, "loop bounds on the device"},
                           [] { return Parameter{.source = Parameter::BoundsDiffer}; });
  for (LLVM::CallOp call : callsOf(markers::boundsDiffer, target, 0))
    replace(call, differ);
  for (LLVM::CallOp call : callsOf(markers::loopBound, target, 2)) {
    entry.substitute(call.getOperand(1), call.getOperand(0));
    replace(call, call.getOperand(1));
  }
}

} // namespace

void captureHostValues(Entry &entry, omp::TargetOp target) {
  auto clauses = cast<omp::BlockArgOpenMPOpInterface>(*target);
  DenseMap<Value, Value> captured;
  // Copied, since parameters are added to the same block.
  SmallVector<BlockArgument> evaluated(clauses.getHostEvalBlockArgs());
  useArguments(target, evaluated);
  for (auto [host, argument] : llvm::zip(target.getHostEvalVars(), evaluated)) {
    if (isa<LLVM::LLVMPointerType>(host.getType()) && argument.use_empty()) {
      entry.site.site.grid.boundSources.push_back(entry.site.add(host));
      continue;
    }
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
  chooseBounds(entry, target);
}

} // namespace ompjit::lowering
