#include "lowering/input/arrays/Records.h"

#include "lowering/input/IdleCalls.h"
#include "lowering/input/arrays/Nest.h"

#include "flang/Optimizer/Support/InternalNames.h"

using namespace mlir;

namespace ompjit::lowering::arrays {
namespace {

FlatSymbolRefAttr defaultOf(fir::TypeInfoOp type, StringRef name) {
  for (auto component : type.getComponentInfo().getOps<fir::DTComponentOp>())
    if (component.getName() == name)
      return component.getInitValAttr();
  return nullptr;
}

Value componentOf(ArrayBuilder &builder, Value record, StringRef name, Type type) {
  Value shape;
  if (auto array = dyn_cast<fir::SequenceType>(type))
    shape = builder.make<fir::ShapeOp>(llvm::map_to_vector(
        array.getShape(), [&](int64_t extent) { return builder.index(extent); }));
  return builder.make<hlfir::DesignateOp>(builder.getRefType(type), record, name, shape,
                                          hlfir::DesignateOp::Subscripts(), ValueRange(),
                                          std::nullopt, shape);
}

/// A default value is beside its type's table, which may be in the file of the type's module.
fir::GlobalOp findOrDeclare(FlatSymbolRefAttr symbol, Type type, fir::TypeInfoOp record,
                            SymbolTable &symbols) {
  auto global = symbols.lookup<fir::GlobalOp>(symbol.getAttr());
  if (global || !fir::NameUniquer::deconstruct(record.getSymName()).second.kinds.empty())
    return global;
  OpBuilder builder(record.getContext());
  global = fir::GlobalOp::create(builder, record.getLoc(), symbol.getValue(), /*isConstant=*/true,
                                 /*isTarget=*/false, type, StringAttr());
  symbols.insert(global, record->getIterator());
  return global;
}

/// Fails if one of the values cannot be found.
bool storeDefaults(ArrayBuilder &builder, Value variable, SymbolTable &symbols) {
  auto record = dyn_cast<fir::RecordType>(hlfir::getFortranElementType(variable.getType()));
  auto about = record ? symbols.lookup<fir::TypeInfoOp>(record.getName()) : nullptr;
  if (!about || about.getNoInit())
    return true;
  OpBuilder::InsertionGuard guard(builder);
  if (hlfir::Entity(variable).isArray())
    variable = builder.addressOf(variable,
                                 builder.enterLoops(builder.extentsOf(variable)).oneBasedIndices);
  for (const auto &[name, type] : record.getTypeList()) {
    Value component = componentOf(builder, variable, name, type);
    FlatSymbolRefAttr symbol = defaultOf(about, name);
    if (!symbol) {
      if (!storeDefaults(builder, component, symbols))
        return false;
      continue;
    }
    fir::GlobalOp global = findOrDeclare(symbol, type, about, symbols);
    if (!global || global.getType() != type)
      return false;
    Value value = builder.make<fir::AddrOfOp>(global.resultType(), symbol);
    if (fir::isa_trivial(type))
      builder.make<fir::StoreOp>(builder.make<fir::LoadOp>(value), component);
    else
      builder.make<fir::CopyOp>(value, component, /*noOverlap=*/true);
  }
  return true;
}

} // namespace

void copyRecords(ModuleOp module) {
  SymbolTable symbols(module);
  module.walk([&](hlfir::AssignOp assign) {
    hlfir::Entity from(assign.getRhs()), to(assign.getLhs());
    auto record = dyn_cast<fir::RecordType>(to.getFortranElementType());
    if (!record || from.getFortranElementType() != record || assign.isAllocatableAssignment() ||
        !from.isVariable() || to.isArray() || isRecordOfNumbers(record) ||
        !hasPlainElements(from, symbols) || !hasPlainElements(to, symbols))
      return;
    ArrayBuilder builder(assign);
    auto addressOf = [&](Value variable) {
      return hlfir::genVariableRawAddress(builder.location, builder,
                                          hlfir::Entity(builder.resolve(variable)));
    };
    Value source = addressOf(from);
    builder.make<fir::CopyOp>(source, addressOf(to), /*noOverlap=*/true);
    assign.erase();
  });
}

void storeDefaultValues(ModuleOp module) {
  SymbolTable symbols(module);
  module.walk([&](fir::CallOp call) {
    Value descriptor = initialisedBy(call);
    auto box = descriptor ? descriptor.getDefiningOp<fir::EmboxOp>() : nullptr;
    if (!box || !hasPlainElements(box, symbols))
      return;
    Trial trial(call);
    ArrayBuilder builder(call);
    if (storeDefaults(builder,
                      hlfir::Entity(descriptor).isArray() ? box.getResult() : box.getMemref(),
                      symbols))
      call.erase();
    else
      trial.undo();
  });
}

} // namespace ompjit::lowering::arrays
