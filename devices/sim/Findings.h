// What `sim` does with a finding that it could run on from.
#pragma once

#include "abi/SimAbi.h"
#include "ompjit/Error.h"

#include <mutex>
#include <set>

namespace ompjit::devices::sim {

enum class Severity { Off, Warning, Error };

/// The environment variable `name`, or `fallback` if it is unset or empty.
Result<Severity> readSeverity(const char *name, Severity fallback);

SourceLocation locate(const abi::sim::Place *place);
/// " at file:line:column", or nothing if the line is not known.
std::string atPlace(const SourceLocation &location);

/// "'x'", or "'x' (mapped as 'y')" if the source has another name for it at `place`.
std::string nameVariable(const abi::sim::Place &place, const std::string &mapped);

/// Prints warnings to the standard error stream. Thread-safe.
class Warnings {
public:
  /// Does nothing if an earlier warning had the same `subject`.
  void print(const std::string &subject, const Error &warning);

private:
  std::mutex mutex;
  std::set<std::string> subjects;
};

} // namespace ompjit::devices::sim
