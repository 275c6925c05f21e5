#include "tools/bench/Results.h"
#include "tools/bench/Suite.h"

#include <array>
#include <cmath>
#include <sstream>

namespace ompjit::tools::bench {
namespace {

constexpr const char *head = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>ompjit benchmarks</title>
<style>
body { font: 15px system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
svg { font-size: 11px; margin: 0 .5rem .5rem 0; vertical-align: top; overflow: visible }
line { stroke: #ccc } polyline { fill: none; stroke-width: 2 } pre { overflow-x: auto }
</style>
<h1>ompjit benchmarks</h1>
)";

/// Distinct under the common kinds of colour blindness.
constexpr std::array colours{"#0072b2", "#56b4e9", "#e69f00", "#d55e00",
                             "#f0e442", "#009e73", "#cc79a7", "#000000"};

std::string escape(std::string_view text) {
  std::string safe;
  for (char letter : text)
    safe += std::string_view("<>&\"'").find(letter) == std::string_view::npos
                ? std::string(1, letter)
                : "&#" + std::to_string(letter) + ";";
  return safe;
}

/// Maps [low, high] to [from, to], logarithmically.
struct Scale {
  double operator()(double value) const {
    return from + (to - from) * std::log(value / low) / std::log(high / low);
  }

  /// Widens the range by factors of `base` until it holds `value`, which is positive and finite.
  void include(double value, double base) {
    while (value < low)
      low /= base;
    while (value > high)
      high *= base;
  }

  double low, high, from, to;
};

bool canBePlotted(double value) { return value > 0 && std::isfinite(value); }

using Rows = std::vector<const Row *>;

class Page {
public:
  explicit Page(const Results &results) : results(results) {}

  std::string write() {
    out << head << "<p>" << escape(results.device) << "</p><p>";
    std::set<std::string> own = results.ownRoutes();
    routes.assign(own.begin(), own.end());
    for (const Peer &peer : results.peers)
      routes.push_back(peer.name);
    for (size_t route = 0; route < routes.size(); ++route)
      out << "<span style='color:" << colourOf(route) << "'>&#9632;</span> "
          << escape(routes[route]) << " ";

    std::map<std::string, Rows> bySize, byKernel;
    for (const Row *row : results.shownRows()) {
      std::string threads = ", threads: " + std::to_string(row->threads);
      bySize[row->group + ", " + row->size + threads].push_back(row);
      if (canBePlotted(row->work().elements) && row->size != fixedSize)
        byKernel[row->kernel + " (" + row->group + threads + ")"].push_back(row);
    }
    out << "</p>";
    for (const std::string &form : own) {
      out << "<h2>Speedup of " << form << " over each peer</h2>\n";
      for (const auto &[title, rows] : bySize)
        plotRatios(title, rows, own.size(), routes.size(),
                   [&](const Row &row, size_t route) { return row.speedup(form, routes[route]); });
    }
    out << "<h2>Fraction of the bandwidth or arithmetic ceiling</h2>\n"
           "<p>The bandwidth is main memory's, so a kernel that runs in the cache can pass "
           "1.</p>\n";
    for (const auto &[title, rows] : bySize)
      plotRatios(title, rows, 0, 1,
                 [&](const Row &row, size_t) { return results.fractionOfCeiling(row); });
    out << "<h2>Microseconds against elements</h2>\n";
    for (const auto &[title, rows] : byKernel)
      plotTimes(title, rows);
    out << "<h2>All figures</h2><pre>" << escape(toText(results)) << "</pre></html>\n";
    return out.str();
  }

private:
  static constexpr double left = 140, right = 400, top = 34, pitch = 16;

  static const char *colourOf(size_t route) { return colours[route % colours.size()]; }

  void open(const std::string &title, double width, double height) {
    out << "<svg role='img' width='" << width << "' height='" << height
        << "'><text y='12' font-weight='bold'>" << escape(title) << "</text>";
  }
  template <typename Text>
  void label(double x, double y, const char *anchor, const Text &text) {
    out << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "'>" << text
        << "</text>";
  }
  void rule(double x1, double y1, double x2, double y2, bool strong = false) {
    out << "<line x1='" << x1 << "' y1='" << y1 << "' x2='" << x2 << "' y2='" << y2 << "'"
        << (strong ? " style='stroke:#000'" : "") << "/>";
  }
  void dot(double x, double y, size_t route, double value) {
    out << "<circle r='3.5' cx='" << x << "' cy='" << y << "' fill='" << colourOf(route)
        << "'><title>" << escape(routes[route]) << ": " << fixed(value, 2) << "</title></circle>";
  }

  /// A line for each kernel, with a dot for each route in [first, last).
  template <typename Ratio>
  void plotRatios(const std::string &title, const Rows &rows, size_t first, size_t last,
                  Ratio ratioOf) {
    std::vector<std::tuple<size_t, size_t, double>> dots;
    Scale scale{0.5, 2, left, right};
    for (size_t line = 0; line < rows.size(); ++line)
      for (size_t route = first; route < last; ++route)
        if (double ratio = ratioOf(*rows[line], route).value_or(0); canBePlotted(ratio)) {
          dots.emplace_back(line, route, ratio);
          scale.include(ratio, 2);
        }
    if (dots.empty())
      return;
    double bottom = top + pitch * rows.size();
    open(title, right + 20, bottom + 4);
    for (int power = std::ilogb(scale.low); power <= std::ilogb(scale.high); ++power) {
      double tick = std::ldexp(1, power);
      rule(scale(tick), top - 4, scale(tick), bottom, power == 0);
      label(scale(tick), top - 8, "middle", power < 0 ? "1/" + fixed(1 / tick, 0) : fixed(tick, 0));
    }
    auto levelOf = [](size_t line) { return top + pitch * (line + 0.5); };
    for (size_t line = 0; line < rows.size(); ++line)
      label(left - 8, levelOf(line) + 4, "end", escape(rows[line]->kernel));
    for (auto [line, route, ratio] : dots)
      dot(scale(ratio), levelOf(line), route, ratio);
    out << "</svg>\n";
  }

  void plotTimes(const std::string &title, const Rows &rows) {
    Scale x{1e4, 1e5, 35, 245}, y{10, 100, 170, 26};
    std::vector<std::map<double, double>> curves(routes.size());
    for (const Row *row : rows)
      for (size_t route = 0; route < routes.size(); ++route) {
        const Samples &samples = row->own.contains(routes[route]) ? row->own : row->peers;
        auto found = samples.find(routes[route]);
        if (found == samples.end() || !canBePlotted(found->second.microseconds))
          continue;
        curves[route][row->work().elements] = found->second.microseconds;
        x.include(row->work().elements, 10);
        y.include(found->second.microseconds, 10);
      }
    open(title, 300, 190);
    auto powerOf = [](double value) { return std::lround(std::log10(value)); };
    for (long power = powerOf(x.low); power <= powerOf(x.high); ++power)
      label(x(std::pow(10, power)), 185, "middle", "1e" + std::to_string(power));
    for (long power = powerOf(y.low); power <= powerOf(y.high); ++power) {
      double level = y(std::pow(10, power));
      rule(x.from, level, x.to, level);
      label(x.from - 4, level + 4, "end", "1e" + std::to_string(power));
    }
    for (size_t route = 0; route < routes.size(); ++route) {
      std::ostringstream points;
      for (auto [elements, time] : curves[route]) {
        points << x(elements) << ',' << y(time) << ' ';
        dot(x(elements), y(time), route, time);
      }
      out << "<polyline stroke='" << colourOf(route) << "' points='" << points.str() << "'/>";
    }
    out << "</svg>\n";
  }

  const Results &results;
  std::vector<std::string> routes;
  std::ostringstream out;
};

} // namespace

std::string toHtml(const Results &results) { return Page(results).write(); }

} // namespace ompjit::tools::bench
