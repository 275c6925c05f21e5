#include "lowering/kernel/facts/PointsTo.h"

#include "abi/LibraryFunctions.h"
#include "lowering/ir/Markers.h"
#include "lowering/support/Reduce.h"

using namespace mlir;

namespace ompjit::lowering::facts {
namespace {

bool holdsAddresses(Type type) {
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type))
    return llvm::any_of(record.getBody(), holdsAddresses);
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return holdsAddresses(array.getElementType());
  if (auto vector = dyn_cast<VectorType>(type))
    return holdsAddresses(vector.getElementType());
  return isa<LLVM::LLVMPointerType>(type);
}

bool isOnlyAddress(LLVM::InsertValueOp insert) {
  auto record = dyn_cast<LLVM::LLVMStructType>(insert.getType());
  return record && insert.getPosition().size() == 1 &&
         holdsAddresses(insert.getValue().getType()) &&
         llvm::count_if(record.getBody(), holdsAddresses) == 1;
}

} // namespace

Value baseOf(Value address) {
  while (auto element = address.getDefiningOp<LLVM::GEPOp>())
    address = element.getBase();
  return address;
}

const abi::LibraryFunction &effectOf(LLVM::CallOp call) {
  static constexpr abi::LibraryFunction pure{.effect = abi::Effect::Pure};
  // Flang calls some of LLVM's arithmetic intrinsics by name.
  StringRef name = call.getCallee().value_or("");
  if (name.starts_with("llvm.") && call.getResult() && !call.getArgOperands().empty() &&
      llvm::none_of(call->getOperandTypes(), holdsAddresses))
    return pure;
  return abi::findLibraryFunction(name);
}

PointsTo::PointsTo(ModuleOp module) : symbols(module), origins(1), contents(1) {
  contents[foreign].set(foreign);
  given.set(foreign);
  asIntegers.set(foreign);
  do {
    changed = false;
    module.walk<WalkOrder::PreOrder>([&](Operation *op) { visit(op); });
  } while (changed);
}

const Objects &PointsTo::of(Value value) const {
  static const Objects nothing;
  auto found = targets.find(baseOf(value));
  return found == targets.end() ? nothing : found->second;
}

Objects PointsTo::reachableFrom(Objects objects) const {
  for (bool grew = true; grew;)
    grew = objects |= load(objects);
  return objects;
}

std::optional<Object> PointsTo::madeBy(Origin origin) const {
  auto found = objects.find(origin.getOpaqueValue());
  return found == objects.end() ? std::nullopt : std::optional(found->second);
}

LLVM::LLVMFuncOp PointsTo::calleeOf(LLVM::CallOp call) const {
  return call.getCallee() ? symbols.lookup<LLVM::LLVMFuncOp>(call.getCalleeAttr().getAttr())
                          : nullptr;
}

SmallVector<PointsTo::Copy> PointsTo::copiesOf(Operation *construct) const {
  SmallVector<Copy> copies;
  auto clauses = dyn_cast<omp::BlockArgOpenMPOpInterface>(construct);
  if (!clauses || isa<omp::SectionOp>(construct))
    return copies;
  if (auto names = dyn_cast_if_present<ArrayAttr>(
          construct->getInherentAttr("private_syms").value_or(nullptr)))
    for (auto [name, original, copy] :
         llvm::zip(names.getAsRange<SymbolRefAttr>(), clauses.getPrivateVars(),
                   clauses.getPrivateBlockArgs()))
      copies.push_back({symbols.lookup(name.getLeafReference()), original, copy});
  for (ReductionItem item : reductionsOf(construct))
    copies.push_back({item.declaration, item.original, item.copy});
  return copies;
}

