#include "lowering/gpu/Batches.h"

#include "lowering/gpu/LeadingLoads.h"
#include "lowering/ir/Machine.h"
#include "lowering/ir/Markers.h"

using namespace llvm;

namespace ompjit::lowering {

void gatherLoads(Function &entry, TargetMachine &host) {
  Module &module = *entry.getParent();
  if (!module.getFunction(markers::batchStart))
    return;
  runPasses(module, host, straightening);
  Analyses analyses(entry);
  for (User *batch : module.getFunction(markers::batchStart)->users()) {
    auto &start = *cast<Instruction>(batch);
    if (start.getFunction() != &entry)
      continue;
    auto iterations =
        map_to_vector(start.users(), [](User *user) { return cast<Instruction>(user); });
    // Each dominates the next, unless a pass has copied some.
    auto follows = [&](Instruction *marker) {
      return count_if(iterations, [&](Instruction *other) {
        return analyses.dominators.dominates(other, marker);
      });
    };
    sort(iterations,
         [&](Instruction *left, Instruction *right) { return follows(left) < follows(right); });
    gpu::Hoister hoister(start, analyses.dominators);
    for (Instruction *marker : iterations)
      for (LoadInst *load : gpu::findLeadingLoads(*cast<CallInst>(marker), analyses))
        if (hoister.makeAvailable(load->getPointerOperand()))
          load->moveBefore(start.getIterator());
  }
  gpu::eraseMarker(module, markers::batchIteration);
  gpu::eraseMarker(module, markers::batchStart);
}

} // namespace ompjit::lowering
