#include "lowering/input/arrays/RuntimeCalls.h"

#include "lowering/input/arrays/Elements.h"
#include "lowering/input/arrays/Values.h"

using namespace mlir;

namespace ompjit::lowering::arrays {
namespace {

StringRef calleeOf(Operation *op) {
  auto call = dyn_cast<fir::CallOp>(op);
  return call && call.getCallee() ? call.getCallee()->getRootReference().strref() : "";
}

Value withoutCasts(Value value) {
  while (auto cast = value.getDefiningOp<fir::ConvertOp>())
    value = cast.getValue();
  return value;
}

/// The variable or expression that a descriptor was made for, if it has numbers in it.
Value argumentOf(Value descriptor) {
  Value value = withoutCasts(descriptor);
  if (!isa<fir::BoxType>(value.getType()) || value.getDefiningOp<fir::AbsentOp>() ||
      !fir::isa_trivial(hlfir::getFortranElementType(value.getType())) ||
      hlfir::Entity(value).isAssumedRank())
    return nullptr;
  auto box = value.getDefiningOp<fir::EmboxOp>();
  Value source = box && !box.getSlice() ? box.getMemref() : value;
  auto variable = source.getDefiningOp<fir::FortranVariableOpInterface>();
  if (!variable || hlfir::Entity(variable).getRank() != hlfir::Entity(value).getRank())
    return value;
  auto stored = dyn_cast<hlfir::AssociateOp>(*variable);
  return stored && asElemental(stored.getSource()) ? stored.getSource() : variable.getBase();
}

/// Erases an op, and the descriptors and temporaries that were made only for it.
void eraseWithOperands(Operation *op) {
  llvm::SmallSetVector<Operation *, 4> sources;
  for (Value operand : op->getOperands())
    if (Operation *source = operand.getDefiningOp();
        source && fir::conformsWithPassByRef(operand.getType()))
      sources.insert(source);
  op->erase();
  for (Operation *source : sources)
    if (isa<fir::ConvertOp, fir::EmboxOp>(source) && source->use_empty()) {
      eraseWithOperands(source);
    } else if (isa<hlfir::AssociateOp>(source) && asElemental(source->getOperand(0)) &&
               llvm::all_of(source->getUsers(), llvm::IsaPred<hlfir::EndAssociateOp>)) {
      while (!source->use_empty())
        source->user_begin()->erase();
      source->erase();
    }
}

template <typename Op>
Op userOf(Operation *op) {
  if (op)
    for (Operation *user : op->getUsers())
      if (auto found = dyn_cast<Op>(user))
        return found;
  return nullptr;
}

void expandSpread(fir::CallOp call) {
  auto result = dyn_cast<fir::LoadOp>(call->getNextNode());
  auto address = userOf<fir::BoxAddrOp>(result);
  auto variable = userOf<hlfir::DeclareOp>(address);
  auto value = userOf<hlfir::AsExprOp>(variable);
  Value source = argumentOf(call.getArgs()[1]);
  std::optional<int64_t> dim = constantOf(call.getArgs()[2]);
  if (!value || result.getMemref() != withoutCasts(call.getArgs()[0]) || !variable->hasOneUse() ||
      !address->hasOneUse() || !source || !dim || *dim < 1 ||
      *dim > hlfir::Entity(source).getRank() + 1 ||
      llvm::count_if(result->getUsers(), std::not_fn(llvm::IsaPred<fir::BoxDimsOp>)) != 1)
    return;
  if (asElemental(source) && !isCheapToRepeat(source))
    source = withoutCasts(call.getArgs()[1]);

  ArrayBuilder builder(call);
  source = builder.resolve(source);
  SmallVector<Value> extents;
  if (hlfir::Entity(source).isArray())
    extents = builder.extentsOf(source);
  extents.insert(
      extents.begin() + (*dim - 1),
      fir::factory::genMaxWithZero(builder, builder.location, builder.asIndex(call.getArgs()[3])));
  Value one = builder.index(1);
  builder.replaceByElements(value, extents, [&](SmallVector<Value> indices) {
    indices.erase(indices.begin() + (*dim - 1));
    return builder.readElement(source, indices);
  });
  variable.erase();
  address.erase();
  for (Operation *user : llvm::make_early_inc_range(result->getUsers())) {
    auto bounds = cast<fir::BoxDimsOp>(user);
    bounds.getLowerBound().replaceAllUsesWith(one);
    bounds.getExtent().replaceAllUsesWith(extents[constantOf(bounds.getDim()).value_or(0)]);
    bounds.erase();
  }
  result.erase();
  eraseWithOperands(call);
}

/// The descriptor that a routine is to allocate its result in.
Value resultOf(fir::CallOp call) { return withoutCasts(call.getArgs()[0]); }

bool isAbsent(Value descriptor) { return withoutCasts(descriptor).getDefiningOp<fir::AbsentOp>(); }

/// Ends the call with a scalar or vector on the heap. Flang frees that, and so LLVM can remove it.
void giveResult(ArrayBuilder &builder, fir::CallOp call, Value memory, Value extent) {
  Value result = resultOf(call);
  Value shape = extent ? builder.make<fir::ShapeOp>(ValueRange(extent)) : Value();
  builder.make<fir::StoreOp>(
      builder.make<fir::EmboxOp>(fir::unwrapRefType(result.getType()), memory, shape), result);
  eraseWithOperands(call);
}

void giveNumber(ArrayBuilder &builder, fir::CallOp call, Value number) {
  Location location = builder.location;
  hlfir::Entity result(resultOf(call));
  Type type = result.getFortranElementType();
  Value extent = result.isArray() ? builder.index(1) : nullptr;
  Value memory =
      extent ? builder.allocate(type, extent) : builder.createHeapTemporary(location, type);
  builder.make<fir::StoreOp>(builder.createConvert(location, type, number),
                             builder.createConvert(location, builder.getRefType(type), memory));
  giveResult(builder, call, memory, extent);
}

Value areEqual(ArrayBuilder &builder, Value a, Value b) {
  if (isa<FloatType>(a.getType()))
    return builder.make<arith::CmpFOp>(arith::CmpFPredicate::OEQ, a, b);
  if (isa<fir::LogicalType>(a.getType())) {
    a = builder.createConvert(builder.location, builder.getI1Type(), a);
    b = builder.createConvert(builder.location, builder.getI1Type(), b);
  }
  return builder.compare(arith::CmpIPredicate::eq, a, b);
}

/// The arguments are the result, the array and the value; and at the end, the mask and `BACK`.
void expandFindloc(fir::CallOp call) {
  ValueRange arguments = call.getArgs();
  Value maskBox = arguments.drop_back().back();
  Value array = argumentOf(arguments[1]), wanted = argumentOf(arguments[2]);
  Value mask = argumentOf(maskBox);
  // A mask that is a variable may be an absent argument.
  bool knowsMask = mask ? asElemental(mask) != nullptr : isAbsent(maskBox);
  if (!array || !wanted || !knowsMask || hlfir::Entity(array).getRank() != 1)
    return;
  Type type = hlfir::getFortranElementType(array.getType());
  if (type != hlfir::getFortranElementType(wanted.getType()) ||
      !(type.isSignlessIntOrFloat() || isa<fir::LogicalType>(type)))
    return;

  ArrayBuilder builder(call);
  Location location = builder.location;
  wanted = builder.resolve(wanted);
  Value zero = builder.index(0), one = builder.index(1), extent = builder.extentsOf(array)[0];
  Value yes = builder.createBool(location, true);
  auto search = builder.make<fir::IterWhileOp>(one, extent, one, yes, false, zero);
  builder.setInsertionPointToStart(search.getBody());
  Value step = search.getInductionVar();
  Value index = builder.make<arith::SelectOp>(
      arguments.back(), builder.make<arith::AddIOp>(builder.make<arith::SubIOp>(extent, step), one),
      step);
  Value isFound = areEqual(builder, builder.readElement(array, index), wanted);
  if (mask)
    isFound = builder.make<arith::AndIOp>(
        isFound,
        builder.createConvert(location, builder.getI1Type(), builder.readElement(mask, index)));
  builder.make<fir::ResultOp>(ValueRange{builder.make<arith::XOrIOp>(isFound, yes),
                                         builder.make<arith::SelectOp>(isFound, index, zero)});

  builder.setInsertionPoint(call);
  giveNumber(builder, call, search.getResults().back());
}

/// The arguments are the result, the source and the mold.
void expandTransfer(fir::CallOp call) {
  Value source = argumentOf(call.getArgs()[1]);
  hlfir::Entity result(resultOf(call));
  if (!source || hlfir::Entity(source).isArray() || result.isArray())
    return;
  Type from = hlfir::getFortranElementType(source.getType()), to = result.getFortranElementType();
  if (!from.isSignlessIntOrFloat() || !to.isSignlessIntOrFloat() ||
      from.getIntOrFloatBitWidth() != to.getIntOrFloatBitWidth())
    return;
  ArrayBuilder builder(call);
  giveNumber(builder, call, builder.make<arith::BitcastOp>(to, builder.resolve(source)));
}

/// The arguments are the result, the array, the mask and `VECTOR`. The result gets room for the
/// whole array, as that size is the same in each iteration of a loop.
void expandPack(fir::CallOp call) {
  Value array = argumentOf(call.getArgs()[1]), mask = argumentOf(call.getArgs()[2]);
  if (!array || !mask || !isAbsent(call.getArgs()[3]))
    return;
  ArrayBuilder builder(call);
  Location location = builder.location;
  SmallVector<Value> extents = builder.extentsOf(array);
  Value one = builder.index(1), room = one;
  for (Value extent : extents)
    room = builder.make<arith::MulIOp>(room, extent);
  Value memory = builder.allocate(hlfir::getFortranElementType(array.getType()), room);
  Value packed = builder.declare(memory, room);
  // Each element is stored, and the next takes its place unless it is chosen.
  auto append = [&](Location, fir::FirOpBuilder &, ValueRange indices, ValueRange count) {
    Value next = builder.make<arith::AddIOp>(count[0], one);
    Value isChosen =
        builder.createConvert(location, builder.getI1Type(), builder.readElement(mask, indices));
    Value element = builder.readElement(array, indices);
    builder.make<fir::StoreOp>(element, builder.addressOf(packed, next));
    return SmallVector<Value>{builder.make<arith::SelectOp>(isChosen, next, count[0])};
  };
  Value none = builder.index(0);
  giveResult(builder, call, memory,
             hlfir::genLoopNestWithReductions(location, builder, extents, none, append)[0]);
}

/// The array that a constructor fills, if Flang knew its size and so has allocated it.
Value allocatedResult(fir::CallOp start) {
  Value descriptor = withoutCasts(start.getArgs()[1]);
  for (Operation *op = start; op; op = op->getPrevNode())
    if (auto store = dyn_cast<fir::StoreOp>(op); store && store.getMemref() == descriptor) {
      auto box = store.getValue().getDefiningOp<fir::EmboxOp>();
      auto variable = box ? box.getMemref().getDefiningOp<hlfir::DeclareOp>() : nullptr;
      return variable && variable.getMemref().getDefiningOp<fir::AllocMemOp>() ? variable.getBase()
                                                                               : nullptr;
    }
  return nullptr;
}

/// Keeps the number of elements so far in the memory that was meant for the runtime's state.
void expandConstructor(fir::CallOp start) {
  Value state = start.getArgs()[0], result = allocatedResult(start);
  Type type = result ? hlfir::getFortranElementType(result.getType()) : nullptr;
  if (!type || !fir::isa_trivial(type))
    return;
  SmallVector<std::pair<Operation *, Value>> items;
  for (Operation *user : state.getUsers()) {
    if (user == start)
      continue;
    Value item;
    if (calleeOf(user) == "_FortranAPushArrayConstructorValue")
      item = argumentOf(user->getOperand(1));
    else if (calleeOf(user) == "_FortranAPushArrayConstructorSimpleScalar")
      item = withoutCasts(user->getOperand(1));
    if (!item || hlfir::getFortranElementType(item.getType()) != type)
      return;
    items.emplace_back(user, item);
  }

  ArrayBuilder builder(start);
  Value counter = builder.createConvert(builder.location, builder.getRefType(builder.getI64Type()),
                                        withoutCasts(state));
  auto constant = [&](int64_t value) {
    return builder.createIntegerConstant(builder.location, builder.getI64Type(), value);
  };
  builder.make<fir::StoreOp>(constant(0), counter);
  start.erase();
  for (auto [push, item] : items) {
    builder.setInsertionPoint(push);
    SmallVector<Value> indices;
    if (hlfir::Entity(item).isArray())
      indices = builder.enterLoops(builder.extentsOf(item)).oneBasedIndices;
    Value count = builder.make<arith::AddIOp>(builder.make<fir::LoadOp>(counter), constant(1));
    builder.make<fir::StoreOp>(count, counter);
    Value element = builder.readElement(item, indices);
    builder.make<fir::StoreOp>(element, builder.addressOf(result, builder.asIndex(count)));
    eraseWithOperands(push);
  }
}

} // namespace

void expandRuntimeCalls(ModuleOp module) {
  SmallVector<std::pair<fir::CallOp, void (*)(fir::CallOp)>> calls;
  module.walk([&](fir::CallOp call) {
    StringRef name = calleeOf(call);
    if (name == "_FortranASpread")
      calls.emplace_back(call, expandSpread);
    else if (name == "_FortranAFindloc" || name == "_FortranAFindlocDim")
      calls.emplace_back(call, expandFindloc);
    else if (name == "_FortranAPack")
      calls.emplace_back(call, expandPack);
    else if (name == "_FortranATransfer")
      calls.emplace_back(call, expandTransfer);
    else if (name == "_FortranAInitArrayConstructorVector")
      calls.emplace_back(call, expandConstructor);
  });
  for (auto [call, expand] : calls)
    if (!isSharedWork(call))
      expand(call);
}

} // namespace ompjit::lowering::arrays
