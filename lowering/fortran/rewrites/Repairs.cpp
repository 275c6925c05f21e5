#include "lowering/fortran/rewrites/Repairs.h"

#include "flang/Optimizer/Dialect/FIROpsSupport.h"
#include "flang/Optimizer/HLFIR/HLFIROps.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using omp::ClauseMapFlags;

namespace ompjit::fortran {
namespace {

constexpr ClauseMapFlags updateMarker = ClauseMapFlags::close | ClauseMapFlags::ompx_hold;

bool takeMarker(Value value) {
  auto map = value.getDefiningOp<omp::MapInfoOp>();
  bool isMarked = bitEnumContainsAll(map.getMapType(), updateMarker);
  if (isMarked)
    map.setMapType(bitEnumClear(map.getMapType(), updateMarker));
  for (Value member : map.getMembers())
    isMarked |= takeMarker(member);
  return isMarked;
}

/// Adds the ops within `region` that give `value`, operands first. Fails on one with effects.
bool collectDescription(Value value, Region &region, SetVector<Operation *> &ops) {
  if (!region.isAncestor(value.getParentRegion()))
    return true;
  Operation *op = value.getDefiningOp();
  if (!op || !(isMemoryEffectFree(op) || isa<fir::AllocaOp, fir::EmboxOp>(op)) ||
      !llvm::all_of(op->getOperands(),
                    [&](Value operand) { return collectDescription(operand, region, ops); }))
    return false;
  ops.insert(op);
  return true;
}

fir::StoreOp storeTo(Value address) {
  for (Operation *user : address.getUsers())
    if (auto store = dyn_cast<fir::StoreOp>(user); store && store.getMemref() == address)
      return store;
  return nullptr;
}

/// The variable that a slot of the host's tuple stands for.
hlfir::DeclareOp variableBehind(Value value) {
  for (Operation *op = value.getDefiningOp(); op; op = op->getOperand(0).getDefiningOp()) {
    if (auto variable = dyn_cast<hlfir::DeclareOp>(op))
      return variable;
    if (op->getNumOperands() == 0)
      break;
  }
  return nullptr;
}

/// Adds the names of the host's variables that the callee of `call`, or its callees, may use.
void collectUsedVariables(Operation *call, SetVector<Operation *> &procedures,
                          DenseSet<StringAttr> &names) {
  auto direct = dyn_cast<fir::CallOp>(call);
  Operation *callee = direct && direct.getCallee()
                          ? SymbolTable::lookupNearestSymbolFrom(call, *direct.getCallee())
                          : nullptr;
  if (!callee || !procedures.insert(callee))
    return;
  callee->walk([&](Operation *op) {
    if (auto variable = dyn_cast<hlfir::DeclareOp>(op);
        variable && !op->use_empty() && cast<fir::FortranVariableOpInterface>(op).isHostAssoc())
      names.insert(variable.getUniqName());
    if (isa<fir::CallOp>(op) && op->getNumOperands() &&
        isa<TupleType>(fir::unwrapRefType(op->getOperands().back().getType())))
      collectUsedVariables(op, procedures, names);
  });
}

/// Computes `value` again within a target region, from the variables that the region declares.
Value recompute(Value value, OpBuilder &builder, const DenseMap<StringAttr, Operation *> &own) {
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions())
    return nullptr;
  unsigned number = cast<OpResult>(value).getResultNumber();
  if (auto variable = dyn_cast<hlfir::DeclareOp>(op)) {
    Operation *twin = own.lookup(variable.getUniqName());
    return twin && twin->getResult(number).getType() == value.getType() ? twin->getResult(number)
                                                                        : Value();
  }
  if (!isMemoryEffectFree(op) && !isa<fir::EmboxOp, fir::ReboxOp>(op))
    return nullptr;
  IRMapping operands;
  for (Value operand : op->getOperands()) {
    Value copy = recompute(operand, builder, own);
    if (!copy)
      return nullptr;
    operands.map(operand, copy);
  }
  return builder.clone(*op, operands)->getResult(number);
}

LogicalResult rebuildTuple(Value tuple, omp::TargetOp target) {
  Region &region = target.getRegion();
  SetVector<Operation *> procedures;
  DenseSet<StringAttr> used;
  Operation *call = nullptr;
  for (Operation *user : tuple.getUsers())
    if (target->isAncestor(user)) {
      if (!isa<fir::CallOp>(user))
        return user->emitError("a target region cannot pass on an internal procedure");
      collectUsedVariables(call = user, procedures, used);
    }

  // The region declares its variables before its first statement.
  DenseMap<StringAttr, Operation *> own;
  auto builder = OpBuilder::atBlockBegin(&region.front());
  for (auto variable : region.front().getOps<hlfir::DeclareOp>()) {
    Value address = variable.getMemref();
    if (auto text = address.getDefiningOp<fir::UnboxCharOp>())
      address = text.getOperand();
    if (isa<BlockArgument>(address) && own.try_emplace(variable.getUniqName(), variable).second)
      builder.setInsertionPointAfter(variable);
  }
  Value copy = fir::AllocaOp::create(builder, call->getLoc(), fir::unwrapRefType(tuple.getType()));
  size_t missing = used.size();
  for (Operation *user : tuple.getUsers()) {
    auto slot = dyn_cast<fir::CoordinateOp>(user);
    fir::StoreOp store = slot ? storeTo(slot) : nullptr;
    hlfir::DeclareOp variable = store ? variableBehind(store.getValue()) : nullptr;
    if (!variable || !used.contains(variable.getUniqName()))
      continue;
    Value address = recompute(store.getValue(), builder, own);
    if (!address)
      continue;
    --missing;
    IRMapping operands;
    operands.map(tuple, copy);
    for (Value index : slot.getCoor())
      operands.map(index, recompute(index, builder, own));
    fir::StoreOp::create(builder, store.getLoc(), address,
                         builder.clone(*slot, operands)->getResult(0));
  }
  if (missing)
    return call->emitError(
        "an internal procedure that a target region calls may use only those of its host's "
        "variables that the region maps, with constant bounds: pass the others as arguments");
  replaceAllUsesInRegionWith(tuple, copy, region);
  return success();
}

} // namespace

