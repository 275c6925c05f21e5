#include "lowering/offload/hostloops/Descriptors.h"

#include "lowering/offload/Accesses.h"
#include "lowering/support/Layout.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

Type ifDescriptor(Type type) {
  constexpr unsigned assumedRank = 15;
  return descriptorRank(type).value_or(assumedRank) < assumedRank ? type : Type();
}

Type definedType(Value address, const SymbolTable &symbols) {
  if (auto local = address.getDefiningOp<LLVM::AllocaOp>())
    return constantOf(local.getArraySize()) == 1 ? ifDescriptor(local.getElemType()) : Type();
  auto name = address.getDefiningOp<LLVM::AddressOfOp>();
  auto global = name ? symbols.lookup<LLVM::GlobalOp>(name.getGlobalName()) : nullptr;
  return global ? ifDescriptor(global.getType()) : Type();
}

Type readInPlace(Value address) {
  for (Operation *user : address.getUsers())
    if (auto field = dyn_cast<LLVM::GEPOp>(user); field && ifDescriptor(field.getElemType()))
      return field.getElemType();
  return {};
}

Type usedType(Value address, const SymbolTable &symbols, unsigned depth) {
  constexpr unsigned deepestCall = 3;
  Type type = readInPlace(address);
  for (OpOperand &use : address.getUses()) {
    if (type)
      break;
    if (auto copy = dyn_cast<LLVM::MemcpyOp>(use.getOwner()); copy && copy.getSrc() == address)
      type = definedType(copy.getDst(), symbols);
    auto call = dyn_cast<LLVM::CallOp>(use.getOwner());
    auto callee =
        call && call.getCallee() ? symbols.lookup<LLVM::LLVMFuncOp>(*call.getCallee()) : nullptr;
    if (callee && !callee.isExternal() && depth < deepestCall &&
        use.getOperandNumber() < callee.getNumArguments())
      type = usedType(callee.getArgument(use.getOperandNumber()), symbols, depth + 1);
  }
  return type;
}

} // namespace

Type descriptorTypeAt(Value address, const SymbolTable &symbols) {
  return isa_and_present<LLVM::AllocaOp, LLVM::AddressOfOp>(address.getDefiningOp())
             ? definedType(address, symbols)
             : usedType(address, symbols, 0);
}

bool isFixedDescriptor(Value address, const SymbolTable &symbols) {
  if (auto argument = dyn_cast<BlockArgument>(address))
    return argument.getOwner()->isEntryBlock() &&
           isa<LLVM::LLVMFuncOp>(argument.getOwner()->getParentOp()) && readInPlace(address);
  if (!address.getDefiningOp<LLVM::AllocaOp>() || !definedType(address, symbols))
    return false;
  AccessQuery query{.descriptor = true};
  for (Operation *user : address.getUsers())
    if (isa<LLVM::MemcpyOp>(user) ? user->getOperand(0) == address
                                  : isa<LLVM::StoreOp>(user) && user->getOperand(1) == address)
      query.ignored.push_back(user);
  // A named one is a pointer or an allocatable.
  return query.ignored.size() == 1 && !address.getDefiningOp()->hasAttr("bindc_name") &&
         !findAccesses(address, symbols, query).writes;
}

Value addressOrZeros(Builder &builder, Value variable, int64_t offset, Type type) {
  Value address = builder.element(builder.getI8Type(), variable, builder.i64(offset));
  if (isa_and_present<LLVM::AllocaOp, LLVM::AddressOfOp>(variable.getDefiningOp()))
    return address;
  Value zero = builder.allocate(type);
  builder.store(builder.make<LLVM::ZeroOp>(type), zero);
  return builder.make<LLVM::SelectOp>(
      builder.compare(LLVM::ICmpPredicate::eq, variable, builder.null()), zero, address);
}

Value copyOf(Builder &builder, Value variable, int64_t offset, Type type) {
  Value copy = builder.allocate(type);
  auto bytes = int64_t(DataLayout::closest(copy.getDefiningOp()).getTypeSize(type));
  builder.make<LLVM::MemcpyOp>(copy, addressOrZeros(builder, variable, offset, type),
                               builder.i64(bytes), false);
  return copy;
}

Value originalOf(Value copy) {
  for (Operation *user : copy.getUsers())
    if (auto fill = dyn_cast<LLVM::MemcpyOp>(user); fill && fill.getDst() == copy) {
      auto choice = fill.getSrc().getDefiningOp<LLVM::SelectOp>();
      auto start = (choice ? choice.getFalseValue() : fill.getSrc()).getDefiningOp<LLVM::GEPOp>();
      if (start && start.getElemType().isInteger(8) &&
          constantOffset(start, DataLayout::closest(start)) == 0)
        return start.getBase();
    }
  return {};
}

} // namespace ompjit::lowering
