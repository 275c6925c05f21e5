#include "engine/Compiler.h"

#include "ompjit/detail/Try.h"

#include <chrono>
#include <cstdio>

namespace ompjit::engine {
namespace {

std::string_view environment(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

lowering::Options makeLoweringOptions(const EngineOptions &options) {
  lowering::Options result{.optLevel = options.compile.optLevel,
                           .verify = environment("OMPJIT_VERIFY") == "1"};
  std::string dump(environment("OMPJIT_DUMP"));
  if (dump.empty() && !options.observer)
    return result;
  result.observer = [&options, dump](std::string_view step, double seconds, const auto &print) {
    if (options.observer)
      options.observer({"step", step, {}, seconds});
    if (dump == "times")
      std::fprintf(stderr, "%9.3f ms  %s\n", seconds * 1e3, std::string(step).c_str());
    else if (dump == "all" || dump == step)
      std::fputs(concat("// ----- after ", step, "\n", print(), "\n").c_str(), stderr);
  };
  return result;
}

} // namespace

/// Tells the embedder of one piece of work, at its start and its end.
class Compiler::Phase {
public:
  Phase(const EngineOptions &options, std::string name) : options(options), name(std::move(name)) {
    if (options.progress)
      options.progress(this->name);
  }
  ~Phase() {
    if (options.observer)
      options.observer(
          {"compile", name, {}, std::chrono::duration<double>(Clock::now() - start).count()});
    if (options.progress)
      options.progress({});
  }

private:
  using Clock = std::chrono::steady_clock;
  const EngineOptions &options;
  std::string name;
  Clock::time_point start = Clock::now();
};

Compiler::Compiler(const EngineOptions &options)
    : options(options), loweringOptions(makeLoweringOptions(options)) {}

Result<CompiledProgram> Compiler::compileProgram(std::span<const Source> sources,
                                                 ModuleFiles givenModules, bool withHost) {
  if (sources.empty())
    return makeError(ErrorKind::Input, "no input was given");
  if (options.compile.optLevel < 0 || options.compile.optLevel > 3)
    return makeError(ErrorKind::Input, "the optimisation level must be from 0 to 3");
  FortranJob job = planFortran(sources, options.compile, std::move(givenModules));
  return lower(sources, job, withHost);
}

Result<CompiledProgram> Compiler::lower(std::span<const Source> sources, const FortranJob &job,
                                        bool withHost) {
  FortranOutput fortran;
  if (!job.units.empty()) {
    Phase phase(options, "Fortran front end");
    OMPJIT_ASSIGN(output, translateFortran(job));
    fortran = std::move(output);
  }

  std::vector<lowering::Source> inputs;
  size_t unit = 0;
  for (const Source &source : sources) {
    if (unit < job.units.size() && job.units[unit].source == &source)
      inputs.push_back({source.name, std::move(fortran.mlir[unit++])});
    else
      inputs.push_back({source.name, source.bytes});
  }
  Phase phase(options, "host code");
  OMPJIT_ASSIGN(program, lowering::lowerProgram(inputs, loweringOptions, withHost));
  return CompiledProgram{std::move(program), std::move(fortran.modules)};
}

Result<Image> Compiler::compileKernel(const Kernel &kernel, const TargetDescription &target,
                                      const Variant &variant, lowering::Stage stage) {
  Phase phase(options, "kernel " + kernel.name);
  OMPJIT_ASSIGN(image, lowering::compileKernel(kernel, target, variant, loweringOptions, stage));
  ++kernelsCompiled;
  return std::move(image);
}

} // namespace ompjit::engine
