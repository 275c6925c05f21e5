#include "engine/flang/Messages.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace ompjit::engine {
namespace {

constexpr size_t maxNotes = 8;

/// Reads `file:line:col`, whose file may be in quotes.
std::optional<SourceLocation> parseLocation(StringRef text) {
  SourceLocation location;
  auto [front, column] = text.rsplit(':');
  auto [file, line] = front.rsplit(':');
  if (line.getAsInteger(10, location.line) || column.getAsInteger(10, location.column))
    return std::nullopt;
  location.file = file.trim('"').str();
  return location;
}

/// The front end prints `file:1:2: error: cause`, and lowering `error: loc("file":1:2): cause`.
std::optional<Error> parseLine(StringRef line) {
  Error error{ErrorKind::Input};
  StringRef place, cause;
  if (line.consume_front("error: loc("))
    std::tie(place, cause) = line.split("): ");
  else if (line.consume_front("error: ") || line.consume_front("LLVM ERROR: "))
    cause = line;
  else if (!line.starts_with(" "))
    std::tie(place, cause) = line.split(": error: ");
  if (cause.empty())
    return std::nullopt;
  error.location = parseLocation(place).value_or(SourceLocation());
  error.cause = cause.str();
  if (StringRef missing = cause.split("not yet implemented: ").second; !missing.empty()) {
    error.kind = ErrorKind::Unsupported;
    error.cause = "not supported by Flang 22: " + missing.str();
  }
  return error;
}

} // namespace

std::optional<Error> findFlangError(std::string_view messages) {
  std::optional<Error> first;
  for (StringRef line : llvm::split(messages, '\n')) {
    std::optional<Error> error = parseLine(line);
    if (!error || error->cause == "included here")
      continue;
    bool located = error->location.line != 0;
    // A summary such as "Semantic errors in a.f90" comes before the errors themselves.
    if (!first || (located && first->location.line == 0))
      first = std::move(error);
    else if (located && first->notes.size() < maxNotes)
      first->notes.push_back("also at " + error->location.str() + ": " + error->cause);
  }
  return first;
}

bool lacksModule(const Error &error) { return StringRef(error.cause).contains("module file"); }

std::optional<int> versionAskedFor(const Error &error) {
  StringRef cause = error.cause;
  int version = 0;
  if (cause.split("try -fopenmp-version=").second.consumeInteger(10, version))
    return std::nullopt;
  return version;
}

} // namespace ompjit::engine
