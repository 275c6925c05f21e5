#include "lowering/input/Read.h"

#include "lowering/input/Dialects.h"
#include "ompjit/detail/Try.h"

#include "mlir/Parser/Parser.h"

using namespace mlir;

namespace ompjit::lowering {

Result<std::vector<SourcePart>> splitSource(const Source &source) {
  return std::vector<SourcePart>{{source.name, source.bytes}};
}

OwningOpRef<ModuleOp> readModule(const SourcePart &part, MLIRContext &context) {
  registerInputDialects(context);
  return parseSourceString<ModuleOp>(part.bytes, ParserConfig(&context), part.name);
}

} // namespace ompjit::lowering
