#include "lowering/cpu/prepare/Reports.h"

#include "abi/LibraryFunctions.h"
#include "lowering/ir/Analyses.h"
#include "lowering/ir/LoopMarkers.h"
#include "lowering/ir/OwnMemory.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// Bounds the search from each branch.
constexpr size_t mostBlocks = 64;
constexpr uint64_t mostCopiedElements = 64;

bool hasEffect(const Instruction &instruction, abi::Effect effect) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && callee->isDeclaration() &&
         abi::findLibraryFunction(callee->getName()).effect == effect;
}

bool stops(const Instruction &instruction) { return hasEffect(instruction, abi::Effect::Stops); }

/// Whether a call writes to a stream or ends the program, and changes nothing else.
bool onlyReports(const Instruction &instruction) {
  return hasEffect(instruction, abi::Effect::Reports) || stops(instruction);
}

/// Code with one entry and one exit, which ends with output or a stop.
struct Report {
  bool contains(const Value *value) const {
    const auto *instruction = dyn_cast<Instruction>(value);
    return instruction && blocks.contains(instruction->getParent()) &&
           (instruction->getParent() != last->getParent() || !last->comesBefore(instruction));
  }

  SmallVector<Instruction *, 0> instructions() const {
    SmallVector<Instruction *, 0> all;
    for (BasicBlock *block : blocks)
      copy_if(make_pointer_range(*block), std::back_inserter(all),
              [&](Instruction *instruction) { return contains(instruction); });
    return all;
  }

  /// Whether nothing else uses the memory at `address`: a descriptor, or a temporary.
  bool owns(const Value *address) const {
    const Value *memory = getUnderlyingObject(address);
    return isOwnMemory(*memory) && (isa<AllocaInst>(memory) || contains(memory)) &&
           all_of(memory->users(),
                  [&](const User *user) { return contains(user) || isa<LifetimeIntrinsic>(user); });
  }

  bool changesOnlyItsOwn() const {
    return all_of(instructions(), [&](Instruction *instruction) {
      if (auto *store = dyn_cast<StoreInst>(instruction))
        return owns(store->getPointerOperand());
      if (isa<MemIntrinsic>(instruction) || calls(*instruction, "free"))
        return owns(instruction->getOperand(0));
      return !instruction->mayHaveSideEffects() || onlyReports(*instruction) ||
             isHint(*instruction) || calls(*instruction, "malloc") ||
             hasEffect(*instruction, abi::Effect::Pure);
    });
  }

  bool canBeOutlined() const {
    auto isSelfContained = [&](Instruction *instruction) {
      auto *call = dyn_cast<CallInst>(instruction);
      return !(call && call->isConvergent()) &&
             all_of(instruction->users(), [&](const User *user) { return contains(user); });
    };
    return all_of(instructions(), isSelfContained) && (stops(*last) || changesOnlyItsOwn());
  }

  SmallSetVector<BasicBlock *, 4> blocks; ///< The entry comes first.
  Instruction *last = nullptr;
};

/// The longest report that starts with `entry`, if that is one side of a branch in a marked loop.
std::optional<Report> findReport(BasicBlock &entry, const Analyses &analyses,
                                 const PostDominatorTree &followers) {
  BasicBlock *source = entry.getSinglePredecessor();
  auto *branch = source ? dyn_cast<BranchInst>(source->getTerminator()) : nullptr;
  const Loop *loop = analyses.loops.getLoopFor(source);
  if (!branch || !branch->isConditional() || isa<PHINode>(entry.front()) ||
      !markers::outermostForLanes(loop))
    return std::nullopt;

  std::optional<Report> longest;
  Report report;
  size_t followed = 0;
  for (BasicBlock *block = &entry;
       block && analyses.dominators.dominates(&entry, block) && followed < mostBlocks;
       block = followers[block]->getIDom()->getBlock()) {
    // Takes in all that lies before this block, which always follows the entry.
    for (; followed < report.blocks.size(); ++followed)
      report.blocks.insert_range(make_filter_range(
          successors(report.blocks[followed]), [&](BasicBlock *next) { return next != block; }));
    report.blocks.insert(block);
    auto last = find_if(reverse(*block), onlyReports);
    if (last == block->rend() ||
        (!isa<UnreachableInst>(last->getNextNode()) && analyses.loops.getLoopFor(block) != loop))
      continue;
    report.last = &*last;
    if (report.canBeOutlined())
      longest = report;
  }
  return longest;
}

/// Lets a report read a copy of a small array, made just before it. The lanes' own arrays can then
/// still be interleaved, or live in registers.
void readCopy(AllocaInst &array, const Report &report, BasicBlock &before) {
  Type *element = array.getAllocatedType();
  uint64_t count = 1;
  for (; element->isArrayTy(); element = element->getArrayElementType())
    count *= element->getArrayNumElements();
  if (array.isArrayAllocation() || element->isStructTy() || count > mostCopiedElements)
    return;
  IRBuilder<> outside(before.getTerminator()), inside(&report.blocks.front()->front());
  Value *copy = inside.Insert(array.clone());
  array.replaceUsesWithIf(copy, [&](Use &use) {
    return report.contains(use.getUser()) && !isa<LifetimeIntrinsic>(use.getUser());
  });
  for (uint64_t position : seq(count))
    inside.CreateStore(
        outside.CreateLoad(element, outside.CreateConstGEP1_64(element, &array, position)),
        inside.CreateConstGEP1_64(element, copy, position));
}

