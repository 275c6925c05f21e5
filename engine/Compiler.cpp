#include "engine/Compiler.h"

#include "engine/Sources.h"
#include "engine/cache/Serial.h"
#include "engine/compiler/Entries.h"
#include "engine/flang/FrontEnd.h"
#include "engine/support/FloatingPoint.h"
#include "support/Try.h"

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
  result.debugInfo = true; // A crash names its line.
  std::string skipped = environment("OMPJIT_SKIP");
  for (llvm::StringRef step : llvm::split(skipped, ','))
    result.skippedSteps.push_back(step.str());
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

/// The options for a program that this thread loads.
lowering::Options forThisThread(lowering::Options options) {
  options.haltsOnExceptions = haltsOnExceptions();
  return options;
}

bool isBlank(const Source &source) { return withoutByteOrderMark(source.bytes).trim().empty(); }

CompiledProgram afterWarnings(CompiledProgram compiled, const CompileOptions &options) {
  for (const Message &warning : compiled.warnings)
    if (options.onWarning)
      options.onWarning(warning.location, warning.text);
    else
      std::fputs(concat(warning.location.str(), ": warning: ", warning.text, "\n").c_str(), stderr);
  return compiled;
}

} // namespace

struct Compiler::ConvertedUnit {
  lowering::Source source;
  ModuleFiles modules;
  std::vector<Message> warnings;
};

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
  if (options.cache && environment("OMPJIT_DUMP").empty() && environment("OMPJIT_SKIP").empty())
    cache.emplace(options.cacheDirectory);
  if (cache)
    loweringOptions.reuse = [this](std::string_view piece, const auto &compile) {
      std::string key = pieceKey(piece, loweringOptions);
      if (std::optional<std::string> found = find<std::string>(key))
        return Result<std::string>(std::move(*found));
      Result<std::string> object = compile();
      if (object)
        cache->store(key, encodeAll(*object));
      return object;
    };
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
  if (std::ranges::all_of(sources, isBlank))
    return Error{ErrorKind::Input, "the input is empty", {sources.front().name}};
  OMPJIT_ASSIGN(flags, parseFortranFlags(options.compile.fortranFlags, loweringOptions.checksHost));
  Job job = planJob(sources, options.compile, flags, givenModules);
  const lowering::Options programOptions = forThisThread(loweringOptions);
  JobKeys keys(job, programOptions);
  auto key = cache && withHost ? keys.program() : std::nullopt;
  if (std::optional<CompiledProgram> found = find<CompiledProgram>(key))
    return afterWarnings(std::move(*found), options.compile);

  OMPJIT_ASSIGN(compiled, lower(job, keys, withHost));
  // Flang reads the files for itself, and may have seen an edit that the key has not.
  if (key && std::ranges::all_of(job.units, std::bind_front(&Job::isCurrent, &job)))
    cache->store(*key, encodeAll(compiled));
  return afterWarnings(std::move(compiled), options.compile);
}

Result<Compiler::ConvertedUnit> Compiler::prepare(const Job &job, const JobKeys &keys, size_t index,
                                                  const View &view, const Publish &publish) {
  const Job::Unit &unit = job.units[index];
  // The only unit gains nothing from a thread or a cache entry of its own.
  bool isAlone = job.units.size() == 1;
  auto key = cache && !isAlone ? keys.unit(unit, view) : std::nullopt;
  if (std::optional<ConvertedUnit> found = find<ConvertedUnit>(key)) {
    publish(std::move(found->modules));
    return std::move(*found);
  }

  OMPJIT_ASSIGN(text, unit.isFortran() ? translateFortran(job, unit, view)
                                       : Translation{unit.source->bytes});
  publish(text.modules);
  ConvertedUnit result{
      {unit.source->name, std::move(text.mlir)}, std::move(text.modules), std::move(text.warnings)};
  if (isAlone)
    return result;
  OMPJIT_ASSIGN(entries, openCompiler());
  OMPJIT_ASSIGN(converted, entries->convertSource(result.source, loweringOptions));
  result.source = std::move(converted);
  if (key && job.isCurrent(unit))
    cache->store(*key, encodeAll(result));
  return result;
}

Result<CompiledProgram> Compiler::lower(const Job &job, const JobKeys &keys, bool withHost) {
  std::vector<lowering::Source> inputs(job.units.size());
  std::vector<std::vector<Message>> warnings(job.units.size());
  std::optional<Phase> phase(std::in_place, options,
                             job.hasFortran() ? "Fortran front end" : "host code");
  std::jthread meanwhile;
  if (job.hasFortran())
    meanwhile = std::jthread([] { (void)openCompiler(); });
  auto work = [&](size_t index, const View &view, const Publish &publish) -> Status {
    OMPJIT_ASSIGN(input, prepare(job, keys, index, view, publish));
    inputs[index] = std::move(input.source);
    warnings[index] = std::move(input.warnings);
    return {};
  };
  OMPJIT_ASSIGN(modules, runInModuleOrder(job, work));
  if (job.hasFortran())
    phase.emplace(options, "host code");
  OMPJIT_ASSIGN(entries, openCompiler());
  OMPJIT_ASSIGN(program, entries->lowerProgram(inputs, forThisThread(loweringOptions), withHost));
  CompiledProgram compiled{std::move(program), std::move(modules)};
  for (const std::vector<Message> &ofUnit : warnings)
    llvm::append_range(compiled.warnings, ofUnit);
  return compiled;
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
  lowering::Options forReaders = loweringOptions;
  forReaders.debugInfo = options.compile.debugInfo;
  OMPJIT_ASSIGN(image, entries->compileKernels(kernels, target, forReaders, stage));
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
