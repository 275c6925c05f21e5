#include "ompjit/detail/Try.h"
#include "tools/common/Text.h"
#include "tools/ompjit/Commands.h"

namespace ompjit::tools {

Status emitKernels(const EmitRequest &request) {
  OMPJIT_ASSIGN(sources, readSources(request.files));
  OMPJIT_ASSIGN(code, emit(sources, request.emit, request.compile));
  return writeOutput(request.output, code);
}

} // namespace ompjit::tools