/// Keeps a report from being given the address of a stack variable, where it can.
void separateVariables(const Report &report, BasicBlock &before) {
  SmallSetVector<AllocaInst *, 4> variables;
  for (Instruction *instruction : report.instructions())
    for (Value *operand : instruction->operand_values())
      if (auto *variable = dyn_cast<AllocaInst>(operand); variable && !report.contains(variable))
        variables.insert(variable);
  bool onlyReads = report.changesOnlyItsOwn();
  for (AllocaInst *variable : variables)
    if (report.owns(variable)) {
      for (User *user : make_early_inc_range(variable->users()))
        if (auto *hint = dyn_cast<LifetimeIntrinsic>(user))
          hint->eraseFromParent();
      variable->moveBefore(report.blocks.front()->begin());
    } else if (onlyReads) {
      readCopy(*variable, report, before);
    }
}

/// Leaves the scalars of the first statement to be loaded outside, where the loop's analyses see
/// them.
void loadScalarsBefore(const Report &report, BasicBlock &before) {
  for (Instruction &instruction : make_early_inc_range(*report.blocks.front())) {
    if (&instruction == report.last || calls(instruction, "_FortranAioEndIoStatement") ||
        (instruction.mayHaveSideEffects() && !onlyReports(instruction) &&
         !isa<StoreInst>(instruction)) ||
        (isa<StoreInst>(instruction) && !report.owns(instruction.getOperand(1))))
      return;
    if (isa<LoadInst, GetElementPtrInst, CastInst, BinaryOperator>(instruction) &&
        none_of(instruction.operand_values(),
                [&](Value *operand) { return report.contains(operand); }))
      instruction.moveBefore(before.getTerminator()->getIterator());
  }
}

void outline(const Report &report) {
  BasicBlock &entry = *report.blocks.front(), *source = entry.getSinglePredecessor();
  auto *branch = cast<BranchInst>(source->getTerminator());
  bool isSecond = branch->getSuccessor(1) == &entry;
  MDBuilder weights(entry.getContext());
  branch->setMetadata(LLVMContext::MD_prof, isSecond ? weights.createLikelyBranchWeights()
                                                     : weights.createUnlikelyBranchWeights());
  BasicBlock *before = BasicBlock::Create(entry.getContext(), "", entry.getParent(), &entry);
  BranchInst::Create(&entry, before);
  branch->setSuccessor(isSecond, before);
  separateVariables(report, *before);
  loadScalarsBefore(report, *before);

  BasicBlock *rest = SplitBlock(report.last->getParent(), report.last->getNextNode());
  if (isa<UnreachableInst>(rest->getTerminator())) {
    // The other side's edge may be the one that closes a loop, and must stay the only one.
    BasicBlock *other = SplitEdge(source, branch->getSuccessor(!isSecond));
    other->getTerminator()->copyMetadata(*branch, LLVMContext::MD_loop);
    ReplaceInstWithInst(rest->getTerminator(), BranchInst::Create(other));
  }
  Function *outlined =
      CodeExtractor(report.blocks.getArrayRef(), /*DT=*/nullptr, /*AggregateArgs=*/false,
                    /*BFI=*/nullptr, /*BPI=*/nullptr, /*AC=*/nullptr, /*AllowVarArgs=*/false,
                    /*AllowAlloca=*/true)
          .extractCodeRegion(CodeExtractorAnalysisCache(*entry.getParent()));
  if (!outlined)
    return;
  outlined->addFnAttr(markers::report);
  outlined->addFnAttr(Attribute::NoInline);
  outlined->setMemoryEffects(MemoryEffects::readOnly() | MemoryEffects::inaccessibleMemOnly());
}

} // namespace

void outlineReports(Function &function) {
  if (none_of(instructions(function), onlyReports))
    return;
  Analyses analyses(function);
  PostDominatorTree followers(function);
  SmallVector<Report, 0> reports;
  SmallPtrSet<BasicBlock *, 8> taken;
  for (DomTreeNode *node : depth_first(analyses.dominators.getRootNode()))
    if (!taken.contains(node->getBlock()))
      if (std::optional<Report> report = findReport(*node->getBlock(), analyses, followers)) {
        taken.insert_range(report->blocks);
        reports.push_back(std::move(*report));
      }
  for_each(reports, outline);
}

bool readsUnchangedMemory(const CallInst &report, const Loop &loop, Analyses &analyses) {
  SmallVector<Instruction *, 0> accesses = accessesOf(loop);
  auto arrayOf = [](Instruction *access) {
    return getUnderlyingObject(getLoadStorePointerOperand(access), 0);
  };
  // What keeps two arrays apart is known only from their accesses.
  auto isNeverStored = [&](Instruction *sample) {
    return all_of(make_filter_range(accesses, IsaPred<StoreInst>), [&](Instruction *store) {
      return arrayOf(store) != arrayOf(sample) && !analyses.mayOverlap(*store, *sample, loop);
    });
  };
  // Numbers are printed by value or through a descriptor, so what the runtime gets as it is, is
  // text.
  bool storesOnlyReals =
      all_of(make_filter_range(accesses, IsaPred<StoreInst>),
             [](Instruction *store) { return getLoadStoreType(store)->isFloatingPointTy(); });
  auto isText = [&](const Use &argument) {
    return all_of(report.getCalledFunction()->getArg(argument.getOperandNo())->users(),
                  [](User *user) {
                    return onlyReports(*cast<Instruction>(user)) &&
                           !calls(*cast<Instruction>(user), "_FortranAioOutputDescriptor");
                  });
  };
  return all_of(report.args(), [&](const Use &argument) {
    return !argument->getType()->isPointerTy() || (storesOnlyReals && isText(argument)) ||
           any_of(accesses, [&](Instruction *sample) {
             return arrayOf(sample) == getUnderlyingObject(argument, 0) && isNeverStored(sample);
           });
  });
}

bool isReport(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->hasFnAttr(markers::report);
}

} // namespace ompjit::lowering::cpu