void restoreUpdates(ModuleOp module) {
  module.walk([](Operation *op) {
    if (!isa<omp::TargetEnterDataOp, omp::TargetExitDataOp>(op) ||
        !llvm::count_if(cast<omp::MapClauseOwningOpInterface>(op).getMapVars(), takeMarker))
      return;
    // The three ops have the same clauses.
    OpBuilder builder(op);
    omp::TargetUpdateOp::create(builder, op->getLoc(), TypeRange(), op->getOperands(),
                                op->getAttrs());
    op->erase();
  });
}

void hoistReducedDescriptors(ModuleOp module) {
  module.walk([](omp::LoopOp loop) {
    auto teams = dyn_cast<omp::TeamsOp>(loop->getParentOp());
    if (!teams || !teams.getReductionVars().empty())
      return;
    for (Value variable : loop.getReductionVars()) {
      fir::StoreOp store = storeTo(variable);
      SetVector<Operation *> ops;
      if (!variable.getDefiningOp<fir::AllocaOp>() || !store || store->getParentOp() != teams ||
          !isa<fir::BaseBoxType>(store.getValue().getType()) ||
          !collectDescription(variable, teams.getRegion(), ops) ||
          !collectDescription(store.getValue(), teams.getRegion(), ops))
        continue;
      ops.insert(store);
      for (Operation *op : ops)
        op->moveBefore(teams);
    }
  });
}

LogicalResult rebuildHostTuples(ModuleOp module) {
  WalkResult result = module.walk([](omp::TargetOp target) -> WalkResult {
    SetVector<Value> outside;
    getUsedValuesDefinedAbove(target.getRegion(), outside);
    for (Value value : outside)
      if (isa<TupleType>(fir::unwrapRefType(value.getType())) &&
          failed(rebuildTuple(value, target)))
        return failure();
    return success();
  });
  return failure(result.wasInterrupted());
}

} // namespace ompjit::fortran
