// The compiler, as the engine sees it. No MLIR or LLVM type crosses this header, and each call has
// contexts of its own, so any number of threads may compile at once.
#pragma once

#include "ompjit/detail/Image.h"
#include "ompjit/detail/Program.h"

#include <functional>
#include <span>
#include <string_view>

namespace ompjit::lowering {

/// MLIR text or bytecode. The name stands in locations.
struct Source {
  std::string name;
  std::string bytes;
  /// Set by `convertSource`, after which the bytes no longer tell their types.
  std::optional<std::vector<Export>> exports;
};

struct Options {
  int optLevel = 2;
  bool debugInfo = false; ///< Give host code and CPU kernels line tables.
  bool verify = false;    ///< Check the IR and its invariants after every step.
  /// Told of each step of a pipeline once it has run, with its duration in seconds and a function
  /// that prints the IR.
  std::function<void(std::string_view step, double seconds, const std::function<std::string()> &)>
      observer;
  /// Optional. Gives the object of a piece of host code: an earlier one, or what `compile` makes.
  /// Several threads call it, and the observer, at once.
  std::function<Result<std::string>(std::string_view piece,
                                    const std::function<Result<std::string>()> &compile)>
      reuse;
};

/// How far a kernel is compiled. Before `Binary`, the image's bytes are text.
enum class Stage { Mlir, Llvm, Assembly, Binary };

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
