#include "lowering/offload/hostloops/Enclose.h"

#include "abi/Descriptor.h"
#include "lowering/ir/Markers.h"
#include "lowering/offload/Accesses.h"
#include "lowering/offload/hostloops/Descriptors.h"
#include "lowering/offload/hostloops/Invariants.h"
#include "lowering/support/Builder.h"
#include "lowering/support/Layout.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

bool isMemref(Type type) {
  auto record = dyn_cast<LLVM::LLVMStructType>(type);
  ArrayRef<Type> fields = record ? record.getBody() : ArrayRef<Type>();
  auto sizes = fields.size() == 5 ? dyn_cast<LLVM::LLVMArrayType>(fields[3]) : nullptr;
  return sizes && sizes.getElementType().isInteger(64) && fields[4] == sizes &&
         fields[2].isInteger(64) && isa<LLVM::LLVMPointerType>(fields[0]) && fields[1] == fields[0];
}

/// The type by which a memref's memory is indexed. Null if that is not plain, or it may be freed.
Type elementTypeOf(Value memref, Operation *parallel, const SymbolTable &symbols) {
  Type element;
  SetVector<Value> holders;
  holders.insert(memref);
  for (size_t next = 0; next < holders.size(); ++next)
    for (Operation *user : holders[next].getUsers())
      if (auto gep = dyn_cast<LLVM::GEPOp>(user); gep && parallel->isAncestor(gep)) {
        if (element && element != gep.getElemType())
          return {};
        element = gep.getElemType();
      } else if (isa<LLVM::InsertValueOp, LLVM::ExtractValueOp>(user)) {
        if (holdsPointers(user->getResult(0).getType()) &&
            (parallel->isAncestor(user) || isa<LLVM::ExtractValueOp>(user)))
          holders.insert(user->getResult(0));
      } else if (isa<LLVM::CallOp>(user) && parallel->isAncestor(user) &&
                 findAccesses(holders[next], symbols).escapes) {
        return {};
      }
  return element;
}

/// The type of the first element that is reached from a Fortran array's base address, if any.
Type indexedType(Value address) {
  for (Operation *user : address.getUsers()) {
    auto element = dyn_cast<LLVM::GEPOp>(user);
    Type type = element                    ? element.getElemType()
                : isa<LLVM::LoadOp>(user)  ? user->getResult(0).getType()
                : isa<LLVM::StoreOp>(user) ? user->getOperand(0).getType()
                                           : Type();
    if (element && type.isInteger(8))
      type = indexedType(element);
    if (type && !isa<LLVM::LLVMPointerType, LLVM::LLVMArrayType>(type))
      return type;
  }
  return {};
}

class Encloser {
public:
  Encloser(omp::ParallelOp parallel, const Closure &closure, const DenseMap<Value, Type> &scalars,
           const SymbolTable &symbols)
      : parallel(parallel), closure(closure), scalars(scalars), symbols(symbols),
        layout(DataLayout::closest(parallel)), builder(parallel) {}

  void run() {
    captured.insert_range(parallel->getOperands());
    getUsedValuesDefinedAbove(parallel.getRegion(), captured);
    for (Value value : captured.takeVector())
      capture(value);

    omp::TargetOperands clauses;
    clauses.ifExpr = builder.i1(false);
    SmallVector<Type> loaded;
    for (Value value : captured) {
      omp::MapInfoOp map = mapInPlace(value);
      loaded.push_back(map ? Type() : value.getType());
      clauses.mapVars.push_back(map ? map : mapValue(value));
    }
    auto target = builder.make<omp::TargetOp>(clauses);
    builder.createBlock(&target.getRegion(), {}, ValueRange(clauses.mapVars).getTypes(),
                        SmallVector<Location>(clauses.mapVars.size(), parallel.getLoc()));
    parallel->moveBefore(builder.make<omp::TerminatorOp>());

    builder.setInsertionPoint(parallel);
    IRMapping inside;
    for (auto [value, type, argument] :
         llvm::zip(captured, loaded, target.getRegion().getArguments()))
      inside.map(value, type ? builder.load(type, argument) : argument);
    for (Operation *op : repeated)
      builder.clone(*op, inside);
    target.getRegion().walk([&](Operation *user) {
      for (OpOperand &operand : user->getOpOperands())
        operand.set(inside.lookupOrDefault(originOf(operand.get())));
    });
  }

private:
  /// What can be worked out again from a descriptor or a whole variable is, so that each array
  /// reaches the kernel in one way only.
  void capture(Value value, bool isInDescriptor = false) {
    Operation *op = value.getDefiningOp();
    if (Value original = isa_and_present<LLVM::AllocaOp>(op) ? originalOf(value) : Value();
        original && isFixed(value) && isFixed(original))
      return capture(standIns[value] = original);
    if (op && repeated.contains(op))
      return;
    // A descriptor that the function has put together keeps its constants.
    if (LLVM::StoreOp fill = storeThatFills(value)) {
      for (Value operand : op->getOperands())
        capture(operand);
      capture(fill.getValue(), /*isInDescriptor=*/true);
      repeated.insert_range(ArrayRef<Operation *>{op, fill});
      return;
    }
    if (!op || !(isRepeatable(op) || (isInDescriptor && isArithmetic(op))))
      return void(captured.insert(value));
    for (Value operand : op->getOperands())
      capture(operand, isInDescriptor);
    repeated.insert(op);
  }

