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

  void run() {
    Value shape = access.getComponentShape();
    auto bounds = shape ? hlfir::genBounds(place, builder, shape)
                        : hlfir::genBounds(place, builder, hlfir::Entity(access.getMemref()));
    auto subscripts = access.getIndices().begin();
    auto next = [&] { return asIndex(*subscripts++); };
    for (auto [dimension, isTriplet] : llvm::enumerate(access.getIsTriplet())) {
      subject = "subscript " + std::to_string(dimension + 1) + " of " + nameOf(access);
      lower = asIndex(bounds[dimension].first);
      upper = asIndex(bounds[dimension].second);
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

  void failIf(Value condition, std::string message) {
    // A GPU reports only the line of its kernel.
    if (auto line = place->findInstanceOf<mlir::FileLineColLoc>())
      message += " in line " + std::to_string(line.getLine());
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
    failIf(make<arith::AndIOp>(hasEnd, make<arith::CmpIOp>(Predicate::sgt, index, upper)),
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
};

} // namespace

void checkSubscripts(mlir::ModuleOp module) {
  std::vector<hlfir::DesignateOp> accesses;
  module.walk([&](hlfir::DesignateOp access) {
    if (needsCheck(access))
      accesses.push_back(access);
  });
  fir::KindMapping kinds = fir::getKindMapping(module);
  mlir::SymbolTable symbols(module);
  for (hlfir::DesignateOp access : accesses)
    Checker(access, kinds, symbols).run();
}

} // namespace ompjit::fortran
