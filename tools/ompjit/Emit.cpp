#include "support/Try.h"
#include "tools/common/Text.h"
#include "tools/ompjit/Commands.h"

#include <filesystem>
#include <iostream>

namespace ompjit::tools {

Status emitKernels(const EmitRequest &request) {
  std::error_code ignored;
  for (const std::string &file : request.files)
    if (std::filesystem::is_regular_file(file, ignored) &&
        std::filesystem::equivalent(file, request.output, ignored))
      return makeError(ErrorKind::Input, "'", file, "' is an input, so it cannot be the output");
  OMPJIT_ASSIGN(sources, readSources(request.files));
  OMPJIT_ASSIGN(code, emit(sources, request.emit, request.compile));
  return writeOutput(request.output, code);
}

Status explainLoops(const EmitRequest &request) {
  OMPJIT_ASSIGN(sources, readSources(request.files));
  OMPJIT_ASSIGN(remarks, explain(sources, request.emit.target, request.compile));
  if (remarks.empty())
    std::cerr << "There is no parallel loop to explain.\n";
  std::string text;
  for (const Remark &remark : remarks)
    text += remark.str() + '\n';
  return writeOutput("-", text);
}

} // namespace ompjit::tools
