#include "ompjit/detail/Try.h"
#include "tools/common/Text.h"
#include "tools/ompjit/Commands.h"

#include <filesystem>

namespace ompjit::tools {
namespace {

const char *extensionFor(const EmitOptions &options) {
  if (options.stage == Stage::Mlir)
    return ".mlir";
  if (options.stage == Stage::Llvm)
    return ".ll";
  if (options.target.starts_with("sm_"))
    return ".ptx";
  if (options.stage == Stage::Assembly)
    return ".s";
  return options.target.starts_with("gfx") ? ".hsaco" : ".o";
}

} // namespace

Status emitKernels(const EmitRequest &request) {
  OMPJIT_ASSIGN(sources, readSources(request.files));
  OMPJIT_ASSIGN(kernels, emit(sources, request.emit, request.compile));

  std::error_code ignored;
  if (request.output.ends_with('/'))
    std::filesystem::create_directories(request.output, ignored);
  if (std::filesystem::is_directory(request.output, ignored)) {
    for (const EmittedKernel &kernel : kernels)
      OMPJIT_TRY(writeOutput(concat(request.output, "/", kernel.name, extensionFor(request.emit)),
                             kernel.code));
    return {};
  }
  std::string code;
  for (const EmittedKernel &kernel : kernels)
    code += kernel.code;
  return writeOutput(request.output, code);
}

} // namespace ompjit::tools
