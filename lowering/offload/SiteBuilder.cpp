#include "lowering/offload/SiteBuilder.h"

#include "abi/HostAbi.h"
#include "lowering/support/Compilation.h"
#include "lowering/support/Layout.h"

using namespace mlir;

namespace ompjit::lowering {

Value Offloading::callEngine(Builder &builder, StringRef name, ValueRange arguments, Type result) {
  Location nowhere = builder.getUnknownLoc();
  // A function, whose address is all that is used: nothing may assume a size or an alignment of it.
  auto handle = graph.table.lookup<LLVM::LLVMFuncOp>(abi::programSymbol);
  Type nothing = LLVM::LLVMVoidType::get(builder.getContext());
  if (!handle)
    handle = define<LLVM::LLVMFuncOp>(nowhere, abi::programSymbol,
                                      LLVM::LLVMFunctionType::get(nothing, {}));
  SmallVector<Value> all{builder.make<LLVM::AddressOfOp>(handle)};
  llvm::append_range(all, arguments);
  auto callee = graph.table.lookup<LLVM::LLVMFuncOp>(name);
  if (!callee)
    callee = define<LLVM::LLVMFuncOp>(
        nowhere, name,
        LLVM::LLVMFunctionType::get(result ? result : nothing,
                                    llvm::to_vector(ValueRange(all).getTypes())));
  return builder.make<LLVM::CallOp>(callee, all).getResult();
}

SiteBuilder::SiteBuilder(Offloading &offloading, Site::Kind kind, Operation *construct, Value array)
    : offloading(offloading), builder(construct),
      values(array ? array : builder.allocate(builder.getI64Type())) {
  site.kind = kind;
  site.location = toSourceLocation(construct->getLoc());
  auto needs = offloading.module->getAttrOfType<omp::ClauseRequiresAttr>("omp.requires");
  site.unifiedMemory =
      needs && bitEnumContainsAny(needs.getValue(), omp::ClauseRequires::unified_shared_memory);
}

uint32_t SiteBuilder::reserve(uint32_t count) {
  return std::exchange(site.valueCount, site.valueCount + count);
}

Value SiteBuilder::addressOf(uint32_t value) {
  return value ? builder.element(builder.getI64Type(), values, static_cast<int32_t>(value))
               : values;
}

Operand SiteBuilder::add(Value value) {
  if (std::optional<int64_t> constant = constantOf(value))
    return {Operand::Constant, *constant};
  auto [entry, isNew] = added.try_emplace(value);
  if (isNew) {
    entry->second = {Operand::Value, reserve(1)};
    if (auto real = dyn_cast<FloatType>(value.getType()))
      value = builder.make<LLVM::BitcastOp>(builder.getIntegerType(real.getWidth()), value);
    if (value.getType().isInteger())
      value = builder.resize(value, builder.getI64Type());
    builder.store(value, addressOf(entry->second.number));
  }
  return entry->second;
}

Operand SiteBuilder::addCopy(Value address, uint64_t bytes) {
  auto [entry, isNew] = copied.try_emplace(address);
  if (isNew) {
    auto words = static_cast<uint32_t>(llvm::divideCeil(bytes, 8));
    entry->second = {Operand::Inline, reserve(words)};
    if (bytes % 8)
      builder.store(builder.i64(0), addressOf(site.valueCount - 1));
    builder.make<LLVM::MemcpyOp>(addressOf(entry->second.number), address,
                                 builder.i64(static_cast<int64_t>(bytes)), false);
  }
  return entry->second;
}

Value SiteBuilder::load(Operand operand) {
  return operand.kind == Operand::Constant
             ? builder.i64(operand.number)
             : builder.load(builder.getI64Type(), addressOf(operand.number));
}

uint32_t SiteBuilder::finish(std::optional<uint32_t> index) {
  if (auto slot = values.getDefiningOp<LLVM::AllocaOp>())
    slot.setElemType(LLVM::LLVMArrayType::get(builder.getI64Type(), site.valueCount));
  std::vector<Site> &sites = offloading.program.sites;
  if (!index) {
    index = sites.size();
    sites.emplace_back();
  }
  sites[*index] = std::move(site);
  return *index;
}

} // namespace ompjit::lowering
