// The compiler, as the engine sees it. No MLIR or LLVM type crosses this header, and each call has
// contexts of its own, so any number of threads may compile at once.
#pragma once

#include "abi/Image.h"
#include "abi/Program.h"
#include "lowering/support/Options.h"

#include <span>
#include <string_view>

namespace ompjit::lowering {

/// Does for one source what `lowerProgram` would do before it links, and can then leave out.
Result<Source> convertSource(const Source &source, const Options &options);

/// Links the sources, outlines their kernels and, if `withHost`, compiles the host side.
Result<Program> lowerProgram(std::span<const Source> sources, const Options &options,
                             bool withHost = true);

Result<Image> compileKernel(const Kernel &kernel, const TargetDescription &target,
                            const Variant &variant, const Options &options,
                            Stage stage = Stage::Binary);

struct KernelVariant {
  const Kernel &kernel;
  Variant variant;
};

/// Several kernels as one file for other tools to read. Only the image's bytes hold for them all.
Result<Image> compileKernels(std::span<const KernelVariant> kernels,
                             const TargetDescription &target, const Options &options, Stage stage);

/// Reads a name such as "cpu", "sim", "sm_90" or "gfx90a".
Result<TargetDescription> parseTarget(std::string_view name);

} // namespace ompjit::lowering
