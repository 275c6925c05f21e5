// Runs `optimiseForCpu` on LLVM IR with markers, for a named CPU, and prints the result.

#include "lowering/cpu/Optimise.h"
#include "lowering/ir/Machine.h"

#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace ompjit::lowering;
namespace cl = llvm::cl;

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::opt<std::string> file(cl::Positional, cl::init("-"), cl::desc("FILE"));
  cl::opt<std::string> cpu("cpu", cl::init("x86-64-v4"), cl::desc("The CPU to optimise for"));
  cl::ParseCommandLineOptions(argc, argv);

  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> module = llvm::parseIRFile(file, problem, context);
  if (!module) {
    problem.print(argv[0], llvm::errs());
    return 1;
  }
  std::unique_ptr<llvm::TargetMachine> machine =
      std::move(*createMachine("x86_64-unknown-linux-gnu", cpu, "", 2));
  module->setTargetTriple(machine->getTargetTriple());
  module->setDataLayout(machine->createDataLayout());
  optimiseForCpu(*module, *machine, 2);
  llvm::outs() << *module;
  return llvm::verifyModule(*module, &llvm::errs());
}
