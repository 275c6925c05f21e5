#include "lowering/input/Supported.h"

#include "lowering/support/Reduce.h"
#include "lowering/support/Unsupported.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

bool isOpenMP(Operation *op) { return isa<omp::OpenMPDialect>(op->getDialect()); }

bool isAddress(Value value) { return isa<LLVM::LLVMPointerType>(value.getType()); }

InFlightDiagnostic refuse(Operation *op) { return op->emitError("'") << op->getName() << "' "; }

InFlightDiagnostic unsupported(Operation *op) {
  return emitUnsupported(op->getLoc(), "'") << op->getName() << "' ";
}

LogicalResult checkPlace(Operation *op) {
  bool isDeclaration = isa<SymbolOpInterface, omp::PrivateClauseOp, LLVM::GlobalCtorsOp,
                           LLVM::GlobalDtorsOp, LLVM::LinkerOptionsOp>(op);
  if (isa<ModuleOp>(op->getParentOp()) != isDeclaration)
    return unsupported(op) << (isDeclaration ? "is not supported inside another op"
                                             : "is not supported outside a function");
  if (isa<LLVM::ReturnOp>(op) && isOpenMP(op->getParentOp()))
    return unsupported(op) << "is not supported inside an OpenMP region";
  if (!isOpenMP(op) || isDeclaration)
    return success();

  Operation *parent = op->getParentOp();
  bool yields =
      isa<omp::LoopNestOp, omp::AtomicUpdateOp, omp::PrivateClauseOp, omp::DeclareReductionOp>(
          parent);
  if (isa<omp::TerminatorOp>(op) && (yields || !isOpenMP(parent)))
    return refuse(op) << "cannot end a region of '" << parent->getName() << "'";
  if (op->hasTrait<OpTrait::IsTerminator>())
    return success();
  if (op->getParentOfType<LLVM::GlobalOp>() || isa<omp::AtomicUpdateOp>(parent))
    return unsupported(op) << "is not supported inside '" << parent->getName() << "'";
  for (Region &region : op->getRegions())
    if (region.empty())
      return refuse(op) << "has no body";
  return success();
}

class Checker {
public:
  explicit Checker(ModuleOp module) : symbols(module) {}

  LogicalResult check(Operation *op) {
    if (failed(checkPlace(op)))
      return failure();
    if (auto construct = dyn_cast<omp::BlockArgOpenMPOpInterface>(op))
      if (failed(checkClauses(construct)))
        return failure();
    return llvm::TypeSwitch<Operation *, LogicalResult>(op)
        .Case<omp::ThreadprivateOp, omp::LoopNestOp, omp::WsloopOp, omp::SimdOp, omp::SingleOp,
              omp::ScanOp, omp::OrderedOp, omp::DeclareReductionOp, omp::TaskwaitOp,
              LLVM::AddressOfOp, LLVM::CallOp>([&](auto op) { return checkOp(op); })
        .Default(success());
  }

private:
  template <typename Declaration>
  FailureOr<SmallVector<Declaration>> resolve(Operation *op, StringRef clause, size_t count) {
    SmallVector<Declaration> found;
    if (count == 0)
      return found;
    auto names = cast_if_present<ArrayAttr>(*op->getInherentAttr((clause + "_syms").str()));
    if (!names || names.size() != count)
      return refuse(op) << "needs one symbol for each '" << clause << "' variable";
    for (auto name : names.getAsRange<SymbolRefAttr>()) {
      found.push_back(isa<FlatSymbolRefAttr>(name)
                          ? symbols.lookup<Declaration>(name.getRootReference())
                          : nullptr);
      if (!found.back())
        return refuse(op) << "names " << name << ", which is not an '"
                          << Declaration::getOperationName() << "'";
    }
    return found;
  }

  LogicalResult checkPrivate(omp::BlockArgOpenMPOpInterface op) {
    auto privatisers = resolve<omp::PrivateClauseOp>(op, "private", op.numPrivateBlockArgs());
    if (failed(privatisers))
      return failure();
    for (auto [privatiser, variable] : llvm::zip(*privatisers, op.getPrivateVars())) {
      Type expected = privatiser.getArgType();
      if (expected ? expected != variable.getType() : !isAddress(variable))
        return refuse(op) << "has a private variable of type " << variable.getType() << ", which @"
                          << privatiser.getSymName() << " does not take";
    }
    return success();
  }

  LogicalResult checkReductions(Operation *op, StringRef clause, OperandRange variables) {
    auto reductions = resolve<omp::DeclareReductionOp>(op, clause, variables.size());
    if (failed(reductions) || variables.empty())
      return reductions;
    auto byReference =
        cast_if_present<DenseBoolArrayAttr>(*op->getInherentAttr((clause + "_byref").str()));
    for (auto [index, reduction] : llvm::enumerate(*reductions)) {
      bool isByReference = byReference && index < size_t(byReference.size()) && byReference[index];
      if (isByReference ? !isa<LLVM::LLVMPointerType>(reduction.getType())
                        : !reduction.getAllocRegion().empty())
        return refuse(op) << "and @" << reduction.getSymName()
                          << " disagree on whether the reduction is 'byref'";
    }
    return success();
  }

