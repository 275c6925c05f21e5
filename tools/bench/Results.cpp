#include "tools/bench/Results.h"

#include "tools/common/Text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace ompjit::tools::bench {
namespace {

/// Compilers fuse and order single-precision sums differently.
constexpr double tolerance = 1e-5;

bool agree(double one, double other) {
  return std::abs(one - other) <= tolerance * std::max(std::abs(one), std::abs(other));
}

std::string markdown(const Table &rows) {
  std::vector<size_t> widths(rows.front().size(), 3);
  for (const auto &row : rows)
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  std::ostringstream text;
  for (const auto &row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      text << "| " << (column < 2 ? std::left : std::right) << std::setw(widths[column])
           << row[column] << ' ';
    text << "|\n";
    if (&row != &rows.front())
      continue;
    for (size_t column = 0; column < row.size(); ++column)
      text << '|' << std::string(widths[column] + 1, '-') << (column < 2 ? '-' : ':');
    text << "|\n";
  }
  return text.str();
}

Table kernelTable(const Results &results, const std::string &group) {
  Table table{{"kernel", "size", "ompjit us"}};
  for (const std::string &peer : results.peers)
    table[0].push_back(peer + " us");
  table[0].insert(table[0].end(), {"speedup", "of ceiling", "checksum"});
  for (const Row &row : results.rows) {
    if (row.group != group)
      continue;
    auto &line =
        table.emplace_back(std::vector{row.own.kernel, row.size, fixed(row.own.microseconds, 2)});
    for (const std::string &peer : results.peers)
      line.push_back(row.peers.contains(peer) ? fixed(row.peers.at(peer).microseconds, 2) : "-");
    line.insert(line.end(), {fixed(row.speedup(), 2), fixed(results.ceilings.fraction(row.own), 2),
                             row.isValid() ? "equal" : "WRONG"});
  }
  return table;
}

template <typename Key>
std::vector<std::string> distinct(const std::vector<Row> &rows, Key key) {
  std::vector<std::string> values;
  for (const Row &row : rows)
    if (std::ranges::find(values, row.*key) == values.end())
      values.push_back(row.*key);
  return values;
}

} // namespace

std::string fixed(std::optional<double> value, int digits) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(digits) << value.value_or(0);
  return value ? text.str() : "-";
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
  return (reference ? agree(*reference, own.checksum) : !peers.empty()) &&
         std::ranges::all_of(
             peers, [&](const auto &peer) { return agree(peer.second.checksum, own.checksum); });
}

std::optional<double> Row::speedup(const std::string &peer) const {
  auto found = peers.find(peer);
  if (found == peers.end() || own.microseconds <= 0 || found->second.microseconds <= 0)
    return std::nullopt;
  return found->second.microseconds / own.microseconds;
}

std::optional<double> Row::speedup() const {
  std::optional<double> least;
  for (const auto &[peer, sample] : peers)
    if (std::optional<double> ratio = speedup(peer); ratio && (!least || ratio < least))
      least = ratio;
  return least;
}

std::optional<double> Ceilings::fraction(const Sample &sample) const {
  double seconds = std::max(bytesPerSecond > 0 ? sample.bytes / bytesPerSecond : 0,
                            operationsPerSecond > 0 ? sample.operations / operationsPerSecond : 0);
  if (seconds <= 0 || sample.microseconds <= 0)
    return std::nullopt;
  return seconds * 1e6 / sample.microseconds;
}

std::vector<Summary> Results::summarise() const {
  std::vector<Summary> summaries;
  auto add = [&](const std::string &group, const std::optional<std::string> &size) {
    Summary summary{group, size.value_or("all"), 0, 0, nullptr};
    double logarithms = 0;
    for (const Row &row : rows) {
      if (row.group != group || row.size != size.value_or(row.size) || !row.speedup())
        continue;
      ++summary.kernels;
      logarithms += std::log(*row.speedup());
      if (!summary.worst || row.speedup() < summary.worst->speedup())
        summary.worst = &row;
    }
    if (summary.kernels == 0)
      return;
    summary.geometricMean = std::exp(logarithms / summary.kernels);
    summaries.push_back(summary);
  };
  for (const std::string &group : distinct(rows, &Row::group)) {
    size_t before = summaries.size();
    for (const std::string &size : distinct(rows, &Row::size))
      add(group, size);
    if (summaries.size() > before + 1)
      add(group, std::nullopt);
  }
  return summaries;
}

std::string toText(const Results &results) {
  std::string text = results.device + "; threads: " + results.threads + "\n";
  if (results.ceilings.bytesPerSecond > 0)
    text += "Ceilings: " + fixed(results.ceilings.bytesPerSecond / 1e9, 1) + " GB/s from memory, " +
            fixed(results.ceilings.operationsPerSecond / 1e9, 1) + " GFLOP/s in double precision\n";
  for (const std::string &note : results.notes)
    text += "Unmeasured: " + note + "\n";
  for (const std::string &group : distinct(results.rows, &Row::group))
    text += "\n### " + group + "\n\n" + markdown(kernelTable(results, group));

  Table table{{"kernels", "size", "count", "geometric mean", "lowest", "which"}};
  for (const Summary &summary : results.summarise())
    table.push_back({summary.group, summary.size, std::to_string(summary.kernels),
                     fixed(summary.geometricMean, 2), fixed(summary.worst->speedup(), 2),
                     summary.worst->own.kernel});
  if (table.size() > 1)
    text += "\n### Speedup over the fastest peer\n\n" + markdown(table);
  return text;
}

std::string toJson(const Results &results) {
  using Json = nlohmann::ordered_json;
  auto orNull = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  auto describe = [](const Sample &sample) {
    return Json{{"microseconds", sample.microseconds}, {"checksum", sample.checksum}};
  };
  Json json{{"version", results.version},
            {"device", results.device},
            {"threads", results.threads},
            {"unmeasured", results.notes},
            {"bytes_per_second", results.ceilings.bytesPerSecond},
            {"operations_per_second", results.ceilings.operationsPerSecond},
            {"kernels", Json::array()},
            {"summaries", Json::array()}};
  for (const Row &row : results.rows) {
    Json routes{{ownRoute, describe(row.own)}};
    for (const auto &[peer, sample] : row.peers)
      routes[peer] = describe(sample);
    json["kernels"].push_back({{"group", row.group},
                               {"name", row.own.kernel},
                               {"size", row.size},
                               {"elements", row.own.elements},
                               {"bytes", row.own.bytes},
                               {"operations", row.own.operations},
                               {"valid", row.isValid()},
                               {"speedup", orNull(row.speedup())},
                               {"fraction_of_ceiling", orNull(results.ceilings.fraction(row.own))},
                               {"routes", routes}});
  }
  for (const Summary &summary : results.summarise())
    json["summaries"].push_back({{"group", summary.group},
                                 {"size", summary.size},
                                 {"geometric_mean", summary.geometricMean},
                                 {"lowest", orNull(summary.worst->speedup())}});
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace ompjit::tools::bench
