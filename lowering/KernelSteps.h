// The steps that the CPU's pipeline and the GPU's have in common.
#pragma once

#include "lowering/KernelPipeline.h"

namespace ompjit::lowering::steps {

mlir::LogicalResult readModule(KernelJob &job);
void splitSums(KernelJob &job);
void findFacts(KernelJob &job);
mlir::LogicalResult lowerOps(KernelJob &job);
mlir::LogicalResult translateModule(KernelJob &job);
void confineAliases(KernelJob &job);
void contractArithmetic(KernelJob &job);
Status addEntry(KernelJob &job);
void pinMathCalls(KernelJob &job);
void chooseRegions(KernelJob &job);
void promoteAndExtend(KernelJob &job);
void simplifyModule(KernelJob &job);
void passCaptures(KernelJob &job);
void spmdiseKernel(KernelJob &job);
void mergeRegions(KernelJob &job);
Status findNeeds(KernelJob &job);
void markAliases(KernelJob &job);
Status handToTarget(KernelJob &job);

/// Whether the entry is still written for the team's leader alone.
bool hasLeader(const KernelJob &job);
/// One thread of a CPU calls its regions as plain functions.
inline bool hasTeams(const KernelJob &job) {
  return job.target.traits.gpu || job.variant.maxThreads != 1;
}
inline bool isDisjoint(const KernelJob &job) { return job.variant.disjoint; }

constexpr auto readKernel = KernelStep::onMlir<readModule>("read-kernel");
constexpr auto complexSums = KernelStep::onMlir<splitSums>("kernel-complex-sums").optional();
/// Without it, every loop runs just as it is written.
constexpr auto loopFacts = KernelStep::onMlir<findFacts>("loop-facts").optional();
constexpr auto constructs = KernelStep::onMlir<lowerOps>("constructs");
constexpr auto translate = KernelStep::toLlvm<translateModule>("translate");
/// Before anything is inlined.
constexpr auto callAliases = KernelStep::onLlvm<confineAliases>("call-aliases");
constexpr auto contract = KernelStep::onLlvm<contractArithmetic>("contract");
constexpr auto entry = KernelStep::onLlvm<addEntry>("entry");
/// After the device library, which calls math too, is linked.
constexpr auto pinMath = KernelStep::onLlvm<pinMathCalls>("pin-math");
constexpr auto forks = KernelStep::onLlvm<chooseRegions>("forks");
/// Before the first instruction combining, which would narrow the indices and forget that they
/// cannot wrap.
constexpr auto indices = KernelStep::onLlvm<promoteAndExtend>("indices").optional();
constexpr auto simplify = KernelStep::onLlvm<simplifyModule>("simplify");
constexpr auto captures = KernelStep::onLlvm<passCaptures>("captures").optional().when(hasLeader);
constexpr auto spmdise = KernelStep::onLlvm<spmdiseKernel>("spmdise").when(hasLeader);
constexpr auto merge = KernelStep::onLlvm<mergeRegions>("merge").when(hasTeams);
constexpr auto needs = KernelStep::onLlvm<findNeeds>("needs");
constexpr auto aliases = KernelStep::onLlvm<markAliases>("aliases").optional().when(isDisjoint);
constexpr auto target = KernelStep::onLlvm<handToTarget>("target");

} // namespace ompjit::lowering::steps