  static bool isArithmetic(Operation *op) {
    return isa<LLVM::InsertValueOp, LLVM::ExtractValueOp, LLVM::AddOp, LLVM::SubOp, LLVM::MulOp,
               LLVM::AndOp, LLVM::OrOp, LLVM::TruncOp, LLVM::SExtOp, LLVM::ICmpOp, LLVM::SelectOp>(
        op);
  }

  /// Of a fixed descriptor on the stack, if it comes before the region.
  LLVM::StoreOp storeThatFills(Value address) {
    if (address.getDefiningOp<LLVM::AllocaOp>() && isFixed(address))
      for (Operation *user : address.getUsers())
        if (auto fill = dyn_cast<LLVM::StoreOp>(user);
            fill && fill.getAddr() == address && dominance.dominates(user, parallel))
          return fill;
    return {};
  }

  bool isRepeatable(Operation *op) {
    if (auto load = dyn_cast<LLVM::LoadOp>(op)) {
      auto field = load.getAddr().getDefiningOp<LLVM::GEPOp>();
      return field && constantOffset(field, layout) && isFixed(field.getBase());
    }
    if (auto field = dyn_cast<LLVM::ExtractValueOp>(op))
      return memrefElement(field.getContainer()) != nullptr;
    // The region's functions reach it by name, and so must the region.
    if (auto global = dyn_cast<LLVM::AddressOfOp>(op))
      return !scalars.contains(global) && isNamedByCallee(global);
    return isa<LLVM::ConstantOp, LLVM::ZeroOp, LLVM::UndefOp, LLVM::PoisonOp, LLVM::GEPOp>(op);
  }

  bool isNamedByCallee(LLVM::AddressOfOp global) const {
    return llvm::any_of(closure.symbols, [&](Operation *used) {
      return !SymbolTable::symbolKnownUseEmpty(global.getGlobalNameAttr().getAttr(), used);
    });
  }

  bool isFixed(Value descriptor) {
    auto [entry, isNew] = fixed.try_emplace(descriptor);
    if (isNew)
      entry->second = isFixedDescriptor(descriptor, symbols);
    return entry->second;
  }

  Type memrefElement(Value value) {
    auto [entry, isNew] = elements.try_emplace(value);
    if (isNew && isMemref(value.getType()))
      entry->second = elementTypeOf(value, parallel, symbols);
    return entry->second;
  }

  omp::MapInfoOp makeMap(Value address, Type type, omp::VariableCaptureKind kind,
                         ValueRange bounds = {}) {
    return builder.make<omp::MapInfoOp>(builder.pointerType(), address, type,
                                        omp::ClauseMapFlags::implicit, kind, Value(), ValueRange(),
                                        nullptr, bounds, nullptr, nameOf(address));
  }

  StringAttr nameOf(Value address) {
    if (auto global = address.getDefiningOp<LLVM::AddressOfOp>())
      return builder.getStringAttr(sourceName(global.getGlobalName()));
    if (Operation *definition = address.getDefiningOp())
      return definition->getAttrOfType<StringAttr>("bindc_name");
    auto argument = cast<BlockArgument>(address);
    auto function = dyn_cast<LLVM::LLVMFuncOp>(argument.getOwner()->getParentOp());
    return function && argument.getOwner()->isEntryBlock()
               ? function.getArgAttrOfType<StringAttr>(argument.getArgNumber(), "fir.bindc_name")
               : nullptr;
  }

