#include "tools/bench/Routes.h"

#include "ompjit/detail/Try.h"
#include "tools/common/Text.h"

#include <fstream>
#include <sys/wait.h>

namespace fs = std::filesystem;

namespace ompjit::tools::bench {
namespace {

/// One word for the shell, whatever it holds.
std::string quote(std::string_view word) {
  std::string quoted = "'";
  for (char letter : word)
    quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string readFile(const fs::path &path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

bool isNvidia(const DeviceDescription &device) { return device.target.starts_with("sm_"); }

Route cudaPeer(const DeviceDescription &device) {
  return {
      .name = "cuda", .compiler = {"nvcc", "-O3", "-arch=" + device.target}, .extension = ".cu"};
}

} // namespace

Result<std::string> capture(const Command &command, const fs::path &scratch) {
  fs::path output = scratch / "output", errors = scratch / "errors";
  std::string line;
  for (const std::string &word : command)
    line += quote(word) + " ";
  line += "</dev/null >" + quote(output.string()) + " 2>" + quote(errors.string());
  int status =
      std::system(line.c_str()); // NOLINT(bugprone-command-processor): every word is quoted
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)
    return Error{ErrorKind::Stopped, "interrupted"};
  if (status != 0) {
    constexpr size_t longestQuote = 2000;
    return Error{ErrorKind::Input,
                 "'" + command.front() + "' failed",
                 {},
                 {std::string(trim(readFile(errors).substr(0, longestQuote)))}};
  }
  return readFile(output);
}

Result<Command> Route::prepare(const std::vector<std::string> &sources,
                               const fs::path &scratch) const {
  Command command = compiler.empty() ? launcher : compiler;
  for (const std::string &source : sources) {
    // A machine without flang gets the suite with each Fortran file's MLIR beside it.
    std::error_code ignored;
    bool isTranslated = compiler.empty() && source.starts_with(suiteDirectory().string()) &&
                        fs::exists(source + ".mlir", ignored);
    command.push_back(isTranslated ? source + ".mlir" : source);
  }
  if (compiler.empty()) {
    command.emplace_back("--");
    return command;
  }
  std::string program = scratch / name;
  command.insert(command.end(), {"-o", program});
  // Each compiler has its own format for Fortran modules.
  if (!moduleFlag.empty()) {
    std::error_code ignored;
    fs::create_directory(program + ".modules", ignored);
    command.insert(command.end(), {moduleFlag, program + ".modules"});
  }
  OMPJIT_TRY(capture(command, scratch));
  command = launcher;
  command.push_back(program);
  return command;
}

fs::path binaryDirectory() {
  std::error_code ignored;
  return fs::read_symlink("/proc/self/exe", ignored).parent_path();
}

fs::path suiteDirectory() { return binaryDirectory().parent_path() / "share/ompjit/bench"; }

Route throughOmpjit(std::string name, const std::string &device, const Command &flags) {
  Route route{.name = std::move(name),
              .launcher = {binaryDirectory() / "ompjit", "run", "--device", device}};
  route.launcher.insert(route.launcher.end(), flags.begin(), flags.end());
  return route;
}

std::vector<Route> peersFor(const DeviceDescription &device) {
  if (isNvidia(device))
    return {cudaPeer(device),
            {.name = "gcc-offload",
             .compiler = {"gfortran", "-O3", "-fopenmp", "-foffload=nvptx-none",
                          "-foffload-options=nvptx-none=-misa=sm_80 -lm -lgfortran -latomic"},
             .launcher = {"env", "OMP_TARGET_OFFLOAD=mandatory"},
             .moduleFlag = "-J"},
            throughOmpjit("omptarget", "omptarget")};
  if (device.target.starts_with("gfx"))
    return {throughOmpjit("omptarget", "omptarget")};
  return {{.name = "flang",
           .compiler = {"flang-22", "-O3", "-march=native", "-fopenmp", "-frtlib-add-rpath"},
           .moduleFlag = "-module-dir"},
          {.name = "gfortran",
           .compiler = {"gfortran", "-O3", "-march=native", "-fopenmp", "-foffload=disable"},
           .moduleFlag = "-J"}};
}

Result<Command> prepareCeilings(const DeviceDescription &device, const fs::path &suite,
                                const fs::path &scratch) {
  if (isNvidia(device))
    return cudaPeer(device).prepare({suite / "peers/ceilings.cu"}, scratch);
  if (device.ownsMemory)
    return Error{ErrorKind::Unsupported, "there is no way to measure those of " + device.name};
  Route route{.name = "ceilings",
              .compiler = {"g++", "-O2", "-march=native", "-fopenmp", "-foffload=disable"}};
  return route.prepare({suite / "peers/ceilings.cpp"}, scratch);
}

} // namespace ompjit::tools::bench
