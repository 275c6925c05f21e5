// Translates one Fortran file to HLFIR. Module files go to the working folder, and errors to
// standard error, with status 1.

#include "lowering/fortran/Inputs.h"
#include "lowering/fortran/Lower.h"
#include "lowering/fortran/Unit.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <sys/prctl.h>

using namespace ompjit::fortran;
namespace cl = llvm::cl;

namespace {

cl::opt<std::string> input(cl::Positional, cl::Required, cl::desc("FILE"));
cl::opt<std::string> output("o", cl::init("-"), cl::desc("Where the HLFIR goes"));
cl::opt<bool> bytecode("bytecode", cl::desc("Write it as bytecode, in parts if it is large"));
cl::opt<std::string> reportPath("report", cl::desc("List the files that are sought and read here"));
cl::opt<bool> survey("survey", cl::desc("Stop once the file is parsed"));
cl::opt<std::string> shownName("name", cl::desc("What to call the file"));
cl::opt<std::string> aliasStem("alias", cl::desc("Put aliases with this stem in locations"));
cl::opt<bool> fixedForm("fixed-form", cl::desc("The source is in fixed form"));
cl::opt<int> version("openmp", cl::init(52), cl::desc("The version of OpenMP, times ten"));
cl::list<std::string> definitions("D", cl::Prefix, cl::desc("Define a macro"));
cl::list<std::string> folders("I", cl::Prefix, cl::desc("Seek includes and modules here"));
cl::opt<bool> shareTypeTables("share-type-tables",
                              cl::desc("Leave out the tables of other files' types"));
cl::opt<ParallelLoops>
    parallelLoops("parallel-loops", cl::desc("Where DO CONCURRENT runs"),
                  cl::values(clEnumValN(ParallelLoops::Host, "host", "On the threads of the host"),
                             clEnumValN(ParallelLoops::Device, "device", "On the device")));
cl::opt<int> integerKind("integer-kind", cl::init(4), cl::desc("The default kind of integers"));
cl::opt<int> realKind("real-kind", cl::init(4), cl::desc("The default kind of reals"));
cl::opt<int> doubleKind("double-kind",
                        cl::desc("The kind of DOUBLE PRECISION; by default twice that"));
cl::opt<int> columns("columns", cl::init(72), cl::desc("The length of a line in fixed form"));
cl::opt<bool> macros("macros", cl::desc("Predefine macros, whatever the extension"));
cl::opt<bool> implicitNone("implicit-none", cl::desc("Give no name an implicit type"));
cl::opt<bool> backslash("backslash", cl::desc("A backslash in a string starts an escape"));
cl::opt<BoundsChecks>
    checkBounds("check-bounds", cl::desc("Check subscripts at run time"),
                cl::values(clEnumValN(BoundsChecks::None, "none", "Check none"),
                           clEnumValN(BoundsChecks::Lenient, "lenient", "Allow old idioms"),
                           clEnumValN(BoundsChecks::Strict, "strict", "Check all")));
cl::opt<bool> fastMath("fast-math", cl::desc("Allow reassociation and approximation"));
cl::opt<bool> contract("contract", cl::init(true), cl::desc("Allow fused products and sums"));
cl::opt<std::string> byteOrder("byte-order", cl::desc("The default for FORT_CONVERT"));
cl::list<std::string> warnings("W", cl::Prefix, cl::desc("Turn a warning on, or off with no-"));
cl::opt<bool> printSource("print-source", cl::desc("Print the rewritten source, not HLFIR"));

bool translate(const Settings &settings, llvm::raw_ostream &out) {
  watchInputs(settings);
  // Freeing it would only take time.
  Unit &unit = *new Unit(settings);
  if (!unit.read())
    return false;
  if (survey)
    return true;
  if (!unit.analyse())
    return false;
  if (!printSource)
    return lowerToHlfir(unit, out);
  out << unit.text();
  return true;
}

} // namespace

int main(int argc, char **argv) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  cl::ParseCommandLineOptions(argc, argv);
  std::string self = llvm::sys::fs::getMainExecutable(argv[0], nullptr);
  Settings settings{.path = input,
                    .name = shownName.empty() ? input : shownName,
                    .aliasStem = aliasStem,
                    .reportPath = reportPath,
                    .writesBytecode = bytecode,
                    .isFixedForm = fixedForm,
                    .openmpVersion = version,
                    .definitions = {definitions.begin(), definitions.end()},
                    .includeFolders = {folders.begin(), folders.end()},
                    .intrinsicFolder = (llvm::sys::path::parent_path(self) + "/fortran").str(),
                    .sharesTypeTables = shareTypeTables,
                    .parallelLoops = parallelLoops,
                    .integerKind = integerKind,
                    .realKind = realKind,
                    .doubleKind = doubleKind != 0 ? doubleKind : 2 * realKind,
                    .fixedFormColumns = columns,
                    .hasMacros = macros,
                    .isImplicitNone = implicitNone,
                    .hasBackslashEscapes = backslash,
                    .boundsChecks = checkBounds,
                    .isFastMath = fastMath,
                    .contracts = contract,
                    .byteOrder = byteOrder,
                    .warnings = {warnings.begin(), warnings.end()}};

  std::error_code problem;
  llvm::raw_fd_ostream out(output, problem);
  bool succeeded = !problem && translate(settings, out);
  out.flush();
  if (problem || out.has_error())
    llvm::errs() << "error: cannot write '" << output
                 << "': " << (problem ? problem : out.error()).message() << "\n";
  // LLVM's static destructors would only take time.
  std::_Exit(succeeded && !out.has_error() ? 0 : 1);
}
