#include "Runner.h"

#include "lowering/cpu/Optimise.h"
#include "lowering/ir/Machine.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/DynamicLibrary.h"

using namespace llvm;

namespace ompjit::test {

struct Runner::Loaded {
  std::unique_ptr<orc::LLJIT> jit;
};

std::vector<std::string> runnableCpus() {
  std::vector<std::string> cpus{"x86-64"};
  if (__builtin_cpu_supports("avx2"))
    cpus.emplace_back("x86-64-v3");
  if (__builtin_cpu_supports("avx512vl"))
    cpus.emplace_back("x86-64-v4");
  return cpus;
}

Runner::Runner(Module &module, const std::string &cpu, int optLevel)
    : loaded(std::make_shared<Loaded>()) {
  std::unique_ptr<TargetMachine> machine =
      std::move(*lowering::createMachine("x86_64-unknown-linux-gnu", cpu, "", optLevel));
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  // What a kernel goes through before it reaches the lane passes.
  if (optLevel > 0) {
    lowering::prepareForCpu(module, *machine);
    lowering::runPasses(
        module, *machine,
        "function(early-cse,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg)");
  }
  lowering::optimiseForCpu(module, *machine, optLevel);
  if (verifyModule(module, &errs()))
    reportFatalInternalError("the optimised module is invalid");

  sys::DynamicLibrary::LoadLibraryPermanently("libmvec.so.1");
  loaded->jit = cantFail(orc::LLJITBuilder().create());
  cantFail(loaded->jit->addObjectFile(MemoryBuffer::getMemBufferCopy(
      lowering::emitCode(module, *machine, CodeGenFileType::ObjectFile))));
}

void *Runner::address(StringRef name) const {
  return cantFail(loaded->jit->lookup(name)).toPtr<void *>();
}

} // namespace ompjit::test
