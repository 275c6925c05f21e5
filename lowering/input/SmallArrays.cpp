#include "lowering/input/SmallArrays.h"

#include "lowering/input/arrays/Elements.h"
#include "lowering/support/Privatise.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

constexpr int64_t maxElements = 1024;

bool isInKernel(Operation *op) {
  return isa<omp::TargetOp>(op) || op->getParentOfType<omp::TargetOp>();
}

bool isDeviceCode(Operation *op) {
  auto function = op->getParentOfType<func::FuncOp>();
  return isInKernel(op) || (function && function->hasAttr("omp.declare_target"));
}

/// `type` with `extents` in place of its unknown ones, if that makes a small array of numbers.
fir::SequenceType asSmallArray(Type type, ValueRange extents = {}) {
  auto array = dyn_cast<fir::SequenceType>(type);
  if (!array || array.hasUnknownShape() || !fir::isa_trivial(array.getEleTy()))
    return {};
  SmallVector<int64_t> shape(array.getShape());
  int64_t count = 1;
  for (int64_t &extent : shape) {
    if (extent == fir::SequenceType::getUnknownExtent() && !extents.empty()) {
      extent = getConstantIntValue(extents.front()).value_or(-1);
      extents = extents.drop_front();
    }
    if (extent <= 0 || extent > maxElements / count)
      return {};
    count *= extent;
  }
  return fir::SequenceType::get(shape, array.getEleTy());
}

fir::SequenceType asSmallArray(fir::AllocMemOp allocation) {
  return asSmallArray(allocation.getInType(), allocation.getShape());
}

/// The allocation that `address` is the start of, where no memory lies between the two.
fir::AllocMemOp allocationOf(Value address) {
  Operation *op = address.getDefiningOp();
  while (
      isa_and_present<fir::ConvertOp, fir::DeclareOp, fir::EmboxOp, fir::ReboxOp, fir::BoxAddrOp>(
          op))
    op = op->getOperand(0).getDefiningOp();
  return dyn_cast_if_present<fir::AllocMemOp>(op);
}

void moveToStack(fir::AllocMemOp allocation, fir::FreeMemOp release) {
  OpBuilder builder(allocation);
  Location location = allocation.getLoc();
  Value variable = fir::AllocaOp::create(builder, location, asSmallArray(allocation));
  allocation.replaceAllUsesWith(
      fir::ConvertOp::create(builder, location, allocation.getType(), variable).getResult());
  allocation.erase();
  release.erase();
}

template <typename Op>
Op onlyOpIn(Region &region) {
  SmallVector<Op> found;
  region.walk([&](Op op) { found.push_back(op); });
  return found.size() == 1 ? found.front() : Op();
}

/// A copy of `privatiser` that keeps its array on the stack, or itself if it has no small one. The
/// original stays for tasks, whose copies outlive the frame that makes them.
omp::PrivateClauseOp onStack(omp::PrivateClauseOp privatiser, SymbolTable &symbols) {
  auto box = dyn_cast<fir::BoxType>(privatiser.getType());
  auto allocation = onlyOpIn<fir::AllocMemOp>(privatiser.getInitRegion());
  if (!box || !asSmallArray(box.getEleTy()) || !allocation || !asSmallArray(allocation) ||
      !onlyOpIn<fir::FreeMemOp>(privatiser.getDeallocRegion()))
    return privatiser;
  omp::PrivateClauseOp copy = privatiser.clone();
  symbols.insert(copy, privatiser->getIterator());
  moveToStack(onlyOpIn<fir::AllocMemOp>(copy.getInitRegion()),
              onlyOpIn<fir::FreeMemOp>(copy.getDeallocRegion()));
  return copy;
}

void movePrivateArrays(ModuleOp module) {
  SymbolTable symbols(module);
  DenseMap<Attribute, Attribute> replacements;
  module.walk([&](omp::BlockArgOpenMPOpInterface construct) {
    auto names = construct->getAttrOfType<ArrayAttr>("private_syms");
    if (!names || isa<omp::TaskOp, omp::TaskloopOp>(construct))
      return;
    SmallVector<Attribute> renamed;
    for (auto name : names.getAsRange<SymbolRefAttr>()) {
      Attribute &replacement = replacements[name];
      auto privatiser = symbols.lookup<omp::PrivateClauseOp>(name.getRootReference());
      if (!replacement) // A wrong name is reported after conversion.
        replacement = privatiser ? SymbolRefAttr::get(onStack(privatiser, symbols)) : name;
      renamed.push_back(replacement);
    }
    construct->setAttr("private_syms", ArrayAttr::get(module.getContext(), renamed));
  });
}

} // namespace

void exposePrivateCopies(ModuleOp module) {
  SymbolTable symbols(module);
  module.walk([&](omp::BlockArgOpenMPOpInterface construct) {
    if (!isInKernel(construct))
      return;
    for (unsigned index = 0; index < construct.numPrivateBlockArgs(); ++index) {
      omp::PrivateClauseOp privatiser = privatiserOf(construct, index, symbols);
      auto assign = privatiser ? onlyOpIn<hlfir::AssignOp>(privatiser.getCopyRegion()) : nullptr;
      if (!assign || assign.isAllocatableAssignment())
        continue;
      hlfir::Entity from(assign.getRhs()), to(assign.getLhs());
      OpBuilder before(assign);
      fir::FirOpBuilder builder(before, assign.getOperation());
      if (from.isArray() && fir::isa_trivial(from.getFortranElementType()))
        hlfir::genNoAliasArrayAssignment(assign.getLoc(), builder, from, to);
      else if (arrays::isRecordOfNumbers(privatiser.getType()) &&
               privatiser.getDeallocRegion().empty())
        fir::CopyOp::create(builder, assign.getLoc(), from, to, /*noOverlap=*/true);
      else
        continue;
      assign.erase();
    }
  });
}

void moveSmallArraysToStack(ModuleOp module) {
  movePrivateArrays(module);
  module.walk([](fir::FreeMemOp release) {
    // Flang would hoist a variable out of these, where several threads would share it.
    if (release->getParentOfType<omp::TaskloopOp>() || release->getParentOfType<omp::LoopOp>())
      return;
    fir::AllocMemOp allocation = allocationOf(release.getHeapref());
    if (!allocation || allocation->getBlock() != release->getBlock())
      return;
    fir::SequenceType array = asSmallArray(allocation);
    if (array &&
        (isDeviceCode(release) || ShapedType::getNumElements(array.getShape()) <= maxHostElements))
      moveToStack(allocation, release);
  });
}

} // namespace ompjit::lowering
