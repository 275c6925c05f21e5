#include "ompjit/Emit.h"

#include "engine/ModuleState.h"
#include "engine/Sources.h"
#include "support/Try.h"

namespace ompjit {
namespace {

Variant typicalVariant(const Kernel &kernel) {
  Variant variant{.slots = usualSlots(kernel), .narrow = true, .disjoint = true, .anyLeague = true};
  if (kernel.mode == KernelMode::Serial || kernel.mode == KernelMode::Teams)
    variant.maxThreads = 1;
  return variant;
}

Result<std::string> emitKernels(engine::Compiler &compiler, const Program &program,
                                const EmitOptions &options) {
  constexpr lowering::Stage stages[] = {lowering::Stage::Mlir, lowering::Stage::Llvm,
                                        lowering::Stage::Assembly, lowering::Stage::Binary};
  OMPJIT_ASSIGN(target, engine::parseTarget(options.target));
  std::vector<lowering::KernelVariant> kernels;
  for (const Kernel &kernel : program.kernels)
    if (kernel.name.find(options.kernel) != std::string::npos)
      kernels.push_back({kernel, options.general ? Variant() : typicalVariant(kernel)});
  if (kernels.empty() && !options.kernel.empty())
    return makeError(ErrorKind::Symbol, "no kernel has '", options.kernel, "' in its name");
  return compiler.emit(kernels, target, stages[static_cast<size_t>(options.stage)]);
}

} // namespace

Result<std::vector<Source>> readSources(std::span<const std::string> paths) {
  std::vector<Source> sources;
  for (const std::string &path : paths) {
    OMPJIT_ASSIGN(source, engine::readSource(path));
    sources.push_back(std::move(source));
  }
  return sources;
}

Language languageOf(const Source &source) { return engine::detectLanguage(source); }

Result<std::string> emit(std::span<const Source> sources, const EmitOptions &options,
                         const CompileOptions &compileOptions) {
  EngineOptions engineOptions{.compile = compileOptions, .cache = false};
  engine::Compiler compiler(engineOptions);
  OMPJIT_ASSIGN(compiled, compiler.compileProgram(sources, {}, /*withHost=*/false));
  return emitKernels(compiler, compiled.program, options);
}

Result<std::string> Module::emit(const EmitOptions &options) const {
  return emitKernels(state->engine->compiler, state->program(), options);
}

} // namespace ompjit
