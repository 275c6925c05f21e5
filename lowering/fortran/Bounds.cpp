#include "lowering/fortran/Bounds.h"

#include "flang/Optimizer/Builder/FIRBuilder.h"
#include "flang/Optimizer/Builder/HLFIRTools.h"
#include "flang/Optimizer/Builder/Runtime/Stop.h"
#include "flang/Optimizer/HLFIR/HLFIROps.h"
#include "flang/Optimizer/Support/InternalNames.h"

using mlir::Value;
namespace arith = mlir::arith;
using Predicate = arith::CmpIPredicate;

namespace ompjit::fortran {
namespace {

/// The variable that `array` is the whole of, or null.
hlfir::DeclareOp variableOf(Value array) {
  auto load = array.getDefiningOp<fir::LoadOp>();
  return (load ? load.getMemref() : array).getDefiningOp<hlfir::DeclareOp>();
}

/// Whether a last extent of 1 may stand for `*`, as the storage can go on past it.
bool mayBeOpenEnded(hlfir::DeclareOp variable) {
  using Flags = fir::FortranVariableFlagsEnum;
  if (bitEnumContainsAny(variable.getFortranAttrs().value_or(Flags::None), Flags::cray_pointee))
    return true;
  auto array =
      mlir::dyn_cast<fir::SequenceType>(fir::unwrapRefType(variable.getMemref().getType()));
  return array && !array.hasUnknownShape() && array.getShape().back() == 1 &&
         (variable.getDummyScope() || variable.getStorage());
}

/// Whether the element is only handed to procedures, by its address.
bool isOnlyPassed(mlir::Operation *element) {
  return llvm::all_of(element->getUsers(), [](mlir::Operation *user) {
    return mlir::isa<fir::CallOp>(user) || (mlir::isa<fir::ConvertOp>(user) && isOnlyPassed(user));
  });
}

/// The variable or component that `array` is part of, in quotes.
std::string nameOf(Value array) {
  if (auto load = array.getDefiningOp<fir::LoadOp>())
    return nameOf(load.getMemref());
  if (auto part = array.getDefiningOp<hlfir::DesignateOp>())
    return part.getComponent() ? "'" + part.getComponent()->str() + "'" : nameOf(part.getMemref());
  if (auto variable = array.getDefiningOp<hlfir::DeclareOp>())
    return "'" + fir::NameUniquer::deconstruct(variable.getUniqName()).second.name + "'";
  return "an array";
}

/// Whether `index` is one that Flang made to run through an array expression.
bool isElementalIndex(Value index) {
  if (auto shifted = index.getDefiningOp<arith::AddIOp>())
    return llvm::any_of(shifted->getOperands(), isElementalIndex);
  auto argument = mlir::dyn_cast<mlir::BlockArgument>(index);
  return argument && mlir::isa<hlfir::ElementalOp>(argument.getOwner()->getParentOp());
}

/// Flang reorders the parts of FORALL and WHERE, and may evaluate them where no element is chosen.
bool needsCheck(hlfir::DesignateOp access) {
  return !access.getIndices().empty() && llvm::none_of(access.getIndices(), isElementalIndex) &&
         access->getParentOfType<mlir::func::FuncOp>() &&
         !access->getParentOfType<hlfir::OrderedAssignmentTreeOpInterface>();
}

class Checker {
public:
  Checker(hlfir::DesignateOp access, const fir::KindMapping &kinds, mlir::SymbolTable &symbols)
      : access(access), place(access.getLoc()), builder(access, kinds, &symbols) {}

