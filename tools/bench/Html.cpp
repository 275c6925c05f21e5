#include "tools/bench/Results.h"

#include <algorithm>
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

/// Distinct under the common kinds of colour blindness. The first is ompjit's.
constexpr std::array colours{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"};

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
    return from + (to - from) * std::log(std::clamp(value, low, high) / low) / std::log(high / low);
  }
  double low, high, from, to;
};

class Page {
public:
  explicit Page(const Results &results) : results(results) {}

  std::string write() {
    out << head << "<p>" << escape(results.device) << "; threads: " << escape(results.threads)
        << "</p><p>";
    routes = results.peers;
    routes.insert(routes.begin(), ownRoute);
    for (size_t route = 0; route < routes.size(); ++route)
      out << "<span style='color:" << colourOf(route) << "'>&#9632;</span> "
          << escape(routes[route]) << " ";

    std::map<std::string, std::vector<const Row *>> bySize, byKernel;
    for (const Row &row : results.rows) {
      bySize[row.group + ", " + row.size].push_back(&row);
      if (row.own.elements > 0 && row.own.microseconds > 0)
        byKernel[row.own.kernel + " (" + row.group + ")"].push_back(&row);
    }
    out << "</p><h2>Speedup over each peer</h2>\n";
    for (const auto &[title, rows] : bySize)
      plotRatios(title, rows, {0.5, 32, left, right}, 1, routes.size(),
                 [&](const Row &row, size_t route) { return row.speedup(routes[route]); });
    out << "<h2>Fraction of the bandwidth or arithmetic ceiling</h2>\n"
           "<p>The bandwidth is main memory's, so a kernel that runs in the cache can pass "
           "1.</p>\n";
    for (const auto &[title, rows] : bySize)
      plotRatios(title, rows, {1.0 / 16, 8, left, right}, 0, 1,
                 [&](const Row &row, size_t) { return results.ceilings.fraction(row.own); });
    out << "<h2>Microseconds against elements</h2>\n";
    for (const auto &[title, rows] : byKernel)
      plotTimes(title, rows);
    out << "<h2>All figures</h2><pre>" << escape(toText(results)) << "</pre></html>\n";
    return out.str();
  }

private:
  static constexpr double left = 110, right = 330, top = 34, pitch = 16;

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
  void plotRatios(const std::string &title, const std::vector<const Row *> &rows, Scale scale,
                  size_t first, size_t last, Ratio ratioOf) {
    double bottom = top + pitch * rows.size();
    open(title, right + 20, bottom + 4);
    for (int power = std::ilogb(scale.low); power <= std::ilogb(scale.high); ++power) {
      double tick = std::ldexp(1, power);
      rule(scale(tick), top - 4, scale(tick), bottom, power == 0);
      label(scale(tick), top - 8, "middle", power < 0 ? "1/" + fixed(1 / tick, 0) : fixed(tick, 0));
    }
    double y = top + pitch / 2;
    for (const Row *row : rows) {
      label(left - 8, y + 4, "end", escape(row->own.kernel));
      for (size_t route = first; route < last; ++route)
        if (std::optional<double> ratio = ratioOf(*row, route))
          dot(scale(*ratio), y, route, *ratio);
      y += pitch;
    }
    out << "</svg>\n";
  }

  void plotTimes(const std::string &title, const std::vector<const Row *> &rows) {
    Scale x{1e3, 1e8, 35, 245}, y{0.1, 1e7, 170, 26};
    open(title, 260, 190);
    for (int power = 3; power <= 8; ++power)
      label(x(std::pow(10, power)), 185, "middle", "1e" + std::to_string(power));
    for (int power = 0; power <= 6; power += 2) {
      double level = y(std::pow(10, power));
      rule(x.from, level, x.to, level);
      label(x.from - 4, level + 4, "end", "1e" + std::to_string(power));
    }
    for (size_t route = 0; route < routes.size(); ++route) {
      std::ostringstream points;
      for (const Row *row : rows) {
        if (route && !row->peers.contains(routes[route]))
          continue;
        double time = (route ? row->peers.at(routes[route]) : row->own).microseconds;
        points << x(row->own.elements) << ',' << y(time) << ' ';
        dot(x(row->own.elements), y(time), route, time);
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