SmallVector<Region *, 2> PointsTo::makersOf(Operation *recipe) {
  SmallVector<Region *, 2> makers;
  if (auto privatiser = dyn_cast<omp::PrivateClauseOp>(recipe))
    makers = {&privatiser.getInitRegion(), &privatiser.getCopyRegion()};
  else
    makers = {&cast<omp::DeclareReductionOp>(recipe).getInitializerRegion()};
  llvm::erase_if(makers, [](Region *maker) { return maker->empty(); });
  return makers;
}

void PointsTo::walkClosure(Operation *root, function_ref<void(Operation *)> visit) const {
  SetVector<Operation *> roots;
  roots.insert(root);
  for (size_t next = 0; next < roots.size(); ++next)
    roots[next]->walk<WalkOrder::PreOrder>([&](Operation *op) {
      visit(op);
      if (auto call = dyn_cast<LLVM::CallOp>(op); call && calleeOf(call))
        roots.insert(calleeOf(call));
      for (const Copy &copy : copiesOf(op))
        roots.insert(copy.recipe);
    });
}

Object PointsTo::objectFor(Origin origin) {
  auto value = dyn_cast<Value>(origin);
  auto global = value ? value.getDefiningOp<LLVM::AddressOfOp>() : nullptr;
  auto [entry, isNew] = objects.try_emplace(global ? global.getGlobalNameAttr().getAsOpaquePointer()
                                                   : origin.getOpaqueValue(),
                                            origins.size());
  if (isNew) {
    origins.push_back(origin);
    contents.emplace_back();
    auto parameter = dyn_cast_if_present<BlockArgument>(value);
    if (global || (parameter && isa<LLVM::LLVMFuncOp>(parameter.getOwner()->getParentOp())))
      given.set(entry->second);
  }
  return entry->second;
}

void PointsTo::add(Value to, const Objects &objects) {
  if (objects.empty() || !holdsAddresses(to.getType()) || of(to).contains(objects))
    return;
  // `objects` may lie in the map, which is about to grow.
  Objects more = objects; // NOLINT(performance-unnecessary-copy-initialization)
  changed |= targets[to] |= more;
}

void PointsTo::add(Value to, Object object) { changed |= targets[to].test_and_set(object); }

void PointsTo::store(const Objects &into, const Objects &objects) {
  // Two parameters may be the same memory, so all that is given has the contents of `foreign`.
  for (Object object : into)
    changed |= contents[isGiven(object) ? foreign : object] |= objects;
}

Objects PointsTo::load(const Objects &from) const {
  Objects found;
  for (Object object : from)
    found |= contents[isGiven(object) ? foreign : object];
  return found;
}

void PointsTo::visit(Operation *op) {
  if (isa<LLVM::GEPOp, LLVM::ConstantOp>(op))
    return;
  if (isa<LLVM::AllocaOp, LLVM::AddressOfOp>(op))
    return add(op->getResult(0), objectFor(Value(op->getResult(0))));
  if (auto read = dyn_cast<LLVM::LoadOp>(op))
    return holdsAddresses(read.getType()) ? add(read, load(of(read.getAddr()))) : void();
  if (auto write = dyn_cast<LLVM::StoreOp>(op))
    return store(of(write.getAddr()), of(write.getValue()));
  if (isa<LLVM::MemcpyOp, LLVM::MemcpyInlineOp, LLVM::MemmoveOp>(op))
    return store(of(op->getOperand(0)), load(of(op->getOperand(1))));
  if (auto call = dyn_cast<LLVM::CallOp>(op))
    return visitCall(call);
  if (isa<LLVM::IntToPtrOp>(op))
    return add(op->getResult(0), asIntegers);
  if (isa<LLVM::PtrToIntOp>(op)) {
    if (!llvm::all_of(op->getUsers(), llvm::IsaPred<LLVM::ICmpOp>))
      changed |= asIntegers |= of(op->getOperand(0));
    return;
  }
  if (isa<LLVM::ReturnOp>(op) && op->getNumOperands()) {
    changed |= results[op->getParentOp()] |= of(op->getOperand(0));
    return;
  }
  if (auto branch = dyn_cast<BranchOpInterface>(op)) {
    for (auto [index, next] : llvm::enumerate(op->getSuccessors()))
      for (auto [argument, passed] : llvm::zip(
               next->getArguments(), branch.getSuccessorOperands(index).getForwardedOperands()))
        add(argument, of(passed));
    return;
  }
  if (auto function = dyn_cast<LLVM::LLVMFuncOp>(op); function && !function.isExternal()) {
    for (Value parameter : function.getArguments())
      if (op->hasAttr(markers::kernelEntry) && holdsAddresses(parameter.getType()))
        add(parameter, objectFor(parameter));
    return;
  }
  // A descriptor with a new address keeps nothing of its old one.
  if (auto insert = dyn_cast<LLVM::InsertValueOp>(op); insert && isOnlyAddress(insert))
    return add(insert, of(insert.getValue()));
  visitCopies(op);
  // Anything else may pass on what it is given: a `select`, a cast, a part of an aggregate.
  for (Value result : op->getResults())
    for (Value operand : op->getOperands())
      add(result, of(operand));
}

