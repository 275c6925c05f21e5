#include "lowering/support/Reduce.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

struct Clause {
  std::string name;
  OperandRange variables;
  MutableArrayRef<BlockArgument> arguments;
};

Clause find(omp::BlockArgOpenMPOpInterface op, ReductionClause clause) {
  if (clause == ReductionClause::InReduction)
    return {"in_reduction", op.getInReductionVars(), op.getInReductionBlockArgs()};
  if (clause == ReductionClause::TaskReduction)
    return {"task_reduction", op.getTaskReductionVars(), op.getTaskReductionBlockArgs()};
  return {"reduction", op.getReductionVars(), op.getReductionBlockArgs()};
}

MutableOperandRange variablesOf(Operation *construct, ReductionClause clause) {
  llvm::TypeSwitch<Operation *, std::optional<MutableOperandRange>> choice(construct);
  if (clause == ReductionClause::TaskReduction)
    return cast<omp::TaskgroupOp>(construct).getTaskReductionVarsMutable();
  if (clause == ReductionClause::InReduction)
    return *choice
                .Case<omp::TaskOp, omp::TaskloopOp, omp::TargetOp>(
                    [](auto op) { return op.getInReductionVarsMutable(); })
                .Default(std::nullopt);
  return *choice
              .Case<omp::ParallelOp, omp::TeamsOp, omp::SectionsOp, omp::LoopOp, omp::WsloopOp,
                    omp::SimdOp, omp::TaskloopOp>([](auto op) {
                op.removeReductionModAttr();
                return op.getReductionVarsMutable();
              })
              .Default(std::nullopt);
}

} // namespace

SmallVector<ReductionItem> reductionsOf(Operation *construct, ReductionClause clause) {
  SmallVector<ReductionItem> items;
  auto clauses = dyn_cast<omp::BlockArgOpenMPOpInterface>(construct);
  if (!clauses || isa<omp::SectionOp>(construct))
    return items;
  auto [name, variables, arguments] = find(clauses, clause);
  if (variables.empty())
    return items;
  auto symbols = cast<ArrayAttr>(*construct->getInherentAttr(name + "_syms"));
  auto byReference =
      dyn_cast_if_present<DenseBoolArrayAttr>(*construct->getInherentAttr(name + "_byref"));
  for (auto [index, original, copy] : llvm::enumerate(variables, arguments))
    items.push_back({SymbolTable::lookupNearestSymbolFrom<omp::DeclareReductionOp>(
                         construct, cast<SymbolRefAttr>(symbols[index])),
                     byReference && byReference[index], original, copy});
  return items;
}

bool isSmallValue(ReductionItem item) {
  return !item.byReference &&
         DataLayout::closest(item.declaration).getTypeSize(item.declaration.getType()) <= 16;
}

void removeReductions(Operation *construct, ReductionClause clause) {
  auto [name, variables, arguments] = find(cast<omp::BlockArgOpenMPOpInterface>(construct), clause);
  if (variables.empty())
    return;
  for (auto [original, argument] : llvm::zip(variables, arguments))
    argument.replaceAllUsesWith(original);
  construct->getRegion(0).front().eraseArguments(arguments[0].getArgNumber(), arguments.size());
  variablesOf(construct, clause).clear();
  for (StringRef suffix : {"_syms", "_byref"})
    construct->setInherentAttr(StringAttr::get(construct->getContext(), name + suffix), nullptr);
}

void combine(Builder &builder, ReductionItem item, Value into, Value from) {
  Region &combiner = item.declaration.getReductionRegion();
  if (item.byReference) {
    builder.copy(combiner, {into, from});
    return;
  }
  Type type = item.declaration.getType();
  builder.store(builder.copy(combiner, {builder.load(type, into), builder.load(type, from)})[0],
                into);
}

void cleanUp(Builder &builder, ReductionItem item, Value copy) {
  Region &cleanup = item.declaration.getCleanupRegion();
  if (!cleanup.empty())
    builder.copy(cleanup, item.byReference ? copy : builder.load(item.declaration.getType(), copy));
}

} // namespace ompjit::lowering
