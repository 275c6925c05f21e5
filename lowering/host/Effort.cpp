#include "lowering/host/Effort.h"

#include "abi/HostAbi.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();
/// Optimising an instruction takes about as long as running it this often unoptimised.
constexpr double breakEvenRuns = 20000;
constexpr double fewEntries = 4;
/// In instructions. The cheapest construct takes far longer than those before it, optimised or not.
constexpr unsigned smallestDriver = 500, mostForOneConstruct = 200;

using CallCounts = DenseMap<const Function *, double>;

const Function *calleeOf(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call ? call->getCalledFunction() : nullptr;
}

/// Bounds how often each block runs, adds the function's calls to `calls`, and gives the mean
/// number of runs of its instructions.
double meanRuns(Function &function, double entries, CallCounts &calls, TargetLibraryInfo &library) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  ReversePostOrderTraversal<const Function *> order(&function);
  if (containsIrreducibleCFG<const BasicBlock *>(order, loops))
    entries = unbounded;

  DenseMap<const Loop *, double> runs{{nullptr, entries}};
  for (Loop *loop : loops.getLoopsInPreorder()) {
    double outer = runs[loop->getParentLoop()];
    unsigned trips = outer == unbounded ? 0 : evolution.getSmallConstantMaxTripCount(loop);
    runs[loop] = trips ? outer * trips : unbounded;
    if (outer <= fewEntries && loop->isInnermost() && !loop->getLoopID()) {
      addStringMetadataToLoop(loop, "llvm.loop.interleave.count", 1);
      loop->setLoopAlreadyUnrolled();
    }
  }

  double total = 0;
  for (BasicBlock &block : function) {
    double count = runs[loops.getLoopFor(&block)];
    total += count * block.size();
    for (Instruction &instruction : block)
      if (const Function *callee = calleeOf(instruction))
        calls[callee] += count;
  }
  return total / function.getInstructionCount();
}

/// Whether the function does little but start offloading constructs, itself or through callees.
/// Adds it to `offloading` if it starts any.
bool isDriver(Function &function, DenseSet<const Function *> &offloading) {
  auto offloads = [&](const Instruction &instruction) {
    return calleeOf(instruction) && offloading.contains(calleeOf(instruction));
  };
  unsigned constructs = count_if(instructions(function), offloads);
  if (constructs > 0)
    offloading.insert(&function);
  unsigned size = function.getInstructionCount();
  if (size < smallestDriver || size > constructs * mostForOneConstruct)
    return false;
  CycleInfo cycles;
  cycles.compute(function);
  DenseSet<const Cycle *> idle;
  for (BasicBlock &block : function)
    if (const Cycle *cycle = cycles.getCycle(&block); cycle && cycle->getNumChildren() == 0)
      idle.insert(cycle);
  for (BasicBlock &block : function)
    if (any_of(block, offloads))
      idle.erase(cycles.getCycle(&block));
  return idle.empty();
}

} // namespace

bool rationEffort(Module &module) {
  Function *main = module.getFunction("main");
  if (!main || main->isDeclaration())
    return true;

  CallGraph graph(module);
  std::vector<Function *> calleesFirst;
  CallCounts calls;
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
    for (CallGraphNode *node : *component)
      if (Function *function = node->getFunction(); function && !function->isDeclaration()) {
        calleesFirst.push_back(function);
        calls[function] = component.hasCycle() || function->hasAddressTaken() ? unbounded : 0;
      }

  DenseSet<const Function *> offloading{module.getFunction(abi::constructSymbol)}, drivers;
  for (Function *function : calleesFirst)
    if (isDriver(*function, offloading))
      drivers.insert(function);

  TargetLibraryInfoImpl description(module.getTargetTriple());
  TargetLibraryInfo library(description);
  bool anyHot = false;
  for (Function *function : reverse(calleesFirst)) {
    // What the program does not call itself is there for an embedder, who may call it often.
    double entries = calls[function] + (function == main);
    double runs = meanRuns(*function, entries > 0 ? entries : unbounded, calls, library);
    if ((runs > breakEvenRuns && !drivers.contains(function)) ||
        function->hasFnAttribute(Attribute::AlwaysInline) || function->hasOptSize()) {
      anyHot = true;
      continue;
    }
    function->addFnAttr(Attribute::OptimizeNone);
    function->addFnAttr(Attribute::NoInline);
  }
  return anyHot;
}

} // namespace ompjit::lowering
