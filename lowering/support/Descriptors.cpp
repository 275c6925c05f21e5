#include "lowering/support/Descriptors.h"

#include "abi/Descriptor.h"

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"

using namespace mlir;
using namespace ompjit::abi::descriptor;

namespace ompjit::lowering {

std::optional<unsigned> descriptorRank(Type type) {
  auto record = dyn_cast<LLVM::LLVMStructType>(type);
  if (!record || record.getBody().size() < headerFields)
    return std::nullopt;
  ArrayRef<Type> fields = record.getBody();
  if (!isa<LLVM::LLVMPointerType>(fields[0]))
    return std::nullopt;
  for (auto [field, bits] : llvm::zip(fields.drop_front(), integerFieldBits))
    if (!field.isInteger(bits))
      return std::nullopt;
  auto dimensions =
      fields.size() > headerFields ? dyn_cast<LLVM::LLVMArrayType>(fields[headerFields]) : nullptr;
  return dimensions ? dimensions.getNumElements() : 0;
}

std::optional<unsigned> typeTableWord(Type descriptor) {
  std::optional<unsigned> rank = descriptorRank(descriptor);
  // All dimensions are one field, which a scalar lacks.
  if (!rank ||
      cast<LLVM::LLVMStructType>(descriptor).getBody().size() <= headerFields + (*rank > 0))
    return std::nullopt;
  return wordsOfRank(*rank);
}

} // namespace ompjit::lowering