void PointsTo::visitCall(LLVM::CallOp call) {
  LLVM::LLVMFuncOp callee = calleeOf(call);
  if (!callee || callee.isExternal())
    return visitExternalCall(call);
  for (auto [parameter, argument] : llvm::zip(callee.getArguments(), call.getArgOperands()))
    add(parameter, of(argument));
  if (call.getResult())
    add(call.getResult(), results[callee]);
}

void PointsTo::visitExternalCall(LLVM::CallOp call) {
  const abi::LibraryFunction &function = effectOf(call);
  if (function.effect == abi::Effect::Pure)
    return;
  Objects passed;
  for (Value argument : call.getArgOperands())
    passed |= of(argument);

  // What the call may leave in the arguments that it writes, or return.
  Objects left;
  if (!function.isKnown() || function.has(abi::LibraryFunction::Associates))
    left = reachableFrom(passed);
  if (!function.isKnown())
    left.set(foreign);
  if (!function.isKnown() || function.effect == abi::Effect::Allocates)
    left.set(objectFor(call.getOperation()));

  // C's functions are passed their data, and Fortran's a descriptor of it. A copy of that data
  // copies the pointers in it.
  bool isFortran = call.getCallee().value_or("").starts_with(abi::fortranPrefix);
  auto dataOf = [&](const Objects &argument) { return isFortran ? load(argument) : argument; };
  Objects copied = load(dataOf(passed));
  for (auto [index, argument] : llvm::enumerate(call.getArgOperands()))
    if (!function.onlyReads(index)) {
      store(of(argument), left);
      store(dataOf(of(argument)), copied);
    }
  if (call.getResult())
    add(call.getResult(), left);
}

void PointsTo::visitCopies(Operation *construct) {
  for (auto [recipe, original, copy] : copiesOf(construct)) {
    Object object = objectFor(copy);
    add(copy, object);
    for (Region *maker : makersOf(recipe)) {
      add(maker->getArgument(0), of(original));
      Value made = maker->getNumArguments() > 1 ? maker->getArgument(1) : Value();
      if (made)
        add(made, object);
      for (auto yield : maker->getOps<omp::YieldOp>())
        if (yield.getNumOperands() && yield.getOperand(0) != made)
          add(copy, of(yield.getOperand(0)));
    }
  }
  // A `section` sees the copies of its `sections`, and a task those of its group.
  if (auto section = dyn_cast<omp::SectionOp>(construct))
    for (auto [own, outer] : llvm::zip(section.getRegion().getArguments(),
                                       construct->getParentRegion()->getArguments()))
      add(own, of(outer));
  for (auto clause : {ReductionClause::InReduction, ReductionClause::TaskReduction})
    for (ReductionItem item : reductionsOf(construct, clause))
      add(item.copy, of(item.original));
}

} // namespace ompjit::lowering::facts