  omp::MapInfoOp mapValue(Value value) {
    Value home = builder.allocate(value.getType());
    builder.store(value, home);
    Type element = memrefElement(value);
    omp::MapInfoOp map =
        makeMap(home, value.getType(),
                element ? omp::VariableCaptureKind::ByRef : omp::VariableCaptureKind::ByCopy);
    if (element) {
      map->setAttr(markers::memref, TypeAttr::get(element));
      map->setAttr(markers::temporaryDescriptor, builder.getUnitAttr());
    }
    return map;
  }

  omp::MapInfoOp mapDescriptor(Value address) {
    Type type = descriptorTypeAt(address, symbols);
    Value copy = copyOf(builder, address, 0, type);
    // The launch goes by the rank, even of a descriptor that is undefined and never read.
    if (!isa<BlockArgument>(address))
      builder.store(builder.constant(builder.getI8Type(), *descriptorRank(type)),
                    builder.element(builder.getI8Type(), copy,
                                    int32_t{offsetof(abi::DescriptorHeader, rank)}));
    omp::MapInfoOp map = makeMap(copy, type, omp::VariableCaptureKind::ByRef);
    Value original = isa<BlockArgument>(address) ? Value() : originalOf(address);
    map.setNameAttr(nameOf(original ? original : address));
    map->setAttr(markers::temporaryDescriptor, builder.getUnitAttr());
    for (Operation *op : repeated)
      if (auto base = dyn_cast<LLVM::LoadOp>(op); base &&
                                                  isa<LLVM::LLVMPointerType>(base.getType()) &&
                                                  originOf(rootOf(base.getAddr())) == address)
        if (Type element = indexedType(base))
          map->setAttr(markers::likelyElement, TypeAttr::get(element));
    return map;
  }

  Value originOf(Value descriptor) const {
    return standIns.contains(descriptor) ? originOf(standIns.at(descriptor)) : descriptor;
  }

  /// Null unless `address` is that of a known object.
  omp::MapInfoOp mapInPlace(Value address) {
    if (!isa<LLVM::LLVMPointerType>(address.getType()))
      return {};
    if (Type scalar = scalars.lookup(address); scalar || isFixed(address)) {
      omp::MapInfoOp map = scalar ? makeMap(address, scalar, omp::VariableCaptureKind::ByCopy)
                                  : mapDescriptor(address);
      if (isa<BlockArgument>(address))
        map->setAttr(markers::optionalVariable, builder.getUnitAttr());
      return map;
    }
    Value bytes = sizeOf(address);
    if (!bytes)
      return {};
    Value bounds = builder.make<omp::MapBoundsOp>(builder.getType<omp::MapBoundsType>(), Value(),
                                                  Value(), bytes, Value(), false, Value());
    return makeMap(address, builder.getI8Type(), omp::VariableCaptureKind::ByRef, bounds);
  }

  Value sizeOf(Value address) {
    auto bytesOf = [&](Type type) {
      return builder.i64(memberOf(LLVM::LLVMArrayType::get(type, 2), 1, layout).first);
    };
    if (auto local = address.getDefiningOp<LLVM::AllocaOp>())
      return builder.make<LLVM::MulOp>(builder.resize(local.getArraySize(), builder.getI64Type()),
                                       bytesOf(local.getElemType()));
    if (auto block = address.getDefiningOp<LLVM::CallOp>(); block && block.getCallee() == "malloc")
      return block.getOperand(0);
    if (auto name = address.getDefiningOp<LLVM::AddressOfOp>()) {
      auto global = symbols.lookup<LLVM::GlobalOp>(name.getGlobalName());
      return global ? bytesOf(global.getType()) : Value();
    }
    if (!isExclusiveArgument(address))
      return {};
    // The function may have made a descriptor of it, as for `associate`.
    SmallVector<Value> holders;
    findAccesses(address, symbols, {.holders = &holders});
    return llvm::none_of(holders, [&](Value holder) { return captured.contains(holder); })
               ? builder.i64(1)
               : Value();
  }

  omp::ParallelOp parallel;
  const Closure &closure;
  const DenseMap<Value, Type> &scalars;
  const SymbolTable &symbols;
  DataLayout layout;
  Builder builder;
  DominanceInfo dominance;
  SetVector<Value> captured;
  SetVector<Operation *> repeated; ///< Operands first.
  DenseMap<Value, Value> standIns; ///< For each copy of a fixed descriptor, that descriptor.
  DenseMap<Value, bool> fixed;
  DenseMap<Value, Type> elements;
};

} // namespace

void encloseInTarget(omp::ParallelOp parallel, const Closure &closure,
                     const DenseMap<Value, Type> &scalars, const SymbolTable &symbols) {
  Encloser(parallel, closure, scalars, symbols).run();
}

} // namespace ompjit::lowering
