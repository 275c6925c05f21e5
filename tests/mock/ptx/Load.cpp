#include "tests/mock/ptx/Load.h"

#include "tests/mock/core/Settings.h"
#include "tests/mock/ptx/Parser.h"

#include <cstdio>
#include <sstream>
#include <sys/mman.h>
#include <unistd.h>

namespace ompjit::mock::ptx {
namespace {

/// What `ptxas -v` says of the module. Throws if it refuses it.
std::string runPtxas(const std::string &text, int capability) {
  int file = memfd_create("module", 0);
  bool written = write(file, text.data(), text.size()) == ssize_t(text.size());
  std::string command =
      concat("ptxas -arch=sm_", capability, " -v -o /dev/null /dev/fd/", file, " 2>&1");
  std::string output;
  FILE *pipe =
      written ? popen(command.c_str(), "r") : nullptr; // NOLINT(bugprone-command-processor)
  for (int next = 0; pipe && (next = std::fgetc(pipe)) != EOF;)
    output += char(next);
  bool passed = pipe && pclose(pipe) == 0;
  close(file);
  if (!passed)
    fail(invalidPtx, output);
  return output;
}

/// Gives each kernel the registers and the stack that ptxas found.
void applyPtxas(const std::string &output, Module &module) {
  std::istringstream lines(output);
  Kernel *kernel = nullptr;
  for (std::string line; std::getline(lines, line);) {
    auto numberBefore = [&](size_t at) {
      return uint32_t(std::stoul(line.substr(line.rfind(' ', at - 1))));
    };
    if (line.find("Compiling entry function '") != std::string::npos) {
      size_t start = line.find('\'') + 1;
      kernel = module.findKernel(line.substr(start, line.find('\'', start) - start));
    }
    if (size_t at = line.find(" registers"); kernel && at != std::string::npos)
      kernel->setRegisters(numberBefore(at));
    if (size_t at = line.find(" bytes cumulative stack"); kernel && at != std::string::npos)
      kernel->stackBytes = std::max(kernel->stackBytes, numberBefore(at));
  }
}

} // namespace

std::unique_ptr<mock::Module> load(std::string text, Versions newest) {
  keepImage(text, ".ptx");
  auto module = std::make_unique<Module>(std::move(text));
  Parser(*module, newest).parseModule();
  for (auto &[name, function] : module->functions)
    if (function->isKernel)
      module->kernels.try_emplace(name, *function);
  if (settings.ptxas)
    applyPtxas(runPtxas(module->text, newest.capability), *module);
  return module;
}

} // namespace ompjit::mock::ptx
