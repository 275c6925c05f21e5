#include "lowering/kernel/Checks.h"

#include "lowering/support/Compilation.h"
#include "lowering/targets/Math.h"
#include "support/Try.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace ompjit::lowering {
namespace {

bool computesWideFloat(const llvm::Instruction &instruction) {
  auto isWide = [](const llvm::Value *value) {
    return value->getType()->getScalarType()->isFloatingPointTy() &&
           value->getType()->getScalarSizeInBits() > 64;
  };
  return isWide(&instruction) || llvm::any_of(instruction.operand_values(), isWide);
}

} // namespace

SymbolUses::SymbolUses(mlir::ModuleOp module) {
  module.walk([&](mlir::Operation *op) {
    if (auto call = dyn_cast<mlir::LLVM::CallOp>(op); call && call.getCallee())
      firstUses.try_emplace(*call.getCallee(), toSourceLocation(op->getLoc()));
    if (auto address = dyn_cast<mlir::LLVM::AddressOfOp>(op))
      firstUses.try_emplace(address.getGlobalName(), toSourceLocation(op->getLoc()));
    auto isWide = [](mlir::Type type) { return type.isF80() || type.isF128(); };
    if (firstWideFloat.line == 0 && llvm::any_of(op->getResultTypes(), isWide))
      firstWideFloat = toSourceLocation(op->getLoc());
  });
}

Status SymbolUses::checkSelfContained(const llvm::Module &module) const {
  for (const llvm::Function &function : module)
    if (llvm::any_of(llvm::instructions(function), computesWideFloat))
      return Error{ErrorKind::Unsupported,
                   "floating point wider than 64 bits is not supported on a GPU", firstWideFloat};
  for (const llvm::GlobalObject &object : module.global_objects()) {
    const auto *function = llvm::dyn_cast<llvm::Function>(&object);
    if (!object.isDeclaration() || object.use_empty() ||
        object.getName().starts_with("__ompjit_") ||
        (function && (function->isIntrinsic() || findMathFunction(*function))))
      continue;
    return Error{ErrorKind::Unsupported,
                 concat(function ? "calling '" : "using '", object.getName().str(),
                        "' is not supported on a GPU"),
                 firstUses.lookup(object.getName()),
                 {"no input file defines it, and the device library does not have it"}};
  }
  return {};
}

} // namespace ompjit::lowering
