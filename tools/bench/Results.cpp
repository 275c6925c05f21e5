#include "tools/bench/Results.h"

#include "tools/bench/Process.h"
#include "tools/bench/Suite.h"
#include "tools/common/Text.h"

#include <cmath>
#include <sstream>

namespace ompjit::tools::bench {
namespace {

/// Compilers fuse and order single-precision sums differently.
constexpr double tolerance = 1e-5;

/// The line of a tool's messages that says what went wrong, without the place.
std::string reasonFor(const Error &error) {
  if (error.notes.empty() || error.notes[0].empty())
    return error.cause;
  std::vector<std::string_view> lines = split(error.notes[0], '\n');
  auto found = std::ranges::find_if(
      lines, [](std::string_view line) { return line.find("rror: ") != std::string_view::npos; });
  std::string_view line = found == lines.end() ? lines.front() : *found;
  constexpr std::string_view endOfPlace = "): ";
  size_t place = line.starts_with("error: loc(") ? line.find(endOfPlace) : std::string_view::npos;
  return std::string(place == std::string_view::npos ? line
                                                     : line.substr(place + endOfPlace.size()));
}

std::optional<Summary> summariseRows(const std::vector<Row> &rows, Summary summary) {
  std::set<std::pair<std::string, bool>> kernels; // Those of a fixed size repeat some names.
  double logarithms = 0;
  size_t count = 0;
  for (const Row &row : rows) {
    std::optional<double> speedup = row.speedup(summary.route);
    if (!speedup || row.group != summary.group || row.threads != summary.threads ||
        (summary.size != allSizes && row.size != summary.size))
      continue;
    kernels.emplace(row.kernel, row.size == fixedSize);
    logarithms += std::log(*speedup);
    if (++count == 1 || *speedup < summary.lowest) {
      summary.lowest = *speedup;
      summary.worst = row.group == sealedGroup ? "-" : row.kernel + ", " + row.size;
    }
  }
  if (count == 0)
    return std::nullopt;
  summary.kernels = kernels.size();
  summary.geometricMean = std::exp(logarithms / count);
  return summary;
}

} // namespace

bool agree(double one, double other) {
  return std::abs(one - other) <= tolerance * std::max(std::abs(one), std::abs(other));
}

std::vector<Sample> parseSamples(std::string_view output) {
  std::vector<Sample> samples;
  for (std::string_view line : split(output, '\n')) {
    std::istringstream stream{std::string(line)};
    std::string name, word;
    std::vector<double> numbers;
    stream >> name;
    bool isNumeric = true;
    while (isNumeric && stream >> word) {
      std::optional<double> number = parseNumber<double>(word);
      isNumeric = number.has_value();
      numbers.push_back(number.value_or(0));
    }
    if (!isNumeric || parseNumber<double>(name) || (numbers.size() != 2 && numbers.size() != 5))
      continue;
    numbers.resize(5);
    samples.push_back({name, numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]});
  }
  return samples;
}

bool Row::isValid() const {
  auto matches = [&](const auto &route) {
    return route.second.matches(reference.value_or(work().checksum));
  };
  bool isChecked =
      reference || std::ranges::any_of(peers, isOtherCompiler, &Samples::value_type::first);
  return isChecked && std::ranges::all_of(own, matches) && std::ranges::all_of(peers, matches);
}

std::string Row::fastestPeer() const {
  auto fastest = std::ranges::min_element(
      peers, {}, [](const auto &peer) { return peer.second.microseconds; });
  return fastest == peers.end() ? "" : fastest->first;
}

std::optional<double> Row::speedup(const std::string &route, const std::string &peer) const {
  if (!own.contains(route) || !peers.contains(peer))
    return std::nullopt;
  double ours = own.at(route).microseconds, theirs = peers.at(peer).microseconds;
  return ours > 0 && theirs > 0 ? std::optional(theirs / ours) : std::nullopt;
}

std::optional<double> Row::speedup(const std::string &route) const {
  return speedup(route, fastestPeer());
}

void Ceilings::raiseTo(const Sample &sample) {
  bytesPerSecond = std::max(bytesPerSecond, sample.bytes / sample.microseconds * 1e6);
  operationsPerSecond =
      std::max(operationsPerSecond, sample.operations / sample.microseconds * 1e6);
}

Status Results::note(const std::string &route, const std::string &subject, const Error &error) {
  if (error.kind == ErrorKind::Stopped)
    return error;
  std::set<std::string> &subjects = unmeasured[{route, reasonFor(error)}];
  if (!subject.empty())
    subjects.insert(subject);
  return {};
}

std::vector<std::string> Results::notes() const {
  constexpr size_t mostNamed = 8;
  std::vector<std::string> lines;
  for (const auto &[cause, subjects] : unmeasured) {
    std::string which = subjects.size() > mostNamed
                            ? std::to_string(subjects.size()) + " benchmarks"
                            : spell({subjects.begin(), subjects.end()});
    lines.push_back(cause.first + (which.empty() ? "" : " on " + which) + " (" + cause.second +
                    ")");
  }
  return lines;
}

std::set<std::string> Results::ownRoutes() const {
  std::set<std::string> routes;
  for (const Row &row : rows)
    for (const auto &[route, sample] : row.own)
      routes.insert(route);
  return routes;
}

std::vector<const Row *> Results::shownRows() const {
  std::vector<const Row *> shown;
  for (const Row &row : rows)
    if (row.group != sealedGroup || !row.isValid())
      shown.push_back(&row);
  return shown;
}

std::optional<double> Results::fractionOfCeiling(const Row &row) const {
  if (!ceilings.contains(row.threads))
    return std::nullopt;
  const auto &[bytesPerSecond, operationsPerSecond] = ceilings.at(row.threads);
  const Sample &sample = row.work();
  double seconds = std::max(bytesPerSecond > 0 ? sample.bytes / bytesPerSecond : 0,
                            operationsPerSecond > 0 ? sample.operations / operationsPerSecond : 0);
  if (seconds <= 0 || sample.microseconds <= 0)
    return std::nullopt;
  return seconds * 1e6 / sample.microseconds;
}

std::vector<Summary> Results::summarise() const {
  std::vector<std::string> sizes = distinct(rows, &Row::size);
  sizes.insert(sizes.begin(), allSizes);
  std::vector<Summary> summaries;
  for (const std::string &group : distinct(rows, &Row::group))
    for (const std::string &route : ownRoutes())
      for (unsigned threads : distinct(rows, &Row::threads))
        for (const std::string &size : sizes)
          if (std::optional<Summary> summary = summariseRows(rows, {group, route, threads, size}))
            summaries.push_back(*summary);
  return summaries;
}

} // namespace ompjit::tools::bench
