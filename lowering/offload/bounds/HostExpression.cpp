#include "lowering/offload/bounds/HostExpression.h"

#include "lowering/offload/Closure.h"

#include "flang/Optimizer/Dialect/FIROps.h"
#include "flang/Optimizer/HLFIR/HLFIROps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// The unique name of the variable that `op` declares; null for any other op, and for a temporary.
StringAttr variableName(Operation *op) {
  auto name = isa<hlfir::DeclareOp, fir::DeclareOp>(op) ? op->getAttrOfType<StringAttr>("uniq_name")
                                                        : nullptr;
  return name && name.strref().starts_with("_Q") ? name : nullptr;
}

/// The argument, allocation or global in which a declared variable lies.
Value storageOf(Operation *declaration) {
  Value address = declaration->getOperand(0);
  while (isa_and_present<fir::ConvertOp, fir::CoordinateOp, fir::LoadOp, fir::UnboxCharOp>(
      address.getDefiningOp()))
    address = address.getDefiningOp()->getOperand(0);
  return address;
}

bool isWordSized(Type type) {
  return type.isIndex() || (type.isSignlessInteger() && type.getIntOrFloatBitWidth() <= 64);
}

/// In `real :: a(s%n)`, `size(a)` is the value that `s%n` had on entry, not a new reading of it.
bool fixesShape(Value value) {
  auto declares = [](Operation *op) { return variableName(op) != nullptr; };
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    return declares(user) || (isa<fir::ShapeOp, fir::ShapeShiftOp, fir::ShiftOp>(user) &&
                              llvm::any_of(user->getUsers(), declares));
  });
}

/// Whether other ops fill or free what `op` gives.
bool makesTemporary(Operation *op) {
  return isa<fir::AllocaOp, fir::AllocMemOp, hlfir::AssociateOp, hlfir::CopyInOp>(op) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<hlfir::ExprType>);
}

bool divides(Operation *op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp,
             arith::CeilDivSIOp>(op);
}

class Analysis {
public:
  Analysis(omp::TargetOp target, SymbolTableCollection &symbols)
      : target(target), symbols(symbols) {}

  HostExpression run(Value value) {
    pending.push_back(value);
    while (!pending.empty())
      visit(pending.pop_back_val());
    result.ops = llvm::to_vector(ops);
    // Their blocks all dominate the target's, so dominance orders them fully.
    DominanceInfo dominance;
    llvm::sort(result.ops, [&](Operation *one, Operation *other) {
      return dominance.properlyDominates(one, other);
    });
    if (canMove)
      result.place = choosePlace();
    return std::move(result);
  }

private:
  enum class Sharing { ByValue, Mapped, DeviceOnly };

  void visit(Value value) {
    Operation *op = value.getDefiningOp();
    auto load = dyn_cast_if_present<fir::LoadOp>(op);
    Operation *variable = load ? load.getMemref().getDefiningOp() : nullptr;
    bool isByValue = variable && variableName(variable) && sharingOf(variable) == Sharing::ByValue;
    if (isWordSized(value.getType()) && !matchPattern(value, m_Constant()) &&
        (!op || isByValue || fixesShape(value)))
      result.inputs.insert(value);
    else if (!op)
      canMove = false;
    else if (variableName(op))
      addVariable(cast<OpResult>(value));
    else
      add(op);
  }

  void add(Operation *op, bool isTemporary = false) {
    if (!ops.insert(op))
      return;
    llvm::append_range(pending, op->getOperands());
    visitUsedValuesDefinedAbove(op->getRegions(),
                                [&](OpOperand *use) { pending.push_back(use->get()); });
    if (!isTemporary && !makesTemporary(op))
      return;
    for (Operation *user : op->getUsers()) {
      user = target->getBlock()->findAncestorOpInBlock(*user);
      if (user && user != target)
        add(user, isa<hlfir::DeclareOp, fir::DeclareOp, fir::ConvertOp, fir::EmboxOp>(user));
    }
  }

  void addVariable(OpResult variable) {
    Operation *declaration = variable.getOwner();
    if (Operation *inner = counterpartOf(declaration)) {
      Value same = inner->getResult(variable.getResultNumber());
      canMove &= same.getType() == variable.getType();
      result.variables.emplace_back(variable, same);
    } else if (storageOf(declaration).getDefiningOp<fir::AddrOfOp>()) {
      add(declaration);
    } else {
      canMove = false;
    }
    Sharing sharing = sharingOf(declaration);
    needsDevice |= sharing == Sharing::DeviceOnly;
    if (sharing != Sharing::ByValue)
      mapped.insert(variable);
  }

  Operation *counterpartOf(Operation *declaration) {
    for (Operation &op : target.getRegion().front())
      if (op.getName() == declaration->getName() && variableName(&op) == variableName(declaration))
        return &op;
    return nullptr;
  }

  bool isOnDeviceByName(Operation *declaration) {
    auto address = storageOf(declaration).getDefiningOp<fir::AddrOfOp>();
    Operation *global =
        address ? symbols.lookupNearestSymbolFrom(target, address.getSymbol()) : nullptr;
    return global && isDeclareTarget(global);
  }

