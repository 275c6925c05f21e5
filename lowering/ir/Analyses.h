#pragma once

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace ompjit::lowering {

/// LLVM's view of one function. It holds until the control flow changes.
struct Analyses {
  explicit Analyses(llvm::Function &function)
      : libraryTable(function.getParent()->getTargetTriple()), library(libraryTable),
        assumptions(function), dominators(function), loops(dominators),
        evolution(function, library, assumptions, dominators, loops),
        basic(function.getDataLayout(), function, library, assumptions, &dominators),
        typeBased(/*UsingTypeSanitizer=*/false), aliases(library) {
    aliases.addAAResult(basic);
    aliases.addAAResult(typeBased);
    aliases.addAAResult(scoped);
  }

  /// Whether two accesses can meet, in the same iteration of `loop` or in different ones. A scope
  /// that is declared inside the loop separates the accesses of one iteration only.
  bool mayOverlap(const llvm::Instruction &one, const llvm::Instruction &other,
                  const llvm::Loop &loop);

  /// Whether `block` lies behind a branch that is marked as unlikely.
  bool isRare(const llvm::BasicBlock *block) const;

  llvm::TargetLibraryInfoImpl libraryTable;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::ScalarEvolution evolution;
  llvm::BasicAAResult basic;
  llvm::TypeBasedAAResult typeBased;
  llvm::ScopedNoAliasAAResult scoped;
  llvm::AAResults aliases;

private:
  llvm::DenseMap<const llvm::Loop *, llvm::SmallPtrSet<llvm::Metadata *, 4>> scopesInside;
};

bool hasLoop(const llvm::Function &function);

/// The instructions of a loop and of those inside it, as a list that outlasts changes to them.
inline llvm::SmallVector<llvm::Instruction *, 0> instructionsOf(const llvm::Loop &loop) {
  llvm::SmallVector<llvm::Instruction *, 0> all;
  for (llvm::BasicBlock *block : loop.blocks())
    llvm::append_range(all, llvm::make_pointer_range(*block));
  return all;
}

/// The loads and stores among them.
inline llvm::SmallVector<llvm::Instruction *, 0> accessesOf(const llvm::Loop &loop) {
  llvm::SmallVector<llvm::Instruction *, 0> accesses = instructionsOf(loop);
  llvm::erase_if(accesses, std::not_fn(llvm::IsaPred<llvm::LoadInst, llvm::StoreInst>));
  return accesses;
}

/// At any depth, outer ones first.
inline llvm::SmallVector<llvm::Loop *, 4> loopsInside(llvm::Loop &loop) {
  llvm::SmallVector<llvm::Loop *, 4> inside = loop.getLoopsInPreorder();
  inside.erase(inside.begin());
  return inside;
}

} // namespace ompjit::lowering