  LogicalResult checkClauses(omp::BlockArgOpenMPOpInterface op) {
    if (isa<omp::SectionOp>(*op))
      return success();
    SmallVector<std::pair<Value, BlockArgument>> pairs;
    op.getBlockArgsPairs(pairs);
    if (op->getRegion(0).getNumArguments() != pairs.size() && !isa<omp::TargetOp>(*op))
      return refuse(op) << "has a block argument that no clause defines";
    return success(succeeded(checkPrivate(op)) &&
                   succeeded(checkReductions(op, "reduction", op.getReductionVars())) &&
                   succeeded(checkReductions(op, "in_reduction", op.getInReductionVars())) &&
                   succeeded(checkReductions(op, "task_reduction", op.getTaskReductionVars())));
  }

  static LogicalResult checkOp(omp::DeclareReductionOp op) {
    if (op.getInitializerRegion().getNumArguments() != (op.getAllocRegion().empty() ? 1 : 2))
      return refuse(op) << "must have two 'init' arguments if it has 'alloc', and else one";
    return success();
  }

  /// FIR's verifier lets a symbol be missing.
  LogicalResult checkDeclared(Operation *op, StringRef name) {
    if (!symbols.lookup(name))
      return op->emitError("'") << name << "' is not declared";
    return success();
  }

  LogicalResult checkOp(LLVM::AddressOfOp op) { return checkDeclared(op, op.getGlobalName()); }

  LogicalResult checkOp(LLVM::CallOp op) {
    return op.getCallee() ? checkDeclared(op, *op.getCallee()) : success();
  }

  static LogicalResult checkOp(omp::TaskwaitOp op) {
    if ((op.getDependKinds() ? op.getDependKinds()->size() : 0) != op.getDependVars().size())
      return refuse(op) << "needs a kind for each 'depend' variable";
    return success();
  }

  LogicalResult checkOp(omp::ThreadprivateOp op) {
    auto address = op.getSymAddr().getDefiningOp<LLVM::AddressOfOp>();
    if (!address || !symbols.lookup<LLVM::GlobalOp>(address.getGlobalName()))
      return unsupported(op) << "is not supported for anything but a global variable";
    return success();
  }

  static LogicalResult checkOp(omp::LoopNestOp nest) {
    for (auto [index, upper, step] :
         llvm::zip(nest.getIVs(), nest.getLoopUpperBounds(), nest.getLoopSteps())) {
      if (index.getType() != upper.getType() || index.getType() != step.getType())
        return refuse(nest) << "must have bounds and a step of its index's type";
      if (index.getType().getIntOrFloatBitWidth() > 64)
        return unsupported(nest) << "is not supported with an index of more than 64 bits";
    }
    for (int64_t size : nest.getTileSizes().value_or(ArrayRef<int64_t>()))
      if (size <= 0)
        return refuse(nest) << "must have positive tile sizes";
    return success();
  }

  template <typename Op>
    requires llvm::is_one_of<Op, omp::WsloopOp, omp::SimdOp>::value
  static LogicalResult checkOp(Op op) {
    size_t count = op.getLinearVars().size();
    if (count == 0)
      return success();
    ArrayAttr types = op.getLinearVarTypesAttr();
    if (!types || types.size() != count || op.getLinearStepVars().size() != count)
      return refuse(op) << "needs a step and an entry of 'linear_var_types' for each variable";
    for (auto [variable, entry] : llvm::zip(op.getLinearVars(), types)) {
      auto type = dyn_cast<TypeAttr>(entry);
      if (!isAddress(variable) || !type ||
          !isa<IntegerType, LLVM::LLVMPointerType>(type.getValue()))
        return refuse(op) << "needs integers or pointers as its linear variables";
    }
    return success();
  }

  LogicalResult checkOp(omp::SingleOp op) {
    return resolve<LLVM::LLVMFuncOp>(op, "copyprivate", op.getCopyprivateVars().size());
  }

  static LogicalResult checkOp(omp::ScanOp scan) {
    auto nest = dyn_cast<omp::LoopNestOp>(scan->getParentOp());
    if (!nest || !llvm::hasSingleElement(nest.getRegion().getOps<omp::ScanOp>()))
      return refuse(scan) << "must stand once, directly in the body of its loop";
    for (Operation *at = nest->getParentOp(); isa<omp::LoopWrapperInterface>(at);
         at = at->getParentOp())
      if (llvm::any_of(reductionsOf(at), [](ReductionItem item) { return item.byReference; }))
        return unsupported(scan) << "is not supported with a 'byref' reduction";
    return success();
  }

  static LogicalResult checkOp(omp::OrderedOp op) {
    if (!isa<omp::LoopNestOp>(op->getParentOp()))
      return refuse(op) << "must stand directly in the body of its loop";
    return success();
  }

  SymbolTable symbols;
};

} // namespace

LogicalResult checkSupported(ModuleOp module) {
  Checker checker(module);
  return failure(module.getBody()
                     ->walk<WalkOrder::PreOrder>(
                         [&](Operation *op) -> WalkResult { return checker.check(op); })
                     .wasInterrupted());
}

} // namespace ompjit::lowering