  /// `Mapped` is right for any variable that the host can read, if not the fastest.
  Sharing sharingOf(Operation *declaration) {
    if (cast<fir::FortranVariableOpInterface>(declaration).isParameter() ||
        variableName(declaration).strref().starts_with("_QQ"))
      return Sharing::ByValue;
    Operation *inner = counterpartOf(declaration);
    if (!inner)
      return isOnDeviceByName(declaration) ? Sharing::Mapped : Sharing::ByValue;
    Value storage = storageOf(inner);
    auto clauses = cast<omp::BlockArgOpenMPOpInterface>(*target);
    if (llvm::is_contained(clauses.getHasDeviceAddrBlockArgs(), storage))
      return Sharing::DeviceOnly;

    bool isCopy = llvm::is_contained(clauses.getPrivateBlockArgs(), storage);
    for (auto [value, argument] : llvm::zip(target.getMapVars(), clauses.getMapBlockArgs())) {
      auto map = value.getDefiningOp<omp::MapInfoOp>();
      if (map && map.getMapCaptureType() == omp::VariableCaptureKind::ByCopy)
        isCopy |= argument == storage;
      else if (map && map.getVarPtr().getDefiningOp() == declaration &&
               !map.getName().value_or("").empty())
        return Sharing::Mapped;
    }
    // A copy of a pointer, or of a record that has one, still leads to mapped data.
    Type type = fir::unwrapSequenceType(fir::unwrapRefType(declaration->getOperand(0).getType()));
    return isCopy && fir::isa_trivial(type) ? Sharing::ByValue : Sharing::Mapped;
  }

  /// Whether `code` asks OpenMP where it runs, or reaches a variable that a device has of its own.
  bool seesDevice(Operation *code) {
    llvm::SmallSetVector<Operation *, 8> reached;
    reached.insert(code);
    for (size_t next = 0; next < reached.size(); ++next)
      reached[next]->walk([&](Operation *op) {
        SymbolRefAttr name;
        if (auto call = dyn_cast<fir::CallOp>(op))
          name = call.getCalleeAttr();
        else if (auto address = dyn_cast<fir::AddrOfOp>(op))
          name = address.getSymbol();
        if (Operation *symbol = name ? symbols.lookupNearestSymbolFrom(target, name) : nullptr)
          reached.insert(symbol);
      });
    return llvm::any_of(llvm::drop_begin(reached), [](Operation *symbol) {
      auto function = dyn_cast<FunctionOpInterface>(symbol);
      if (function && !function.isExternal())
        return false;
      return isDeclareTarget(symbol) ||
             SymbolTable::getSymbolName(symbol).strref().starts_with("omp_");
    });
  }

  HostExpression::Place choosePlace() {
    auto isPlain = [](Operation *op) {
      return op->getNumRegions() == 0 &&
             (isa<fir::LoadOp, hlfir::DeclareOp, fir::DeclareOp>(op) || isMemoryEffectFree(op));
    };
    if (!llvm::all_of(result.ops, isPlain)) {
      auto callSeesDevice = [&](Operation *op) { return !isPlain(op) && seesDevice(op); };
      return !mapped.empty() || llvm::any_of(result.ops, callSeesDevice) ? HostExpression::Device
                                                                         : HostExpression::Host;
    }
    for (Operation *op : result.ops)
      follow(op);
    if (stale.empty())
      return HostExpression::Host;
    return needsDevice || !target.getDependVars().empty() ? HostExpression::Device
                                                          : HostExpression::Either;
  }

  /// Notes what `op` makes of mapped data. Its operands have been seen.
  void follow(Operation *op) {
    auto isMapped = [&](Value value) { return mapped.contains(value); };
    auto isStale = [&](Value value) { return stale.contains(value); };
    auto isStaleNumber = [&](Value value) {
      return isStale(value) && fir::isa_trivial(value.getType());
    };
    if (llvm::any_of(op->getOperands(), isMapped))
      mapped.insert_range(op->getResults());
    if (llvm::any_of(op->getOperands(), isStale))
      stale.insert_range(op->getResults());

    if (auto load = dyn_cast<fir::LoadOp>(op); load && isMapped(load.getMemref()))
      followLoad(load);
    else if (divides(op))
      needsDevice |= isStale(op->getOperand(1));
    else if (!llvm::all_of(op->getResultTypes(), fir::isa_trivial))
      needsDevice |= llvm::any_of(op->getOperands(), isStaleNumber);
  }

  void followLoad(fir::LoadOp load) {
    if (isa<fir::BaseBoxType>(load.getType())) {
      bool leadsToData =
          llvm::all_of(load->getUsers(), llvm::IsaPred<hlfir::DesignateOp, fir::BoxAddrOp>);
      Operation *holder = load.getMemref().getDefiningOp();
      // A variable's descriptor travels by value. One that a device has of its own may be
      // associated only there.
      if (variableName(holder) && !isOnDeviceByName(holder))
        return;
      needsDevice |= variableName(holder) && leadsToData;
      // Whether an allocatable component's data is present does not follow from its record.
      if (leadsToData && fir::isAllocatableType(load.getType()))
        return;
    }
    result.sources.push_back(load.getMemref());
    stale.insert(load);
  }

  omp::TargetOp target;
  SymbolTableCollection &symbols;
  HostExpression result;
  SmallVector<Value> pending;
  SetVector<Operation *> ops;
  DenseSet<Value> mapped; ///< What is derived from the address of a mapped variable.
  DenseSet<Value> stale;  ///< What the host may compute otherwise than the device.
  bool canMove = true, needsDevice = false;
};

} // namespace

HostExpression HostExpression::of(Value value, omp::TargetOp target,
                                  SymbolTableCollection &symbols) {
  return Analysis(target, symbols).run(value);
}

} // namespace ompjit::lowering
