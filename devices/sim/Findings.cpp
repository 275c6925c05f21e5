#include "devices/sim/Findings.h"

#include "devices/support/Aliases.h"
#include "support/Try.h"

#include <cstdio>
#include <cstdlib>

namespace ompjit::devices::sim {

Result<Severity> readSeverity(const char *name, Severity fallback) {
  const char *setting = std::getenv(name);
  std::string_view text = setting ? setting : "";
  if (text.empty())
    return fallback;
  if (text == "error")
    return Severity::Error;
  if (text == "warn")
    return Severity::Warning;
  if (text == "off")
    return Severity::Off;
  return makeError(ErrorKind::Input, name, " is '", setting,
                   "', but must be 'error', 'warn' or 'off'");
}

SourceLocation locate(const abi::sim::Place *place) {
  if (!place || !place->line)
    return {};
  return {place->file, place->line, place->column};
}

std::string atPlace(const SourceLocation &location) {
  return location.line ? " at " + location.str() : "";
}

std::string nameVariable(const abi::sim::Place &place, const std::string &mapped) {
  if (!place.variable)
    return mapped.empty() ? "a variable" : concat("'", mapped, "'");
  // A map names a section or component in full.
  auto base = [](std::string_view name) { return name.substr(0, name.find_first_of("(%")); };
  if (base(mapped) == base(place.variable))
    return concat("'", mapped, "'");
  return concat("'", place.variable, "'", mapped.empty() ? "" : " (mapped as '" + mapped + "')");
}

void Warnings::print(const std::string &subject, const Error &warning) {
  std::lock_guard lock(mutex);
  if (!subjects.insert(subject).second)
    return;
  constexpr std::string_view label = "error: ";
  Error shown = resolveAliases(warning);
  std::string text = shown.str();
  size_t start = text.find(concat(label, shown.cause));
  std::fprintf(stderr, "%s\n", text.replace(start, label.size(), "warning: ").c_str());
}

} // namespace ompjit::devices::sim
