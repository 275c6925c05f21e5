// Runs the lowering pipelines with every check on, and prints the IR after the steps asked for.
//
//   ompjit-opt FILE... --after=STEP                    a step of lowerProgram
//   ompjit-opt FILE... --target=sm_90 --after=STEP     a step of compileKernel, for each kernel
//   ompjit-opt FILE... --target=sm_90 --stage=asm      each kernel's image
//   ompjit-opt FILE... [--target=T] --steps            the steps' names and times
//
// An error goes to standard error, with status 1.

#include "lowering/Lowering.h"
#include "support/Try.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

#include <mutex>
#include <set>

using namespace ompjit;
using namespace ompjit::lowering;
namespace cl = llvm::cl;

namespace {

cl::list<std::string> files(cl::Positional, cl::OneOrMore, cl::desc("FILE..."));
cl::list<std::string> after("after", cl::CommaSeparated,
                            cl::desc("Print the IR after these steps"));
cl::opt<std::string> targetName("target", cl::desc("Compile the kernels for this, not the host"));
cl::opt<Stage>
    stage("stage", cl::desc("Stop the kernels here and print them"), cl::init(Stage::Binary),
          cl::values(clEnumValN(Stage::Mlir, "mlir", ""), clEnumValN(Stage::Llvm, "llvm", ""),
                     clEnumValN(Stage::Assembly, "asm", "")));
cl::opt<int> optLevel("O", cl::Prefix, cl::init(2), cl::desc("Optimisation level"));
cl::opt<bool> showSteps("steps", cl::desc("Print each step's name and time"));
cl::opt<bool> showSymbols("symbols", cl::desc("Print the program's exports and imports"));
cl::opt<bool> noVerify("no-verify", cl::desc("Do not check the IR after each step"));
cl::opt<bool> narrow("narrow", cl::desc("Compile the variants for 32-bit counts"));
cl::opt<bool> anyLeague("any-league", cl::desc("Compile the variants for a thread an iteration"));
cl::opt<bool> large("large", cl::desc("The same, for a long loop with room for tiles"));
cl::opt<bool> usual("usual", cl::desc("Compile the variants for unit strides"));
cl::opt<bool> disjoint("disjoint", cl::desc("Compile the variants for arrays that do not overlap"));
cl::opt<unsigned> maxThreads("max-threads", cl::desc("Compile the variants for teams this small"));

void printSymbols(const Program &program) {
  auto printTypes = [](const std::vector<ValueType> &types) {
    llvm::outs() << "(";
    llvm::interleaveComma(types, llvm::outs(), [](const ValueType &type) {
      llvm::outs() << (type.name.empty() ? "" : type.name + ": ") << type.text;
    });
    llvm::outs() << ")";
  };
  for (const Export &entry : program.exports) {
    llvm::outs() << "export " << entry.name << " as " << entry.symbol << " ";
    printTypes(entry.parameters);
    llvm::outs() << " -> ";
    printTypes(entry.results);
    llvm::outs() << "\n";
  }
  for (const Import &entry : program.imports)
    llvm::outs() << "import " << entry.symbol << " at " << entry.location.str() << "\n";
}

Status compileKernels(const Program &program, const Options &options) {
  OMPJIT_ASSIGN(target, parseTarget(targetName.getValue()));
  Variant variant{.maxThreads = maxThreads,
                  .narrow = narrow,
                  .disjoint = disjoint,
                  .anyLeague = anyLeague || large};
  if (large)
    variant.shape = {.threads = 256, .manyWaves = true, .roundLoops = ~0U, .alignedSlots = ~0UL};
  for (const Kernel &kernel : program.kernels) {
    if (usual)
      variant.slots = usualSlots(kernel);
    OMPJIT_ASSIGN(image, compileKernel(kernel, target, variant, options, stage));
    if (stage != Stage::Binary)
      llvm::outs() << image.bytes << "\n";
  }
  return {};
}

Status run() {
  std::vector<Source> sources;
  for (const std::string &file : files) {
    auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(file);
    if (!buffer)
      return makeError(ErrorKind::Input, file, ": ", buffer.getError().message());
    sources.push_back({file == "-" ? "<stdin>" : file, (*buffer)->getBuffer().str()});
  }

  std::set<std::string, std::less<>> unseen(after.begin(), after.end());
  Options options{.optLevel = optLevel, .verify = !noVerify};
  std::mutex mutex;
  options.observer = [&](std::string_view step, double seconds, const auto &print) {
    std::lock_guard lock(mutex);
    if (showSteps)
      llvm::outs() << llvm::format("%9.3f ms  ", seconds * 1e3) << step << "\n";
    if (llvm::is_contained(after, step))
      llvm::outs() << print() << "\n";
    unseen.erase(std::string(step));
  };
  OMPJIT_ASSIGN(program, lowerProgram(sources, options, /*withHost=*/targetName.empty()));
  if (showSymbols)
    printSymbols(program);
  if (!targetName.empty())
    OMPJIT_TRY(compileKernels(program, options));
  if (!unseen.empty())
    return makeError(ErrorKind::Input, "no step named '", *unseen.begin(), "' ran");
  return {};
}

} // namespace

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::ParseCommandLineOptions(argc, argv);
  Status status = run();
  llvm::outs().flush();
  if (!status)
    llvm::errs() << status.error().str() << "\n";
  return status ? 0 : 1;
}
