// What a run of the benchmarks found.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ompjit::tools::bench {

/// The route that the others are compared with.
constexpr const char *ownRoute = "ompjit";

/// One line of a benchmark's output: NAME MICROSECONDS CHECKSUM [BYTES OPERATIONS ELEMENTS].
struct Sample {
  std::string kernel;
  double microseconds = 0, checksum = 0;
  double bytes = 0, operations = 0, elements = 0;
};

/// The lines of `output` that have this form.
std::vector<Sample> parseSamples(std::string_view output);

/// One kernel at one size.
struct Row {
  std::string group, size;
  Sample own;
  std::map<std::string, Sample> peers;
  std::optional<double> reference; ///< A checksum from a route that was not timed.

  /// Whether there is another checksum, and all agree with ompjit's.
  bool isValid() const;
  /// How many times faster ompjit is than that peer.
  std::optional<double> speedup(const std::string &peer) const;
  /// The same, against the fastest peer.
  std::optional<double> speedup() const;
};

struct Ceilings {
  double bytesPerSecond = 0, operationsPerSecond = 0;

  /// The time that the tighter of the two allows, over the time taken. It passes 1 in the cache.
  std::optional<double> fraction(const Sample &sample) const;
};

struct Summary {
  std::string group, size;
  size_t kernels;
  double geometricMean;
  const Row *worst;
};

struct Results {
  std::string device, version, threads;
  std::vector<std::string> peers;
  std::vector<std::string> notes; ///< The routes that could not run, and why.
  Ceilings ceilings;
  std::vector<Row> rows;

  /// For each group: at each size, and then over all sizes if it has several.
  std::vector<Summary> summarise() const;
};

/// Markdown tables, which read as plain text too.
std::string toText(const Results &results);
std::string toJson(const Results &results);
/// One page with its plots, which loads nothing.
std::string toHtml(const Results &results);

/// `value` with this many digits after the point, or "-" if there is none.
std::string fixed(std::optional<double> value, int digits);

} // namespace ompjit::tools::bench
