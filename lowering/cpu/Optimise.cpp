#include "lowering/cpu/Optimise.h"

#include "lowering/cpu/Markers.h"
#include "lowering/support/Machine.h"

namespace ompjit::lowering {

void optimiseForCpu(llvm::Module &module, llvm::TargetMachine &machine, int optLevel) {
  markers::removeAll(module);
  runPasses(module, machine, "default<O" + std::to_string(optLevel) + ">");
}

} // namespace ompjit::lowering