  void run(bool oneMeansAny, bool mayPassEnd) {
    Value shape = access.getComponentShape();
    auto bounds = shape ? hlfir::genBounds(place, builder, shape)
                        : hlfir::genBounds(place, builder, hlfir::Entity(access.getMemref()));
    auto subscripts = access.getIndices().begin();
    auto next = [&] { return asIndex(*subscripts++); };
    for (auto [dimension, isTriplet] : llvm::enumerate(access.getIsTriplet())) {
      subject = "subscript " + std::to_string(dimension + 1) + " of " + nameOf(access);
      lower = asIndex(bounds[dimension].first);
      upper = asIndex(bounds[dimension].second);
      if (oneMeansAny && dimension + 1 == bounds.size()) {
        Value isOne = make<arith::CmpIOp>(Predicate::eq, lower, upper);
        upper = make<arith::SelectOp>(isOne, make<arith::SubIOp>(lower, constant(2)), upper);
      }
      beyond = constant(mayPassEnd);
      Value first = next();
      if (isTriplet) {
        Value limit = next();
        checkSection(first, limit, next());
      } else {
        checkIndex(first);
      }
    }
  }

private:
  template <typename Op, typename... Operands>
  Value make(Operands... operands) {
    return Op::create(builder, place, operands...);
  }
  Value asIndex(Value value) { return builder.createConvert(place, builder.getIndexType(), value); }
  Value constant(int value) {
    return builder.createIntegerConstant(place, builder.getIndexType(), value);
  }

  void failIf(Value condition, const std::string &message) {
    builder.genIfThen(place, condition)
        .genThen([&] { fir::runtime::genReportFatalUserError(builder, place, message); })
        .end();
  }

  void checkIndex(Value index) {
    failIf(make<arith::CmpIOp>(Predicate::slt, index, lower),
           subject + " is below its lower bound");
    // The last extent of an assumed-size array is -1.
    Value hasEnd =
        make<arith::CmpIOp>(Predicate::sge, make<arith::SubIOp>(upper, lower), constant(-1));
    Value last = make<arith::AddIOp>(upper, beyond);
    failIf(make<arith::AndIOp>(hasEnd, make<arith::CmpIOp>(Predicate::sgt, index, last)),
           subject + " is above its upper bound");
  }

  /// An empty section may have any ends, and a stride may stop short of the limit.
  void checkSection(Value first, Value limit, Value stride) {
    failIf(make<arith::CmpIOp>(Predicate::eq, stride, constant(0)), subject + " has a stride of 0");
    Value count = builder.genExtentFromTriplet(place, first, limit, stride, builder.getIndexType());
    builder.genIfThen(place, make<arith::CmpIOp>(Predicate::sgt, count, constant(0)))
        .genThen([&] {
          Value steps = make<arith::SubIOp>(count, constant(1));
          checkIndex(first);
          checkIndex(make<arith::AddIOp>(first, make<arith::MulIOp>(steps, stride)));
        })
        .end();
  }

  hlfir::DesignateOp access;
  mlir::Location place;
  fir::FirOpBuilder builder;
  // Of the dimension in hand.
  std::string subject;
  Value lower, upper;
  Value beyond; ///< How far past `upper` a subscript may go.
};

} // namespace

void checkSubscripts(mlir::ModuleOp module, bool isLenient) {
  // By name, since a construct declares its variables again.
  llvm::DenseSet<mlir::StringAttr> openEnded;
  module.walk([&](hlfir::DeclareOp variable) {
    if (isLenient && mayBeOpenEnded(variable))
      openEnded.insert(variable.getUniqName());
  });
  std::vector<hlfir::DesignateOp> accesses;
  module.walk([&](hlfir::DesignateOp access) {
    if (needsCheck(access))
      accesses.push_back(access);
  });
  fir::KindMapping kinds = fir::getKindMapping(module);
  mlir::SymbolTable symbols(module);
  for (hlfir::DesignateOp access : accesses) {
    hlfir::DeclareOp variable = access.getComponent() ? nullptr : variableOf(access.getMemref());
    Checker(access, kinds, symbols)
        .run(variable && openEnded.contains(variable.getUniqName()),
             isLenient && isOnlyPassed(access));
  }
}

} // namespace ompjit::fortran
