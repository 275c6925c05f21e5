#include "engine/Compiler.h"

#include "engine/cache/Keys.h"
#include "engine/cache/Serial.h"
#include "engine/compiler/Entries.h"
#include "ompjit/detail/Try.h"

#include <chrono>
#include <cstdio>
#include <dlfcn.h>
#include <thread>

namespace ompjit::engine {
namespace {

Result<const CompilerEntries *> openCompiler() {
  static const auto entries = []() -> Result<const CompilerEntries *> {
    void *library = dlopen(ownLibrary(compilerLibrary).c_str(), RTLD_LAZY | RTLD_LOCAL);
    void *table = library ? dlsym(library, "ompjitCompilerEntries") : nullptr;
    if (!table)
      return makeError(ErrorKind::Environment, "cannot open the compiler: ", dlerror());
    return static_cast<const CompilerEntries *>(table);
  }();
  return entries;
}

lowering::Options makeLoweringOptions(const EngineOptions &options) {
  lowering::Options result{.optLevel = options.compile.optLevel,
                           .verify = environment("OMPJIT_VERIFY") == "1"};
  result.debugInfo = options.compile.debugInfo;
  std::string dump = environment("OMPJIT_DUMP");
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

bool isUnchanged(const Source &source) {
  if (!source.isFile)
    return true;
  Result<std::string> bytes = readFile(source.name);
  return bytes && *bytes == source.bytes;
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
    : options(options), loweringOptions(makeLoweringOptions(options)) {
  if (options.cache && environment("OMPJIT_DUMP").empty())
    cache.emplace(options.cacheDirectory);
}

template <typename T>
std::optional<T> Compiler::find(const std::optional<std::string> &key) {
  std::optional<std::string> bytes = key ? cache->find(*key) : std::nullopt;
  std::optional<T> value = bytes ? Decoder::decode<T>(*bytes) : std::nullopt;
  cacheHits += value.has_value();
  return value;
}

Result<CompiledProgram> Compiler::compileProgram(std::span<const Source> sources,
                                                 const ModuleFiles &givenModules, bool withHost) {
  if (sources.empty())
    return makeError(ErrorKind::Input, "no input was given");
  if (options.compile.optLevel < 0 || options.compile.optLevel > 3)
    return makeError(ErrorKind::Input, "the optimisation level must be from 0 to 3");
  FortranJob job = planFortran(sources, options.compile, givenModules);
  auto key = cache && withHost ? programKey(sources, job, loweringOptions) : std::nullopt;
  if (std::optional<CompiledProgram> found = find<CompiledProgram>(key))
    return std::move(*found);

  OMPJIT_ASSIGN(compiled, lower(sources, job, withHost));
  // Flang reads the files for itself, and may have seen an edit that the key has not.
  if (key && (job.units.empty() ||
              (std::ranges::all_of(sources, isUnchanged) &&
               key == programKey(sources, planFortran(sources, options.compile, givenModules),
                                 loweringOptions))))
    cache->store(*key, encodeAll(compiled));
  return std::move(compiled);
}

Result<CompiledProgram> Compiler::lower(std::span<const Source> sources, const FortranJob &job,
                                        bool withHost) {
  FortranOutput fortran;
  if (!job.units.empty()) {
    Phase phase(options, "Fortran front end");
    std::jthread meanwhile([] { (void)openCompiler(); });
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
  for (; unit < job.units.size(); ++unit)
    inputs.push_back({job.units[unit].source->name, std::move(fortran.mlir[unit])});
  Phase phase(options, "host code");
  OMPJIT_ASSIGN(entries, openCompiler());
  OMPJIT_ASSIGN(program, entries->lowerProgram(inputs, loweringOptions, withHost));
  return CompiledProgram{std::move(program), std::move(fortran.modules)};
}

Result<Image> Compiler::compileKernel(const Kernel &kernel, const TargetDescription &target,
                                      const Variant &variant) {
  std::optional<std::string> key;
  if (cache)
    key = kernelKey(kernel, target, variant, loweringOptions);
  if (std::optional<Image> found = find<Image>(key))
    return std::move(*found);

  Phase phase(options, "kernel " + kernel.name);
  OMPJIT_ASSIGN(entries, openCompiler());
  OMPJIT_ASSIGN(image, entries->compileKernel(kernel, target, variant, loweringOptions,
                                              lowering::Stage::Binary));
  ++kernelsCompiled;
  if (key)
    cache->store(*key, encodeAll(image));
  return std::move(image);
}

Result<std::string> Compiler::emit(std::span<const lowering::KernelVariant> kernels,
                                   const TargetDescription &target, lowering::Stage stage) const {
  OMPJIT_ASSIGN(entries, openCompiler());
  OMPJIT_ASSIGN(image, entries->compileKernels(kernels, target, loweringOptions, stage));
  return std::move(image.bytes);
}

Result<TargetDescription> parseTarget(std::string_view name) {
  OMPJIT_ASSIGN(entries, openCompiler());
  return entries->parseTarget(name);
}

std::optional<Image> Compiler::findKernel(const Kernel &kernel, const TargetDescription &target,
                                          const Variant &variant) {
  return cache ? find<Image>(kernelKey(kernel, target, variant, loweringOptions)) : std::nullopt;
}

} // namespace ompjit::engine
