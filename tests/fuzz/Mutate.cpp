// Sends mutants of valid modules through the compiler, which must compile or refuse each.
//
//   ompjit-mutate FILE... [--seed N] [--count N] [--seconds N] [--keep FOLDER]
//
// A mutant depends only on the files and its number. Each one that fails is kept, with the command
// that shows it, and makes the status 1.

#include "tests/fuzz/Mutations.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <chrono>
#include <filesystem>
#include <fstream>
#include <map>

using namespace ompjit::fuzz;
using llvm::StringRef;
namespace cl = llvm::cl;
namespace fs = std::filesystem;

namespace {

cl::list<std::string> files(cl::Positional, cl::OneOrMore, cl::desc("FILE..."));
cl::opt<unsigned> seed("seed", cl::init(1), cl::desc("The number of the first mutant"));
cl::opt<unsigned> count("count", cl::init(-1U), cl::desc("Stop after this many"));
cl::opt<unsigned> seconds("seconds", cl::init(600), cl::desc("Stop after this long"));
cl::opt<unsigned> patience("patience", cl::init(60), cl::desc("The seconds that make a hang"));
cl::opt<std::string> keep("keep", cl::init("mutants"), cl::desc("The folder for those that fail"));

/// `emit` leaves the host code out. Asking for a function that is not there compiles only that.
const std::vector<StringRef> routes[] = {{"emit", "--target", "cpu"},
                                         {"emit", "--target", "sim"},
                                         {"emit", "--target", "sm_90"},
                                         {"emit", "--target", "gfx90a"},
                                         {"run", "--no-cache", "--device", "cpu", "-e", "absent"}};

std::string readFile(const std::string &path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    llvm::reportFatalUsageError(StringRef(path + ": " + buffer.getError().message()));
  return (*buffer)->getBuffer().str();
}

StringRef judge(llvm::ArrayRef<StringRef> command, const std::string &log) {
  std::string problem;
  fs::remove(log);
  int status = llvm::sys::ExecuteAndWait(command[0], command, std::nullopt,
                                         {"", "", StringRef(log)}, patience, 0, &problem);
  if (status != 0 && status != 125)
    return StringRef(problem).contains("timed out") ? "hung" : "crashed";
  std::string messages = readFile(log);
  if (StringRef(messages).contains("it crashed"))
    return "caught";
  return status == 0 || StringRef(messages).contains("'absent'") ? "compiled" : "refused";
}

} // namespace

int main(int argc, char **argv) {
  cl::ParseCommandLineOptions(argc, argv);
  llvm::CrashRecoveryContext::Enable();
  const std::string ompjit = fs::canonical("/proc/self/exe").replace_filename("ompjit");
  std::vector<std::string> originals;
  for (const std::string &file : files)
    originals.push_back(readFile(file));
  fs::create_directories(keep.getValue());

  std::map<StringRef, unsigned> outcomes;
  auto end = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
  for (unsigned done = 0; done < count && std::chrono::steady_clock::now() < end; ++done) {
    unsigned number = seed + done;
    Random random(number);
    std::string original = random.pick(originals);
    std::string mutant = random.below(4) ? mutateOps(original, random) : "";
    std::string path = keep + "/" + std::to_string(number) + ".mlir", log = path + ".log";
    std::ofstream(path) << (mutant.empty() ? mutateText(original, random) : mutant);

    std::vector<StringRef> command = random.pick(routes);
    command.insert(command.begin(), ompjit);
    command.emplace_back(path);
    StringRef outcome = judge(command, log);
    ++outcomes[outcome];
    fs::remove(log);
    if (outcome == "compiled" || outcome == "refused")
      fs::remove(path);
    else
      llvm::errs() << outcome << ": " << llvm::join(command, " ") << "\n";
  }
  for (auto [outcome, number] : outcomes)
    llvm::outs() << number << " " << outcome << "\n";
  // If most are refused, the mutants do not reach the compiler.
  return outcomes["compiled"] < outcomes["refused"] / 4 || outcomes.contains("caught") ||
         outcomes.contains("crashed") || outcomes.contains("hung");
}
