#include "lowering/kernel/facts/Accesses.h"

#include "abi/LibraryFunctions.h"
#include "lowering/ir/Markers.h"

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <deque>

using namespace mlir;

namespace ompjit::lowering::facts {
namespace {

uint64_t constantOrZero(Value value) {
  APInt number;
  return matchPattern(value, m_ConstantInt(&number)) ? number.getZExtValue() : 0;
}

bool isParameter(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return false;
  Operation *owner = argument.getOwner()->getParentOp();
  return isa<LLVM::LLVMFuncOp, omp::PrivateClauseOp, omp::DeclareReductionOp>(owner) &&
         !owner->hasAttr(markers::kernelEntry);
}

void note(llvm::MapVector<Object, Operation *> &into, const Objects &objects, Operation *blame) {
  for (Object object : objects)
    into.try_emplace(object, blame);
}

} // namespace

SmallVector<Access, 2> accessesOf(Operation *op, const PointsTo &pointsTo) {
  using Accesses = SmallVector<Access, 2>;
  auto toEachOperand = [&](function_ref<bool(unsigned)> writes) {
    Accesses all;
    for (auto [index, operand] : llvm::enumerate(op->getOperands()))
      if (!pointsTo.of(operand).empty())
        all.push_back({operand, true, writes(index), /*isDeep=*/true});
    return all;
  };
  return llvm::TypeSwitch<Operation *, Accesses>(op)
      .Case([](LLVM::LoadOp load) { return Accesses{{.address = load.getAddr(), .reads = true}}; })
      .Case([](LLVM::StoreOp store) {
        return Accesses{{.address = store.getAddr(), .writes = true}};
      })
      .Case<LLVM::MemcpyOp, LLVM::MemmoveOp>([](auto copy) {
        return Accesses{
            {.address = copy.getSrc(), .reads = true},
            {.address = copy.getDst(), .writes = true, .bytes = constantOrZero(copy.getLen())}};
      })
      .Case([](LLVM::MemsetOp fill) {
        return Accesses{
            {.address = fill.getDst(), .writes = true, .bytes = constantOrZero(fill.getLen())}};
      })
      .Case([](omp::AtomicReadOp read) {
        return Accesses{{.address = read.getX(), .reads = true},
                        {.address = read.getV(), .writes = true}};
      })
      .Case([](omp::AtomicWriteOp write) {
        return Accesses{{.address = write.getX(), .writes = true}};
      })
      .Case([](omp::AtomicUpdateOp update) { return Accesses{{update.getX(), true, true}}; })
      .Case([&](LLVM::CallOp call) {
        LLVM::LLVMFuncOp callee = pointsTo.calleeOf(call);
        const abi::LibraryFunction &function = effectOf(call);
        // Freeing a block neither shows nor changes what a later reader could find.
        if ((callee && !callee.isExternal()) || function.effect == abi::Effect::Pure ||
            call.getCallee() == "free")
          return Accesses();
        return toEachOperand([&](unsigned index) { return !function.onlyReads(index); });
      })
      .Case<LLVM::LifetimeStartOp, LLVM::LifetimeEndOp, LLVM::StackRestoreOp, LLVM::AssumeOp>(
          [](auto) { return Accesses(); })
      .Default([&](Operation *) {
        return op->getNumRegions() || op->hasTrait<OpTrait::IsTerminator>() ||
                       isMemoryEffectFree(op)
                   ? Accesses()
                   : toEachOperand([](unsigned) { return true; });
      });
}

Objects objectsOf(const Access &access, const PointsTo &pointsTo) {
  const Objects &objects = pointsTo.of(access.address);
  return access.isDeep ? pointsTo.reachableFrom(objects) : objects;
}

Summaries::Summaries(ModuleOp module, const PointsTo &pointsTo)
    : pointsTo(pointsTo), layout(module) {}

Summary Summaries::of(Operation *op) {
  Summary summary;
  apply(op, summary);
  return summary;
}

const Summary &Summaries::of(Region &region) {
  if (auto found = known.find(&region); found != known.end())
    return found->second;
  unfinished.insert(&region);
  Summary summary = flow(&region.front(), region.front().begin());
  unfinished.erase(&region);
  return known[&region] = std::move(summary);
}

Summary Summaries::after(Operation *op) { return flow(op->getBlock(), ++op->getIterator()); }

Summary Summaries::ofCopies(Operation *construct) {
  Summary summary;
  applyCopies(construct, summary);
  return summary;
}

/// What is overwritten on the way to a block can only shrink, so this reaches a fixed point.
Summary Summaries::flow(Block *block, Block::iterator first) {
  Summary summary;
  DenseMap<Block *, Objects> onEntry;
  std::optional<Objects> onExit;
  std::deque<Block *> pending;
  auto run = [&](Block *current, Block::iterator from) {
    for (Operation &op : llvm::make_range(from, current->end()))
      apply(&op, summary);
    if (current->hasNoSuccessors() && !isa<LLVM::UnreachableOp>(current->back()))
      onExit = onExit ? *onExit & summary.overwritten : summary.overwritten;
    for (Block *next : current->getSuccessors()) {
      auto [entry, isNew] = onEntry.try_emplace(next, summary.overwritten);
      bool hasShrunk = entry->second &= summary.overwritten;
      if (hasShrunk || isNew)
        pending.push_back(next);
    }
  };
  run(block, first);
  for (; !pending.empty(); pending.pop_front()) {
    summary.overwritten = onEntry[pending.front()];
    run(pending.front(), pending.front()->begin());
  }
  summary.overwritten = onExit.value_or(Objects());
  return summary;
}

void Summaries::apply(Operation *op, Summary &summary) {
  for (const Access &access : accessesOf(op, pointsTo))
    apply(access, op, summary);
  if (auto call = dyn_cast<LLVM::CallOp>(op))
    if (LLVM::LLVMFuncOp callee = pointsTo.calleeOf(call); callee && !callee.isExternal())
      applyCall(callee.getBody(), call.getArgOperands(), summary);
  if (!op->getNumRegions())
    return;

  // The running thread may skip the region, so nothing that it writes is sure to be overwritten.
  Objects overwritten = summary.overwritten;
  applyCopies(op, summary);
  for (Region &region : op->getRegions())
    if (!region.empty())
      applyCall(region, {}, summary);
  summary.overwritten = std::move(overwritten);
}

void Summaries::apply(const Access &access, Operation *op, Summary &summary) {
  Objects places = placesOf(access.address);
  if (access.isDeep) {
    Objects beyond = objectsOf(access, pointsTo);
    beyond.intersectWithComplement(pointsTo.of(access.address));
    places |= beyond;
  }
  if (access.reads)
    note(summary.exposed, places - summary.overwritten, op);
  if (!access.writes)
    return;
  note(summary.written, places, op);
  std::optional<Object> whole = wholeObjectAt(access.address);
  if (!whole)
    return;
  auto store = dyn_cast<LLVM::StoreOp>(op);
  uint64_t bytes = store ? layout.getTypeSize(store.getValue().getType()) : access.bytes;
  if (bytes >= sizeOf(*whole))
    summary.overwritten.set(*whole);
}

void Summaries::applyCall(Region &callee, ValueRange arguments, Summary &summary) {
  if (unfinished.contains(&callee)) {
    // A recursive call may do to anything in reach what any of its ops does.
    pointsTo.walkClosure(callee.getParentOp(), [&](Operation *op) {
      for (const Access &access : accessesOf(op, pointsTo)) {
        note(summary.exposed, access.reads ? objectsOf(access, pointsTo) : Objects(), op);
        note(summary.written, access.writes ? objectsOf(access, pointsTo) : Objects(), op);
      }
    });
    return;
  }
  const Summary &inside = of(callee);
  auto argumentFor = [&](Object object) -> Value {
    if (object < pointsTo.size())
      return {};
    auto parameter = cast<BlockArgument>(parameters[object - pointsTo.size()]);
    return parameter.getParentRegion() == &callee && parameter.getArgNumber() < arguments.size()
               ? arguments[parameter.getArgNumber()]
               : Value();
  };
  auto translate = [&](Object object) {
    if (Value argument = argumentFor(object))
      return placesOf(argument);
    Objects same;
    same.set(object);
    return same;
  };
  for (auto [object, blame] : inside.exposed)
    note(summary.exposed, translate(object) - summary.overwritten, blame);
  for (auto [object, blame] : inside.written)
    note(summary.written, translate(object), blame);
  for (Object object : inside.overwritten)
    if (Value argument = argumentFor(object))
      if (auto whole = wholeObjectAt(argument); whole && sizeOf(object) >= sizeOf(*whole))
        summary.overwritten.set(*whole);
}

void Summaries::applyCopies(Operation *construct, Summary &summary) {
  for (auto [recipe, original, copy] : pointsTo.copiesOf(construct)) {
    for (Region *maker : PointsTo::makersOf(recipe))
      applyCall(*maker, {original, copy}, summary);
    auto reduction = dyn_cast<omp::DeclareReductionOp>(recipe);
    if (!reduction)
      continue;
    note(summary.written, placesOf(copy), construct);
    apply({.address = original, .reads = true, .isDeep = true}, construct, summary);
    // Combining changes an array's elements, and not its descriptor.
    Objects changed = pointsTo.reachableFrom(pointsTo.of(original)) - pointsTo.of(original);
    if (reduction.getDataPtrPtrRegion().empty())
      changed |= placesOf(original);
    note(summary.written, changed, construct);
  }
}

Objects Summaries::placesOf(Value address) {
  Value base = baseOf(address);
  if (!isParameter(base))
    return pointsTo.of(base);
  Objects own;
  own.set(*wholeObjectAt(base));
  return own;
}

std::optional<Object> Summaries::wholeObjectAt(Value address) {
  if (!isParameter(address))
    return pointsTo.madeBy(address);
  auto [entry, isNew] = parameterObjects.try_emplace(address, pointsTo.size() + parameters.size());
  if (isNew)
    parameters.push_back(address);
  return entry->second;
}

/// No store is as large as what is not known to be a scalar.
uint64_t Summaries::sizeOf(Object object) {
  constexpr uint64_t unknown = UINT64_MAX;
  Value address = object < pointsTo.size() ? dyn_cast<Value>(pointsTo.originOf(object))
                                           : parameters[object - pointsTo.size()];
  if (auto variable = address.getDefiningOp<LLVM::AllocaOp>())
    return constantOrZero(variable.getArraySize()) == 1
               ? layout.getTypeSize(variable.getElemType()).getFixedValue()
               : unknown;
  if (!isParameter(address)) {
    for (auto [recipe, original, copy] :
         pointsTo.copiesOf(address.getParentRegion()->getParentOp()))
      if (auto privatiser = dyn_cast<omp::PrivateClauseOp>(recipe); privatiser && copy == address)
        return layout.getTypeSize(privatiser.getType());
    return unknown;
  }
  // A parameter is a scalar if it is only ever loaded and stored, as one type.
  Type type;
  for (OpOperand &use : address.getUses()) {
    Operation *user = use.getOwner();
    Type moved = isa<LLVM::LoadOp>(user) ? user->getResult(0).getType()
                 : isa<LLVM::StoreOp>(user) && use.getOperandNumber() == 1
                     ? user->getOperand(0).getType()
                     : Type();
    if (!moved || (type && moved != type))
      return unknown;
    type = moved;
  }
  return type ? layout.getTypeSize(type).getFixedValue() : unknown;
}

} // namespace ompjit::lowering::facts
