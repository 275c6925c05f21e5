#include "engine/flang/Messages.h"

#include "support/Try.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using llvm::StringRef;

namespace ompjit::engine {
namespace {

constexpr size_t maxErrors = 20;
/// Past this many, a list of what the parser expected says nothing.
constexpr size_t maxExpected = 3;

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

struct Line {
  enum Kind { Error, Warning, Other } kind = Other;
  SourceLocation location;
  StringRef text;
};

/// The front end prints `file:1:2: error: cause`, and lowering `error: loc("file":1:2): cause`.
Line parseLine(StringRef text) {
  constexpr std::pair<StringRef, Line::Kind> labels[] = {{"error: ", Line::Error},
                                                         {"LLVM ERROR: ", Line::Error},
                                                         {"warning: ", Line::Warning},
                                                         {"portability: ", Line::Warning}};
  Line line;
  if (text.starts_with(" ")) // The source, echoed.
    return line;
  auto isLabelled = [&] {
    for (auto [label, kind] : labels)
      if (text.consume_front(label)) {
        line.kind = kind;
        return true;
      }
    return false;
  };
  if (!isLabelled()) {
    // The name of a file may hold a colon and a blank too.
    size_t end = text.find(": ");
    while (end != StringRef::npos && !parseLocation(text.take_front(end)))
      end = text.find(": ", end + 1);
    if (end == StringRef::npos)
      end = text.find(": error: "); // It may name a file but no line.
    if (end == StringRef::npos)
      return line;
    line.location = parseLocation(text.take_front(end)).value_or(SourceLocation());
    text = text.drop_front(end + 2);
    isLabelled();
  } else if (text.consume_front("loc(")) {
    auto [place, cause] = text.split("): ");
    line.location = parseLocation(place).value_or(SourceLocation());
    text = cause;
  }
  line.text = text;
  return line;
}

void attach(Message &message, const Line &line) {
  if (StringRef context = line.text; !context.consume_front("in the context: "))
    message.notes.push_back(concat("see ", line.location.str(), ": ", line.text.str()));
  else if (message.statement.empty() && context.ends_with(" statement"))
    message.statement = context;
}

void dropRepeats(std::vector<Message> &messages) {
  std::set<std::string> seen;
  std::erase_if(messages, [&](const Message &message) {
    return !seen.insert(message.location.str() + message.text).second;
  });
}

/// Flang has an error for each thing that could have stood at a place.
void mergeSyntaxErrors(std::vector<Message> &errors) {
  constexpr StringRef prefix = "expected ";
  auto isExpectation = [&](const Message &error) { return error.text.starts_with(prefix); };
  std::vector<Message> merged;
  for (auto first = errors.begin(), end = first; first != errors.end(); first = end) {
    end = std::find_if(first, errors.end(), [&](const Message &error) {
      return error.location.str() != first->location.str();
    });
    std::vector<StringRef> expected;
    bool isExplained = false;
    for (const Message &error : std::span(first, end)) {
      if (isExpectation(error)) {
        expected.push_back(StringRef(error.text).drop_front(prefix.size()));
      } else if (error.text != "end of file" || end - first == 1) {
        merged.push_back(error);
        isExplained = true;
      }
    }
    if (isExplained)
      continue;
    Message &error = merged.emplace_back(*first);
    if (expected.size() <= maxExpected)
      error.text = prefix.str() + llvm::join(expected, " or ");
    else
      error.text =
          error.statement.empty() ? "syntax error" : "syntax error in this " + error.statement;
  }
  errors = std::move(merged);
}

} // namespace

Messages readMessages(std::string_view output, const std::string &name) {
  Messages messages;
  Message *latest = nullptr;
  for (StringRef text : llvm::split(output, '\n')) {
    Line line = parseLine(text);
    if (line.text.empty())
      continue;
    if (line.location.file.empty())
      line.location.file = name;
    if (line.kind != Line::Other && line.text != "included here")
      latest = &(line.kind == Line::Error ? messages.errors : messages.warnings)
                    .emplace_back(line.location, line.text.str());
    else if (latest && line.location.line != 0)
      attach(*latest, line);
  }
  // One with no place is a summary, such as "Semantic errors in a.f90", if others have one.
  auto isLocated = [](const Message &error) { return error.location.line != 0; };
  if (llvm::any_of(messages.errors, isLocated))
    std::erase_if(messages.errors, std::not_fn(isLocated));
  // Flang says this of every `loop` that binds to a thread, which is no mistake.
  std::erase_if(messages.warnings, [](const Message &warning) {
    return warning.text.starts_with("Detected standalone OpenMP `loop`");
  });
  dropRepeats(messages.errors);
  dropRepeats(messages.warnings);
  mergeSyntaxErrors(messages.errors);
  return messages;
}

Error joinErrors(std::span<const Message> errors) {
  auto missingOf = [](StringRef text) { return text.split("not yet implemented: ").second; };
  auto causeOf = [&](const Message &error) {
    StringRef missing = missingOf(error.text);
    return missing.empty() ? error.text : "not supported by Flang 22: " + missing.str();
  };
  const Message &first = errors.front();
  Error joined{missingOf(first.text).empty() ? ErrorKind::Input : ErrorKind::Unsupported,
               causeOf(first), first.location, first.notes};
  if (lacksModule(joined) && StringRef(joined.cause).ends_with("was not found"))
    joined.notes.emplace_back("give the source file that defines it, or with -I the folder of a "
                              "module file that Flang 22 has written");
  for (const Message &error : errors.first(std::min(errors.size(), maxErrors)).subspan(1)) {
    joined.notes.push_back(concat("also at ", error.location.str(), ": ", causeOf(error)));
    llvm::append_range(joined.notes, error.notes);
  }
  if (errors.size() > maxErrors)
    joined.notes.push_back(concat("there are ", errors.size() - maxErrors, " more errors"));
  return joined;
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
