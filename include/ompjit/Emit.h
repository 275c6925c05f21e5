// Looking at the code of kernels, with no device.
#pragma once

#include "ompjit/Remark.h"
#include "ompjit/Source.h"

namespace ompjit {

enum class Stage { Mlir, Llvm, Assembly, Binary };

/// Reads "mlir", "llvm", "asm" or "binary".
inline std::optional<Stage> parseStage(std::string_view name) {
  constexpr std::string_view names[] = {"mlir", "llvm", "asm", "binary"};
  for (size_t i = 0; i < std::size(names); ++i)
    if (name == names[i])
      return static_cast<Stage>(i);
  return std::nullopt;
}

struct EmitOptions {
  std::string target = "cpu"; ///< "cpu", "sim", or a GPU such as "sm_90" or "gfx90a".
  Stage stage = Stage::Assembly;
  /// Give the variant that is right for any arguments and grid. The default is the one that most
  /// launches get: unit strides and steps, 32-bit ranges, no overlap, a GPU thread an iteration.
  bool general = false;
  std::string kernel; ///< Only the kernels whose names contain this.
};

/// Compiles every kernel of `sources` as far as `options.stage`, into one file.
OMPJIT_API Result<std::string> emit(std::span<const Source> sources, const EmitOptions &options,
                                    const CompileOptions & = {});

/// Says what is done with each loop of `sources` on a target, and what keeps more from being done.
/// It speaks of a long launch of the usual variant. The remarks are in the order of the source.
OMPJIT_API Result<std::vector<Remark>> explain(std::span<const Source> sources,
                                               std::string_view target = "cpu",
                                               const CompileOptions & = {});

} // namespace ompjit
