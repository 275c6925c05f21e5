#include "tools/bench/Routes.h"

#include "support/Try.h"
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

std::string ordinalOf(const DeviceDescription &device) {
  return device.name.substr(device.name.find(':') + 1);
}

/// A kernel that hangs must not end the whole run.
Command gpuLauncher(const DeviceDescription &device) {
  return {"timeout", "120", "env", "OMP_DEFAULT_DEVICE=" + ordinalOf(device)};
}

Route cudaPeer(const DeviceDescription &device) {
  return {.name = "cuda",
          .compiler = {"nvcc", "-O3", "-std=c++17", "-arch=" + device.target},
          .launcher = gpuLauncher(device),
          .extension = ".cu"};
}

Route gccPeer(const DeviceDescription &device) {
  fs::path peers = suiteDirectory() / "peers";
  return {.name = "gcc-offload",
          .compiler = {"gfortran", "@" + (peers / "gcc-offload.flags").string()},
          .launcher = gpuLauncher(device),
          .moduleFlag = "-J",
          .checkDevice = [=](const Route &route, const fs::path &scratch) -> Status {
            OMPJIT_ASSIGN(probe, route.prepare({peers / "on_device.f90"}, scratch));
            OMPJIT_TRY(capture(probe, scratch));
            return {};
          }};
}

Route omptargetPeer(const DeviceDescription &device) {
  std::string name = "omptarget:" + ordinalOf(device);
  Route route = throughOmpjit("omptarget", name);
  route.checkDevice = [=](const Route &, const fs::path &) -> Status {
    for (const PluginDescription &plugin : listDevices())
      for (const DeviceDescription &offered : plugin.devices)
        if (offered.name == name && offered.target == device.target)
          return {};
    return Error{ErrorKind::Environment, "libomptarget does not offer this GPU"};
  };
  return route;
}

/// The archive for a machine without Fortran compilers has their output beside the suite's sources.
std::optional<std::string> findPacked(const std::string &source, const std::string &suffix) {
  std::error_code ignored;
  std::string packed = source + "." + suffix;
  bool exists = source.starts_with(suiteDirectory().string()) && fs::exists(packed, ignored);
  return exists ? std::optional(packed) : std::nullopt;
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
  Command command = launcher;
  if (compiler.empty()) {
    for (const std::string &source : sources)
      command.push_back(findPacked(source, "mlir").value_or(source));
    command.emplace_back("--");
    return command;
  }
  if (std::optional<std::string> built = findPacked(sources.back(), name)) {
    command.push_back(*built);
    return command;
  }
  Command compile = compiler;
  compile.insert(compile.end(), sources.begin(), sources.end());
  std::string program = scratch / name;
  compile.insert(compile.end(), {"-o", program});
  // Each compiler has its own format for Fortran modules.
  if (!moduleFlag.empty()) {
    std::error_code ignored;
    fs::create_directory(program + ".modules", ignored);
    compile.insert(compile.end(), {moduleFlag, program + ".modules"});
  }
  OMPJIT_TRY(capture(compile, scratch));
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
    return {cudaPeer(device), gccPeer(device), omptargetPeer(device)};
  if (device.target.starts_with("gfx"))
    return {omptargetPeer(device)};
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
