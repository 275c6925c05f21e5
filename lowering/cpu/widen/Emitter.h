#pragma once

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"

namespace ompjit::lowering::cpu {

/// Builds structured control flow at the end of a block that has no terminator yet. Values cross
/// its joins in stack variables, which a later pass turns into phis.
class Emitter : public llvm::IRBuilder<> {
public:
  using Code = llvm::function_ref<void()>;
  using IRBuilder::IRBuilder;

  llvm::BasicBlock *newBlock(const llvm::Twine &name = "") {
    return llvm::BasicBlock::Create(getContext(), name, GetInsertBlock()->getParent());
  }

  /// Ends this block with a jump to `block`, and goes on there.
  void enter(llvm::BasicBlock *block) {
    CreateBr(block);
    SetInsertPoint(block);
  }

  llvm::AllocaInst *variable(llvm::Type *type) {
    llvm::BasicBlock &entry = GetInsertBlock()->getParent()->getEntryBlock();
    return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  }
  llvm::Value *read(llvm::AllocaInst *variable) {
    return CreateLoad(variable->getAllocatedType(), variable);
  }

  void ifThen(llvm::Value *condition, Code then, Code otherwise = [] {}, bool likely = false) {
    llvm::BasicBlock *yes = newBlock(), *no = newBlock(), *join = newBlock();
    CreateCondBr(condition, yes, no,
                 likely ? llvm::MDBuilder(getContext()).createBranchWeights(15, 1) : nullptr);
    SetInsertPoint(yes);
    then();
    CreateBr(join);
    SetInsertPoint(no);
    otherwise();
    enter(join);
  }

  /// Runs `body` until it gives false. LLVM will neither vectorise nor unroll this loop.
  void repeat(const llvm::Twine &name, llvm::function_ref<llvm::Value *()> body);
};

} // namespace ompjit::lowering::cpu
