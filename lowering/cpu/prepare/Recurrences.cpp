#include "lowering/cpu/prepare/Recurrences.h"

#include "lowering/ir/Markers.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ompjit::lowering::cpu {
namespace {

/// The instructions on the cycles through some phis of a loop's header.
struct Recurrence {
  struct Variable {
    PHINode *old;
    Instruction *updated = nullptr;
  };
  SmallVector<Variable, 2> variables;
  SmallVector<Instruction *> steps; ///< In their order, all in one block.
  SmallVector<PHINode *> merges;    ///< These choose the old value where that block did not run.
  SetVector<Instruction *> all;
  Instruction *place = nullptr; ///< Before which all the steps can be done at once.
};

SetVector<Instruction *> cycleThrough(PHINode &phi, const Loop &loop) {
  auto reach = [&](auto neighboursOf) {
    SetVector<Instruction *> found;
    found.insert(&phi);
    for (size_t next = 0; next < found.size(); ++next)
      for (Value *neighbour : neighboursOf(found[next]))
        if (!loop.isLoopInvariant(neighbour))
          found.insert(cast<Instruction>(neighbour));
    return found;
  };
  auto cycle = reach([](Instruction *instruction) { return instruction->users(); });
  auto sources = reach([](Instruction *instruction) { return instruction->operand_values(); });
  cycle.remove_if([&](Instruction *instruction) { return !sources.contains(instruction); });
  return cycle;
}

/// Finds the step whose value `variable` has next time if `home` runs. False unless there is one,
/// and the variable keeps its value otherwise.
bool findUpdate(Recurrence::Variable &variable, const Recurrence &recurrence, const Loop &loop) {
  BasicBlock *home = recurrence.steps.front()->getParent();
  SetVector<BasicBlock *> later;
  later.insert(home);
  for (size_t next = 0; next < later.size(); ++next)
    if (later[next] != loop.getLoopLatch())
      later.insert_range(successors(later[next]));

  SetVector<std::pair<Value *, BasicBlock *>> edges;
  edges.insert({variable.old->getIncomingValueForBlock(loop.getLoopLatch()), loop.getLoopLatch()});
  for (size_t next = 0; next < edges.size(); ++next) {
    auto [value, from] = edges[next];
    if (value == variable.old && !later.contains(from))
      continue;
    if (is_contained(recurrence.steps, value) && (!variable.updated || variable.updated == value)) {
      variable.updated = cast<Instruction>(value);
      continue;
    }
    auto *merge = dyn_cast<PHINode>(value);
    if (!is_contained(recurrence.merges, merge) || merge->getParent() == home ||
        !later.contains(merge->getParent()))
      return false;
    for (unsigned edge : seq(merge->getNumIncomingValues()))
      edges.insert({merge->getIncomingValue(edge), merge->getIncomingBlock(edge)});
  }
  return variable.updated;
}

std::optional<Recurrence> findRecurrence(PHINode &phi, const Loop &loop, Analyses &analyses) {
  Recurrence recurrence{.all = cycleThrough(phi, loop)};
  for (Instruction *member : recurrence.all) {
    if (auto *merge = dyn_cast<PHINode>(member); merge && merge->getParent() == loop.getHeader())
      recurrence.variables.push_back({merge});
    else if (merge)
      recurrence.merges.push_back(merge);
    else if (member->mayReadOrWriteMemory() || member->getType()->isStructTy())
      return std::nullopt;
    else
      recurrence.steps.push_back(member);
  }
  if (recurrence.steps.empty() ||
      !all_equal(map_range(recurrence.steps, [](Instruction *step) { return step->getParent(); })))
    return std::nullopt;
  sort(recurrence.steps,
       [](Instruction *one, Instruction *other) { return one->comesBefore(other); });
  for (Recurrence::Variable &variable : recurrence.variables)
    if (!findUpdate(variable, recurrence, loop))
      return std::nullopt;

  // The steps must come after all that they need, and before all that needs them.
  Instruction *&place = recurrence.place = recurrence.steps.back();
  for (Instruction *member : recurrence.all)
    for (User *user : member->users())
      if (auto *early = cast<Instruction>(user);
          !recurrence.all.contains(early) && !isa<PHINode>(early) &&
          early->getParent() == place->getParent() && early->comesBefore(place))
        place = early;
  for (Instruction *step : recurrence.steps)
    for (Value *input : step->operand_values())
      if (!is_contained(recurrence.all, input) && !analyses.dominators.dominates(input, place))
        return std::nullopt;
  auto isFinal = [&](Value *value) {
    return any_of(recurrence.variables, [&](const Recurrence::Variable &variable) {
      return variable.old->getIncomingValueForBlock(loop.getLoopLatch()) == value;
    });
  };
  for (Instruction *member : recurrence.all)
    for (Use &use : member->uses()) {
      auto *user = cast<Instruction>(use.getUser());
      bool isMerge = is_contained(recurrence.merges, member);
      bool isFollowing = user == place || analyses.dominators.dominates(place, use);
      if (!loop.contains(user)            ? !isFinal(member)
          : recurrence.all.contains(user) ? isMerge && !isa<PHINode>(user)
                                          : isMerge || !isFollowing)
        return std::nullopt;
    }
  return recurrence;
}

/// The phis of the header that do not merely count.
SmallVector<PHINode *> carriedBy(Loop &loop, ScalarEvolution &evolution) {
  return filter_to_vector(make_pointer_range(loop.getHeader()->phis()), [&](PHINode *phi) {
    const auto *series = evolution.isSCEVable(phi->getType())
                             ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(phi))
                             : nullptr;
    return !series || !series->isAffine();
  });
}

