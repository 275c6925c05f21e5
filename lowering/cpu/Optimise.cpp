#include "lowering/cpu/Optimise.h"

#include "lowering/cpu/Vectorise.h"
#include "lowering/cpu/analysis/CopyIndex.h"
#include "lowering/cpu/math/Math.h"
#include "lowering/cpu/prepare/Atomics.h"
#include "lowering/cpu/prepare/Calls.h"
#include "lowering/cpu/prepare/Copies.h"
#include "lowering/cpu/prepare/Elements.h"
#include "lowering/cpu/prepare/Heap.h"
#include "lowering/cpu/prepare/Leftovers.h"
#include "lowering/cpu/prepare/Reductions.h"
#include "lowering/cpu/prepare/Reports.h"
#include "lowering/cpu/prepare/Strides.h"
#include "lowering/cpu/prepare/Updates.h"
#include "lowering/cpu/widen/Arithmetic.h"
#include "lowering/ir/Indices.h"
#include "lowering/ir/LoopMarkers.h"
#include "lowering/ir/Machine.h"

using namespace llvm;

namespace ompjit::lowering {
namespace {

/// Leaves what the vectoriser expects, with short inner loops unrolled and invariants hoisted. It
/// has no partial redundancy elimination, which would carry loads from one iteration to the next.
constexpr StringLiteral beforeLanes =
    "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,adce,simplifycfg,"
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm),"
    "simplifycfg,instcombine<no-verify-fixpoint>,loop(indvars,loop-deletion,loop-unroll-full),"
    "sroa,early-cse<memssa>,dse,instcombine<no-verify-fixpoint>,simplifycfg,lower-switch,"
    "loop-mssa(licm),adce,loop-simplify,lcssa)";

/// Tidies the vector loops, and gives LLVM's own vectorisers and unroller the loops that are left.
constexpr StringLiteral afterLanes =
    "function(lower-expect,sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,sroa,jump-"
    "threading,"
    "gvn,instcombine<no-verify-fixpoint>,loop-mssa(licm),loop(indvars,loop-deletion),loop-"
    "vectorize,"
    "instcombine<no-verify-fixpoint>,simplifycfg,slp-vectorizer,loop-unroll<O2>,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm),adce,simplifycfg),globaldce";

/// Keeps LLVM from unrolling a marked loop that has enough iterations for lanes.
void protectMarkedLoops(Function &function) {
  constexpr unsigned fewestForLanes = 6;
  Analyses analyses(function);
  for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
    // The header runs once more than the body.
    unsigned tests = analyses.evolution.getSmallConstantTripCount(loop);
    if (markers::isIndependent(*loop) && loop->getLoopLatch() && (!tests || tests > fewestForLanes))
      markers::setProperty(*loop->getLoopLatch()->getTerminator(), "llvm.loop.unroll.disable");
  }
}

} // namespace

void prepareForCpu(Module &module, TargetMachine &machine) {
  runPasses(module, machine, "globaldce,function(sroa)");
  for (Function &function : module)
    if (!function.isDeclaration())
      cpu::inlineIntoMarkedLoops(function);
  runPasses(module, machine, "globaldce,function(sroa)");
  for (Function &function : module)
    extendIndices(function);
}

void optimiseForCpu(Module &module, TargetMachine &machine, int optLevel) {
  if (optLevel < 2) {
    markers::removeAll(module);
    runPasses(module, machine, "default<O" + std::to_string(optLevel) + ">");
    return;
  }
  cpu::Processor processor(machine);
  auto forEachFunction = [&](function_ref<void(Function &)> pass) {
    for (Function &function : module)
      if (!function.isDeclaration())
        pass(function);
  };

  forEachFunction(cpu::outlineReports);
  runPasses(module, machine, "inferattrs,function(loop-simplify)");
  // These come first, as they fix the arithmetic for every variant of the kernel.
  forEachFunction([&](Function &function) {
    cpu::claimMathCalls(function, processor);
    cpu::expandCopies(function);
    cpu::spreadReductions(function, processor);
    extendIndices(function);
    protectMarkedLoops(function);
  });
  markers::removeReductions(module);
  runPasses(module, machine, "function(adce)");
  forEachFunction(cpu::moveBlocksToStack);
  forEachFunction(cpu::dropLeftovers);

  runPasses(module, machine, beforeLanes);
  bool changed = false;
  forEachFunction([&](Function &function) {
    changed |= cpu::keepElementsInRegisters(function);
    changed |= cpu::sinkUpdatingLoops(function);
  });
  if (changed)
    runPasses(module, machine, "function(mem2reg,loop-mssa(licm),loop-simplify,lcssa)");
  forEachFunction([&](Function &function) {
    extendIndices(function);
    cpu::expectUnitStrides(function);
    cpu::combineAtomics(function, [&] { cpu::vectorise(function, processor); });
  });

  forEachFunction(cpu::speedUpConversions);
  cpu::lowerCopyIndices(module);
  cpu::lowerMathCalls(module, processor);
  markers::removeAll(module);
  runPasses(module, machine, afterLanes);
}

} // namespace ompjit::lowering
