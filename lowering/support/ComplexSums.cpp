#include "lowering/support/ComplexSums.h"

#include "lowering/support/Builder.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// The type of a complex number's parts; null for any other type.
FloatType partOf(Type type) {
  auto pair = dyn_cast<LLVM::LLVMStructType>(type);
  return pair && pair.getBody().size() == 2 && llvm::all_equal(pair.getBody())
             ? dyn_cast<FloatType>(pair.getBody()[0])
             : nullptr;
}

/// Null if `op` is no atomic access.
Type accessedType(Operation *op) {
  if (auto read = dyn_cast<omp::AtomicReadOp>(op))
    return read.getElementType();
  if (auto write = dyn_cast<omp::AtomicWriteOp>(op))
    return write.getExpr().getType();
  auto update = dyn_cast<omp::AtomicUpdateOp>(op);
  return update ? update.getRegion().getArgument(0).getType() : nullptr;
}

bool dependsOn(Value value, Value source, DenseSet<Value> &seen) {
  Operation *op = value.getDefiningOp();
  return value == source ||
         (op && op->getParentRegion() == source.getParentRegion() && seen.insert(value).second &&
          llvm::any_of(op->getOperands(),
                       [&](Value operand) { return dependsOn(operand, source, seen); }));
}

/// An update's change to one part: `old + amount`, `amount + old` or `old - amount`.
struct PartSum {
  Operation *sum;
  Value old;
};

std::optional<PartSum> findSum(omp::AtomicUpdateOp update, int64_t part) {
  Value whole = update.getRegion().getArgument(0);
  auto insert = update.getRegion()
                    .front()
                    .getTerminator()
                    ->getOperand(0)
                    .getDefiningOp<LLVM::InsertValueOp>();
  while (insert && insert.getPosition()[0] != part)
    insert = insert.getContainer().getDefiningOp<LLVM::InsertValueOp>();
  Operation *sum = insert ? insert.getValue().getDefiningOp() : nullptr;
  if (!isa_and_present<LLVM::FAddOp, LLVM::FSubOp>(sum))
    return std::nullopt;
  for (unsigned side = 0; side < (isa<LLVM::FAddOp>(sum) ? 2 : 1); ++side) {
    auto old = sum->getOperand(side).getDefiningOp<LLVM::ExtractValueOp>();
    Value amount = sum->getOperand(1 - side);
    if (DenseSet<Value> seen; old && old.getContainer() == whole && old.getPosition()[0] == part &&
                              !dependsOn(amount, whole, seen))
      return PartSum{sum, old};
  }
  return std::nullopt;
}

bool isRelaxedSum(Operation *op) {
  auto update = dyn_cast<omp::AtomicUpdateOp>(op);
  constexpr auto relaxed = omp::ClauseMemoryOrderKind::Relaxed;
  return update && !isa<omp::AtomicCaptureOp>(op->getParentOp()) &&
         update.getMemoryOrder().value_or(relaxed) == relaxed && update.getRegion().hasOneBlock() &&
         llvm::all_of(update.getRegion().front().without_terminator(),
                      [](Operation &inside) { return isPure(&inside); }) &&
         findSum(update, 0) && findSum(update, 1);
}

void split(omp::AtomicUpdateOp update) {
  const PartSum parts[] = {*findSum(update, 0), *findSum(update, 1)};
  Value whole = update.getRegion().getArgument(0);
  for (Operation &op : llvm::make_early_inc_range(update.getRegion().front().without_terminator()))
    if (DenseSet<Value> seen; !dependsOn(op.getResult(0), whole, seen))
      op.moveBefore(update);

  Builder builder(update);
  for (auto [index, part] : llvm::enumerate(parts)) {
    Type type = part.old.getType();
    Value address = builder.element(type, update.getX(), static_cast<int32_t>(index));
    auto half = cast<omp::AtomicUpdateOp>(builder.cloneWithoutRegions(*update));
    half.getXMutable().assign(address);
    Block &body = half.getRegion().emplaceBlock();
    IRMapping mapping;
    mapping.map(part.old, body.addArgument(type, update.getLoc()));
    Builder inside(update.getLoc(), &body);
    inside.make<omp::YieldOp>(inside.clone(*part.sum, mapping)->getResults());
  }
  update.erase();
}

void splitComplexSums(ModuleOp module, unsigned fewestBits) {
  llvm::MapVector<Type, SmallVector<Operation *>> atomics;
  module.walk([&](Operation *op) {
    Type type = accessedType(op);
    if (FloatType part = type ? partOf(type) : nullptr; part && 2 * part.getWidth() >= fewestBits)
      atomics[part].push_back(op);
  });
  for (const auto &[part, ofType] : atomics)
    if ((part.isF32() || part.isF64()) && llvm::all_of(ofType, isRelaxedSum))
      for (Operation *sum : ofType)
        split(cast<omp::AtomicUpdateOp>(sum));
}

} // namespace

void splitComplexSumsOfProgram(ModuleOp module) { splitComplexSums(module, /*fewestBits=*/0); }

void splitComplexSumsOfKernel(ModuleOp module) { splitComplexSums(module, /*fewestBits=*/128); }

} // namespace ompjit::lowering