/// Takes the address of each variable and then `inputs`, and gives `outputs` in a structure.
Function *makeFunction(const Recurrence &recurrence, ArrayRef<Value *> inputs,
                       ArrayRef<Instruction *> outputs) {
  Function &caller = *recurrence.steps.front()->getFunction();
  IRBuilder<> builder(caller.getContext());
  SmallVector<Type *> parameters(recurrence.variables.size(), builder.getPtrTy());
  append_range(parameters, map_range(inputs, [](Value *input) { return input->getType(); }));
  Type *result = builder.getVoidTy();
  if (!outputs.empty())
    result =
        StructType::get(caller.getContext(),
                        map_to_vector(outputs, [](Value *output) { return output->getType(); }));
  Function *function =
      Function::Create(FunctionType::get(result, parameters, false), GlobalValue::InternalLinkage,
                       "advance", caller.getParent());
  function->addFnAttr(markers::recurrence);
  function->setOnlyAccessesArgMemory();
  function->setDoesNotThrow();
  function->setWillReturn();

  builder.SetInsertPoint(BasicBlock::Create(caller.getContext(), "", function));
  DenseMap<Value *, Value *> inside;
  for (auto [variable, address] : zip_first(recurrence.variables, function->args())) {
    address.addAttr(Attribute::getWithCaptureInfo(caller.getContext(), CaptureInfo::none()));
    inside[variable.old] = builder.CreateLoad(variable.old->getType(), &address);
  }
  for (auto [input, argument] : zip(inputs, drop_begin(function->args(), inside.size())))
    inside[input] = &argument;
  for (Instruction *step : recurrence.steps) {
    Instruction *copy = builder.Insert(step->clone());
    copy->setDebugLoc({});
    for (Use &operand : copy->operands())
      operand = inside.lookup_or(operand, operand.get());
    inside[step] = copy;
  }
  for (auto [variable, address] : zip_first(recurrence.variables, function->args()))
    builder.CreateStore(inside.at(variable.updated), &address);
  Value *results = outputs.empty() ? nullptr : PoisonValue::get(result);
  for (auto [field, output] : enumerate(outputs))
    results = builder.CreateInsertValue(results, inside.at(output), field);
  builder.Insert(ReturnInst::Create(caller.getContext(), results));
  return function;
}

void outline(const Recurrence &recurrence, const Loop &loop) {
  BasicBlock *preheader = loop.getLoopPreheader(), *exit = loop.getExitBlock();
  IRBuilder<> entry(&exit->getParent()->getEntryBlock().front());
  SmallVector<Value *> arguments;
  for (const Recurrence::Variable &variable : recurrence.variables) {
    Type *type = variable.old->getType();
    Value *state = arguments.emplace_back(entry.CreateAlloca(type));
    IRBuilder<>(preheader->getTerminator())
        .CreateStore(variable.old->getIncomingValueForBlock(preheader), state);
    for (PHINode &last : make_early_inc_range(exit->phis()))
      if (last.getIncomingValue(0) == variable.old->getIncomingValueForBlock(loop.getLoopLatch())) {
        last.replaceAllUsesWith(
            IRBuilder<>(exit, exit->getFirstInsertionPt()).CreateLoad(type, state));
        last.eraseFromParent();
      }
  }

  SetVector<Value *> inputs;
  for (Instruction *step : recurrence.steps)
    for (Value *operand : step->operand_values())
      if (!isa<Constant>(operand) && !is_contained(recurrence.all, operand))
        inputs.insert(operand);
  auto isOutside = [&](User *user) { return !recurrence.all.contains(cast<Instruction>(user)); };
  auto outputs = filter_to_vector(
      recurrence.all, [&](Instruction *member) { return any_of(member->users(), isOutside); });
  append_range(arguments, inputs);
  IRBuilder<> builder(recurrence.place);
  Value *results =
      builder.CreateCall(makeFunction(recurrence, inputs.getArrayRef(), outputs), arguments);
  for (auto [field, output] : enumerate(outputs))
    output->replaceAllUsesWith(builder.CreateExtractValue(results, field));
  for (Instruction *member : recurrence.all)
    member->dropAllReferences();
  for (Instruction *member : recurrence.all)
    member->eraseFromParent();
}

} // namespace

bool hasOnlyPlainRecurrences(Loop &loop, Analyses &analyses) {
  if (!loop.isInnermost() || !loop.isLoopSimplifyForm() ||
      loop.getExitingBlock() != loop.getLoopLatch() || !loop.isLCSSAForm(analyses.dominators))
    return false;
  SmallVector<PHINode *> carried = carriedBy(loop, analyses.evolution);
  return !carried.empty() && all_of(carried, [&](PHINode *phi) {
    return findRecurrence(*phi, loop, analyses).has_value();
  });
}

bool outlineRecurrences(Loop &loop, Analyses &analyses) {
  // Each is looked at afresh, as one may use the results of another.
  for (SmallVector<PHINode *> carried; !(carried = carriedBy(loop, analyses.evolution)).empty();) {
    std::optional<Recurrence> recurrence = findRecurrence(*carried.front(), loop, analyses);
    if (!recurrence)
      return false;
    analyses.evolution.forgetTopmostLoop(&loop);
    outline(*recurrence, loop);
  }
  return true;
}

bool isRecurrence(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  return call && call->hasFnAttr(markers::recurrence);
}

void inlineRecurrences(Module &module) {
  for (Function &function : make_early_inc_range(module)) {
    if (!function.hasFnAttribute(markers::recurrence))
      continue;
    for (User *call : make_early_inc_range(function.users())) {
      InlineFunctionInfo information;
      InlineFunction(*cast<CallInst>(call), information);
    }
    function.eraseFromParent();
  }
}

} // namespace ompjit::lowering::cpu
