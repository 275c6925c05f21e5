// What a run of the benchmarks found.
#pragma once

#include "ompjit/Error.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace ompjit::tools::bench {

/// The route that the others are compared with. Its name with a suffix is that of another form.
constexpr const char *ownRoute = "ompjit";

/// False for the peer that runs ompjit's own code, and so cannot vouch for it.
inline bool isOtherCompiler(const std::string &peer) { return peer != "omptarget"; }

/// Whether two checksums are equal but for rounding.
bool agree(double one, double other);

/// One line of a benchmark's output: NAME MICROSECONDS CHECKSUM [BYTES OPERATIONS ELEMENTS].
struct Sample {
  std::string kernel;
  double microseconds = 0, checksum = 0;
  double bytes = 0, operations = 0, elements = 0;
  bool isSteady = true; ///< Every run gave this checksum.

  bool matches(double other) const { return isSteady && agree(checksum, other); }
};

/// By the name of the route.
using Samples = std::map<std::string, Sample>;

/// The lines of `output` that have this form.
std::vector<Sample> parseSamples(std::string_view output);

/// One kernel at one size, on one number of threads.
struct Row {
  std::string group, kernel, size;
  unsigned threads;
  Samples own, peers;              ///< `own` has at least one.
  std::optional<double> reference; ///< A checksum from a route that was not timed.

  /// One of ompjit's samples, for what is the same in all.
  const Sample &work() const { return own.begin()->second; }
  /// Whether something other than ompjit's optimised code gave a checksum, and all agree.
  bool isValid() const;
  /// Empty if none ran.
  std::string fastestPeer() const;
  /// How many times faster one of ompjit's routes is than that peer.
  std::optional<double> speedup(const std::string &route, const std::string &peer) const;
  /// The same, against the fastest peer.
  std::optional<double> speedup(const std::string &route) const;
};

struct Ceilings {
  double bytesPerSecond = 0, operationsPerSecond = 0;

  void raiseTo(const Sample &sample);
};

struct Summary {
  std::string group, route;
  unsigned threads;
  std::string size; ///< Or `allSizes`.
  size_t kernels;
  double geometricMean, lowest;
  std::string worst; ///< The kernel and size with the lowest speedup, unless the group is sealed.
};

constexpr const char *allSizes = "all";

struct Peer {
  std::string name, version, command;
};

struct Results {
  std::string device, version;
  std::vector<Peer> peers;
  /// For a route and a reason, the kernels or programs that it has no time for.
  std::map<std::pair<std::string, std::string>, std::set<std::string>> unmeasured;
  std::map<unsigned, Ceilings> ceilings; ///< By the number of threads.
  std::vector<Row> rows;
  std::optional<Error> failure; ///< The first of ompjit's own.

  /// Adds to `unmeasured`. Fails if the error is the user's interruption.
  Status note(const std::string &route, const std::string &subject, const Error &error);
  /// A line for each entry of `unmeasured`.
  std::vector<std::string> notes() const;

  /// Those of ompjit's routes that ran.
  std::set<std::string> ownRoutes() const;
  /// All but the sealed group's, of which only a wrong one is shown.
  std::vector<const Row *> shownRows() const;
  /// The time that the tighter ceiling allows, over that of ompjit's first route. It passes 1 in
  /// the cache.
  std::optional<double> fractionOfCeiling(const Row &row) const;
  /// For each group, route and number of threads: over all sizes, and then at each.
  std::vector<Summary> summarise() const;
};

/// The values of `key` among `items`, in the order in which they first appear.
template <typename Items, typename Key>
auto distinct(const Items &items, Key key) {
  std::vector<std::decay_t<std::invoke_result_t<Key, decltype(*items.begin())>>> values;
  for (const auto &item : items)
    if (std::ranges::find(values, std::invoke(key, item)) == values.end())
      values.push_back(std::invoke(key, item));
  return values;
}

/// Markdown tables, which read as plain text too.
std::string toText(const Results &results);
std::string toJson(const Results &results);
/// One page with its plots, which loads nothing.
std::string toHtml(const Results &results);

/// `value` with this many digits after the point, or "-" if there is none.
std::string fixed(std::optional<double> value, int digits);

} // namespace ompjit::tools::bench
