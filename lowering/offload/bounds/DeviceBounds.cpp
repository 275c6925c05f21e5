#include "lowering/offload/bounds/DeviceBounds.h"

#include "lowering/ir/Markers.h"
#include "lowering/offload/bounds/HostExpression.h"
#include "lowering/support/Builder.h"

#include "flang/Optimizer/Dialect/FIRDialect.h"
#include "flang/Optimizer/Dialect/FIROps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

Value convert(Builder &builder, Value value, Type type) {
  return value.getType() == type ? value : builder.make<fir::ConvertOp>(type, value);
}

Operation *outermostWrapper(Operation *op) {
  while (isa<omp::LoopWrapperInterface>(op->getParentOp()))
    op = op->getParentOp();
  return op;
}

class Rewriter {
public:
  Rewriter(omp::TargetOp target, SymbolTableCollection &symbols)
      : target(target), clauses(target.getOperation()), symbols(symbols) {}

  void run() {
    std::vector<HostExpression> expressions;
    for (auto [host, argument] :
         llvm::zip(target.getHostEvalVars(), clauses.getHostEvalBlockArgs())) {
      bool isBound = !argument.use_empty() &&
                     llvm::all_of(argument.getUsers(), llvm::IsaPred<omp::LoopNestOp>);
      expressions.push_back(isBound ? HostExpression::of(host, target, symbols) : HostExpression());
    }
    if (llvm::all_of(expressions,
                     [](const auto &one) { return one.place == HostExpression::Host; }))
      return;

    // With other code beside the loop, the verifier lets only `omp.teams` use these arguments.
    for (auto [index, expression] : llvm::enumerate(expressions))
      for (OpOperand &use :
           llvm::make_early_inc_range(clauses.getHostEvalBlockArgs()[index].getUses()))
        if (!isa<omp::TeamsOp>(use.getOwner())) {
          Builder builder(outermostWrapper(use.getOwner()));
          use.set(convert(builder, evaluate(builder, index, expression), use.get().getType()));
        }
    removeFromHost(expressions);
  }

private:
  Value callMarker(Builder &builder, StringRef name, ValueRange arguments, Type result) {
    SymbolTable &table = symbols.getSymbolTable(target->getParentOfType<ModuleOp>());
    auto function = table.lookup<func::FuncOp>(name);
    if (!function) {
      function = func::FuncOp::create(target.getLoc(), name,
                                      builder.getFunctionType(arguments.getTypes(), result));
      function.setPrivate();
      table.insert(function);
    }
    return builder.make<fir::CallOp>(function, arguments).getResult(0);
  }

  Value hostValue(Builder &builder, size_t index) {
    Value number =
        builder.make<arith::ConstantOp>(builder.getI64IntegerAttr(static_cast<int64_t>(index)));
    return callMarker(builder, markers::hostValue, number, builder.getI64Type());
  }

  /// Adds a `host_eval` operand of `type`, and gives its index.
  size_t pass(Value value, Type type) {
    Builder host(target);
    size_t index = target.getHostEvalVars().size();
    target.getRegion().insertArgument(clauses.getHostEvalBlockArgsStart() + index, type,
                                      target.getLoc());
    target.getHostEvalVarsMutable().append(convert(host, value, type));
    return index;
  }

  Value evaluateOnDevice(Builder &builder, size_t index, const HostExpression &expression) {
    IRMapping inRegion;
    for (auto [outer, inner] : expression.variables)
      inRegion.map(outer, inner);
    for (Value input : expression.inputs)
      inRegion.map(input, convert(builder, hostValue(builder, pass(input, builder.getI64Type())),
                                  input.getType()));
    for (Operation *op : expression.ops)
      builder.clone(*op, inRegion);
    return inRegion.lookup(target.getHostEvalVars()[index]);
  }

  Value evaluate(Builder &builder, size_t index, const HostExpression &expression) {
    if (expression.place == HostExpression::Device)
      return evaluateOnDevice(builder, index, expression);
    Value host = hostValue(builder, index);
    if (expression.place == HostExpression::Host)
      return host;

    for (Value source : expression.sources)
      pass(source, fir::ReferenceType::get(builder.getI8Type()));
    Value differ = callMarker(builder, markers::boundsDiffer, {}, builder.getI1Type());
    auto choice = builder.make<fir::IfOp>(host.getType(), differ, /*withElseRegion=*/true);
    Builder then(builder.getLoc(), &choice.getThenRegion().front());
    then.make<fir::ResultOp>(
        convert(then, evaluateOnDevice(then, index, expression), host.getType()));
    Builder(builder.getLoc(), &choice.getElseRegion().front()).make<fir::ResultOp>(host);
    return callMarker(builder, markers::loopBound, {host, choice.getResult(0)}, host.getType());
  }

  void removeFromHost(ArrayRef<HostExpression> expressions) {
    Builder host(target);
    // Expressions may share an op, which must then outlast its users in all of them.
    SetVector<Operation *> moved;
    for (auto [index, expression] : llvm::enumerate(expressions))
      if (expression.place == HostExpression::Device) {
        OpOperand &operand = target.getHostEvalVarsMutable()[index];
        operand.set(host.make<arith::ConstantOp>(host.getZeroAttr(operand.get().getType())));
        moved.insert_range(expression.ops);
      }
    for (Operation *op : llvm::reverse(moved))
      if (op->use_empty())
        op->erase();
  }

  omp::TargetOp target;
  omp::BlockArgOpenMPOpInterface clauses;
  SymbolTableCollection &symbols;
};

} // namespace

void takeBoundsFromDevice(ModuleOp module) {
  if (!module.getContext()->getLoadedDialect<fir::FIROpsDialect>())
    return;
  SmallVector<omp::TargetOp> targets;
  module.walk([&](omp::TargetOp target) {
    if (!target.getRegion().getOps<fir::FortranVariableOpInterface>().empty())
      targets.push_back(target);
  });
  SymbolTableCollection symbols;
  for (omp::TargetOp target : targets)
    Rewriter(target, symbols).run();
}

} // namespace ompjit::lowering
