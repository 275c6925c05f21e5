#include "Runner.h"

#include "lowering/KernelPipeline.h"
#include "lowering/ir/Machine.h"

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Transforms/Utils/Cloning.h"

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
  using namespace lowering;
  std::unique_ptr<lowering::Target> target =
      std::move(*lowering::Target::create({.arch = cpu}, optLevel));
  TargetMachine &machine = *target->machine;
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  std::string object;
  Status status = Compilation::run({.verify = true}, [&](Compilation &compilation) -> Status {
    Kernel kernel;
    Variant variant;
    Image image;
    KernelJob job(compilation, kernel, variant, *target, machine, image);
    job.module = CloneModule(module);
    // What a kernel goes through before it reaches the lane passes.
    if (optLevel > 0)
      OMPJIT_TRY(runSteps(stepsBetween(cpuSteps(), "inline", "simplify"), job));
    OMPJIT_TRY(runSteps(stepsBetween(cpuSteps(), "reports", "vectorise"), job));
    lanes = image.lanes;
    OMPJIT_TRY(runSteps(stepsBetween(cpuSteps(), "atomics", cpuSteps().back().name), job));
    object = emitCode(*job.module, machine, CodeGenFileType::ObjectFile);
    return {};
  });
  if (!status)
    reportFatalInternalError(status.error().str().c_str());

  sys::DynamicLibrary::LoadLibraryPermanently("libsleef.so.3");
  loaded->jit = cantFail(orc::LLJITBuilder().create());
  cantFail(loaded->jit->addObjectFile(MemoryBuffer::getMemBufferCopy(object)));
}

void *Runner::address(StringRef name) const {
  return cantFail(loaded->jit->lookup(name)).toPtr<void *>();
}

} // namespace ompjit::test
