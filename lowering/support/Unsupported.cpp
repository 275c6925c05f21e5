#include "lowering/support/Unsupported.h"

using namespace mlir;

namespace ompjit::lowering {
namespace {

/// Rides in a diagnostic's metadata, which is never printed.
constexpr llvm::StringLiteral unsupportedTag = "unsupported";

} // namespace

InFlightDiagnostic emitUnsupported(Location location, const llvm::Twine &message) {
  InFlightDiagnostic diagnostic = emitError(location, message);
  diagnostic.getUnderlyingDiagnostic()->getMetadata().emplace_back(unsupportedTag);
  return diagnostic;
}

bool isUnsupported(Diagnostic &diagnostic) {
  auto isTag = [](const DiagnosticArgument &argument) {
    return argument.getKind() == DiagnosticArgument::DiagnosticArgumentKind::String &&
           argument.getAsString() == unsupportedTag;
  };
  // MLIR and Flang have no kinds of error, but both name a missing feature in these words.
  return llvm::any_of(diagnostic.getMetadata(), isTag) ||
         StringRef(diagnostic.str()).contains("not yet implemented: ");
}

} // namespace ompjit::lowering
