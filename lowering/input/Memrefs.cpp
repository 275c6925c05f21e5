#include "lowering/input/Memrefs.h"

#include "lowering/input/Conversions.h"
#include "lowering/support/Unsupported.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

void expandCopy(memref::CopyOp copy) {
  auto from = dyn_cast<MemRefType>(copy.getSource().getType());
  auto to = dyn_cast<MemRefType>(copy.getTarget().getType());
  if (!from || !to || (from.getLayout().isIdentity() && to.getLayout().isIdentity()))
    return;
  copy.getContext()->loadDialect<scf::SCFDialect>();
  Builder builder(copy);
  Value zero = builder.make<arith::ConstantIndexOp>(0);
  Value one = builder.make<arith::ConstantIndexOp>(1);
  SmallVector<Value> indices;
  for (int64_t dimension = 0; dimension < from.getRank(); ++dimension) {
    Value extent = builder.make<memref::DimOp>(copy.getSource(), dimension);
    auto loop = builder.make<scf::ForOp>(zero, extent, one);
    indices.push_back(loop.getInductionVar());
    builder.setInsertionPointToStart(loop.getBody());
  }
  Value element = builder.make<memref::LoadOp>(copy.getSource(), indices);
  builder.make<memref::StoreOp>(element, copy.getTarget(), indices);
  copy.erase();
}

class Addresser {
public:
  explicit Addresser(MLIRContext *context) : types(context) {}

  /// Replaces the memrefs among `operands`. `arguments` are their block arguments, if any.
  LogicalResult replace(MutableArrayRef<OpOperand> operands,
                        MutableArrayRef<BlockArgument> arguments = {}) {
    for (auto [index, operand] : llvm::enumerate(operands)) {
      auto type = dyn_cast<MemRefType>(operand.get().getType());
      if (!type)
        continue;
      Operation *op = operand.getOwner();
      if (!types.convertType(type) || (!arguments.empty() && !isPlain(type)))
        return emitUnsupported(op->getLoc(), "a variable of type ")
               << type << " is not supported on '" << op->getName() << "'";
      Builder builder(op);
      // Nothing may stand between the wrappers of one loop.
      for (Operation *at = op;
           isa<omp::LoopWrapperInterface, omp::AtomicCaptureOp>(at->getParentOp());)
        builder.setInsertionPoint(at = at->getParentOp());
      MemRefDescriptor descriptor(castTo(builder, operand.get(), types.convertType(type)));
      operand.set(addressFor(operand.get(), builder, [&] {
        return descriptor.bufferPtr(builder, op->getLoc(), types, type);
      }));
      if (!arguments.empty())
        rebuild(arguments[index], type);
    }
    return success();
  }

private:
  static bool isPlain(MemRefType type) {
    return type.hasStaticShape() && type.getLayout().isIdentity();
  }

  /// The two halves of an atomic capture must name their variable by the same value.
  Value addressFor(Value memref, Builder &builder, function_ref<Value()> compute) {
    Value &address = addresses[{memref, &*builder.getInsertionPoint()}];
    if (!address)
      address = compute();
    return address;
  }

  void rebuild(BlockArgument argument, MemRefType type) {
    argument.setType(LLVM::LLVMPointerType::get(type.getContext()));
    for (OpOperand &use : llvm::make_early_inc_range(argument.getUses())) {
      // A nested wrapper's clause takes the address as it is.
      if (isa<omp::LoopWrapperInterface>(use.getOwner()->getParentOp())) {
        auto clauses = cast<omp::BlockArgOpenMPOpInterface>(use.getOwner());
        SmallVector<std::pair<Value, BlockArgument>> pairs;
        clauses.getBlockArgsPairs(pairs);
        for (auto [variable, inner] : pairs)
          if (variable == argument && inner && isa<MemRefType>(inner.getType()))
            rebuild(inner, type);
        continue;
      }
      Operation *user = use.getOwner();
      Builder builder(isa<omp::AtomicCaptureOp>(user->getParentOp()) ? user->getParentOp() : user);
      Value descriptor =
          MemRefDescriptor::fromStaticShape(builder, user->getLoc(), types, type, argument);
      use.set(castTo(builder, descriptor, type));
    }
  }

  LLVMTypeConverter types;
  DenseMap<std::pair<Value, Operation *>, Value> addresses;
};

MutableArrayRef<OpOperand> operandsOf(Operation *op, OperandRange range) {
  if (range.empty())
    return {};
  return op->getOpOperands().slice(range.getBeginOperandIndex(), range.size());
}

LogicalResult addressOperands(Operation *op, Addresser &addresser) {
  if (isa<omp::AtomicReadOp, omp::AtomicWriteOp, omp::AtomicUpdateOp, omp::FlushOp, omp::ScanOp>(
          op))
    return addresser.replace(op->getOpOperands());

  SmallVector<std::pair<OperandRange, MutableArrayRef<BlockArgument>>> clauses;
  if (auto construct = dyn_cast<omp::BlockArgOpenMPOpInterface>(op)) {
    clauses.emplace_back(construct.getReductionVars(), construct.getReductionBlockArgs());
    clauses.emplace_back(construct.getInReductionVars(), construct.getInReductionBlockArgs());
    clauses.emplace_back(construct.getTaskReductionVars(), construct.getTaskReductionBlockArgs());
  }
  auto add = [&](OperandRange variables) {
    clauses.emplace_back(variables, MutableArrayRef<BlockArgument>());
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case<omp::TaskOp, omp::TaskwaitOp, omp::TargetOp, omp::TargetEnterDataOp,
            omp::TargetExitDataOp, omp::TargetUpdateOp>([&](auto op) { add(op.getDependVars()); })
      .Case([&](omp::SingleOp op) { add(op.getCopyprivateVars()); })
      .Case([&](omp::WsloopOp op) { add(op.getLinearVars()); })
      .Case([&](omp::SimdOp op) {
        add(op.getLinearVars());
        add(op.getAlignedVars());
        add(op.getNontemporalVars());
      });
  for (auto [variables, arguments] : clauses)
    if (failed(addresser.replace(operandsOf(op, variables), arguments)))
      return failure();
  return success();
}

} // namespace

void expandMemrefCopies(ModuleOp module) { module.walk(expandCopy); }

LogicalResult addressMemrefOperands(ModuleOp module) {
  Addresser addresser(module.getContext());
  WalkResult result = module.walk<WalkOrder::PreOrder>([&](Operation *op) -> WalkResult {
    if (!isa<omp::OpenMPDialect>(op->getDialect()))
      return WalkResult::advance();
    return addressOperands(op, addresser);
  });
  return failure(result.wasInterrupted());
}

} // namespace ompjit::lowering
