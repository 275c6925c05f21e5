#include "lowering/cpu/prepare/Strides.h"

#include "abi/Descriptor.h"
#include "lowering/cpu/analysis/Accesses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// From a descriptor's base address.
constexpr int64_t strideOffset =
    int64_t{abi::descriptor::wordOf(0, abi::descriptor::Stride)} * abi::descriptor::wordBytes;

using Place = std::pair<const Value *, int64_t>;

Place placeOf(const LoadInst &load) {
  int64_t offset = 0;
  const Value *base =
      GetPointerBaseWithConstantOffset(load.getPointerOperand(), offset, load.getDataLayout());
  return {base, offset};
}

} // namespace

void expectUnitStrides(Function &function) {
  DenseMap<Place, int64_t> elementSizes;
  for (Instruction &access : instructions(function))
    if (isa<LoadInst, StoreInst>(access))
      if (auto *base =
              dyn_cast<LoadInst>(getUnderlyingObject(getLoadStorePointerOperand(&access)))) {
        auto [descriptor, offset] = placeOf(*base);
        // The kernel's own slots lie behind its argument.
        if (!isa<Argument>(descriptor))
          elementSizes[{descriptor, offset + strideOffset}] = accessSize(access);
      }
  for (Instruction &instruction : instructions(function)) {
    auto *stride = dyn_cast<LoadInst>(&instruction);
    int64_t size =
        stride && stride->getType()->isIntegerTy(64) ? elementSizes.lookup(placeOf(*stride)) : 0;
    if (!size)
      continue;
    IRBuilder<> builder(stride->getNextNode());
    Value *noted = builder.CreateIntrinsic(Intrinsic::expect, stride->getType(),
                                           {stride, builder.getInt64(size)});
    stride->replaceUsesWithIf(noted, [&](Use &use) { return use.getUser() != noted; });
  }
}

std::optional<int64_t> expectedStride(const Value &stride) {
  using namespace PatternMatch;
  uint64_t size = 0;
  if (match(&stride, m_Intrinsic<Intrinsic::expect>(m_Value(), m_ConstantInt(size))))
    return size;
  return std::nullopt;
}

} // namespace ompjit::lowering::cpu
