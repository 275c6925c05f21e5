// %time, %sweep and %compare. They work on copies, and leave the session's arrays as they were.
#include "support/Try.h"
#include "tools/common/Text.h"
#include "tools/common/Values.h"
#include "tools/repl/Session.h"

#include <iostream>

namespace ompjit::repl {
namespace {

using namespace tools;
using Clock = std::chrono::steady_clock;

struct Timing {
  double first = 0; ///< With any compilation.
  double least = 0, median = 0;
  size_t calls = 0;
};

/// `words` are the function's name and its arguments.
Result<Timing> measure(const Library &library, const State &state,
                       std::span<const std::string> words) {
  constexpr size_t fewestCalls = 3, mostCalls = 10'000;
  constexpr double budgetSeconds = 0.25;
  OMPJIT_ASSIGN(function, library.find(words.front()));
  WorkingArrays copies;
  OMPJIT_ASSIGN(arguments, Arguments::prepare(library.engine, function.signature(),
                                              words.subspan(1), state, copies, true));
  std::vector<double> times;
  for (double total = 0;
       times.size() <= fewestCalls || (total < budgetSeconds && times.size() <= mostCalls);) {
    Clock::time_point start = Clock::now();
    OMPJIT_TRY(function(arguments.values));
    times.push_back(std::chrono::duration<double>(Clock::now() - start).count());
    total += times.size() > 1 ? times.back() : 0;
  }
  flushOutput();
  std::sort(times.begin() + 1, times.end());
  return Timing{times[0], times[1], times[(times.size() + 1) / 2], times.size() - 1};
}

struct Outcome {
  std::vector<std::string> labels;
  std::vector<Array> values; ///< The arguments, then the results.
  std::vector<bool> written;
};

Result<Outcome> runOnce(const Library &library, const std::string &name, const State &state,
                        std::span<const std::string> words) {
  OMPJIT_ASSIGN(function, library.find(name));
  WorkingArrays copies;
  OMPJIT_ASSIGN(arguments, Arguments::prepare(library.engine, function.signature(), words, state,
                                              copies, false));
  OMPJIT_ASSIGN(results, function(arguments.values));
  flushOutput();
  Outcome seen;
  for (size_t i = 0; i < words.size(); ++i) {
    OMPJIT_ASSIGN(value, arguments.arrays[i]->settle());
    seen.written.push_back(arguments.arrays[i]->written);
    seen.labels.push_back(state.arrays.contains(words[i]) ? words[i] : concat("argument ", i + 1));
    seen.values.push_back(value);
  }
  for (size_t i = 0; i < results.size(); ++i) {
    OMPJIT_ASSIGN(value, results[i].copy(Order::RowMajor)); // A result may borrow an argument.
    seen.labels.push_back(concat("result ", i + 1));
    seen.written.push_back(true);
    seen.values.push_back(value);
  }
  return seen;
}

std::string formatReal(double value) {
  char text[32];
  std::snprintf(text, sizeof text, "%.3g", value);
  return text;
}

/// How many elements differ, the largest absolute and relative errors, and where the former is.
std::vector<std::string> differences(const Array &first, const Array &second) {
  int64_t differing = 0, worst = 0;
  double absolute = 0, relative = 0;
  for (int64_t i = 0, count = first.count(); i < count; ++i) {
    if (first.element == second.element &&
        std::memcmp(first.at(i), second.at(i), sizeOf(first.element)) == 0)
      continue;
    auto a = elementAt(first, i), b = elementAt(second, i);
    if (a == b || (std::isnan(std::abs(a)) && std::isnan(std::abs(b))))
      continue;
    auto error = static_cast<double>(std::abs(a - b));
    error = std::isnan(error) ? INFINITY : error;
    if (++differing == 1 || error > absolute)
      worst = i;
    absolute = std::max(absolute, error);
    auto scale = static_cast<double>(std::max(std::abs(a), std::abs(b)));
    relative = std::max(relative, std::isinf(error) ? error : error / scale);
  }
  std::string place;
  for (size_t d = first.sizes.size(); differing > 0 && d-- > 0; worst /= first.sizes[d])
    place = concat(worst % first.sizes[d], place.empty() ? "" : ",", place);
  return {concat(differing, " of ", first.count()), formatReal(absolute), formatReal(relative),
          place.empty() ? "-" : "[" + place + "]"};
}

} // namespace

Status Session::time(Operands operands) {
  OMPJIT_ASSIGN(timing, measure(library, state, operands));
  std::cout << "median " << formatSeconds(timing.median) << ", least "
            << formatSeconds(timing.least) << " of " << timing.calls << " calls; the first took "
            << formatSeconds(timing.first) << '\n';
  return {};
}

Status Session::sweep(Operands operands) {
  OMPJIT_ASSIGN(plan, parseSweep(operands.front()));
  std::string mark = "$" + plan.variable;
  bool overTeams = plan.variable == "teams", overThreads = plan.variable == "threads";
  auto hasMark = [&](const std::string &word) { return word.find(mark) != word.npos; };
  if (!overTeams && !overThreads && std::ranges::none_of(operands, hasMark))
    return makeError(ErrorKind::Input, "no argument has ", mark, " in it");

  std::vector<Timing> timings;
  for (uint32_t value : plan.values) {
    Words words(operands.begin() + 1, operands.end());
    for (std::string &word : words)
      while (hasMark(word))
        word.replace(word.find(mark), mark.size(), concat(value));
    library.engine.setGrid(overTeams ? value : 0, overThreads ? value : 0);
    Result<Timing> timing = measure(library, state, words);
    library.engine.setGrid(0, 0);
    if (!timing)
      return std::move(timing.error());
    timings.push_back(*timing);
  }

  constexpr double barWidth = 40;
  double longest = std::ranges::max(timings, {}, &Timing::median).median;
  Table table{{plan.variable, "median", "least"}};
  for (size_t i = 0; i < timings.size(); ++i)
    table.push_back(
        {concat(plan.values[i]), formatSeconds(timings[i].median), formatSeconds(timings[i].least),
         std::string(std::lround(std::ceil(barWidth * timings[i].median / longest)), '#')});
  std::cout << formatTable(table);
  return {};
}

Status Session::compare(Operands operands) {
  std::vector<Outcome> sides;
  for (const std::string &side : operands.first(2)) {
    size_t at = side.find('@');
    OMPJIT_ASSIGN(where, at == side.npos
                             ? Result<Library>(library)
                             : Library::open(options, side.substr(at + 1), state.definitions));
    OMPJIT_ASSIGN(seen, runOnce(where, side.substr(0, at), state, operands.subspan(2)));
    sides.push_back(std::move(seen));
  }
  if (sides[0].labels != sides[1].labels ||
      !std::ranges::equal(sides[0].values, sides[1].values, {}, &Array::sizes, &Array::sizes))
    return makeError(ErrorKind::Symbol, "the two give results of different number or shape");

  Table table{{"", "differ", "largest error", "relative", "at"}};
  for (size_t i = 0; i < sides[0].values.size(); ++i) {
    if (!sides[0].written[i] && !sides[1].written[i])
      continue;
    table.push_back(differences(sides[0].values[i], sides[1].values[i]));
    table.back().insert(table.back().begin(), sides[0].labels[i]);
  }
  std::cout << (table.size() > 1 ? formatTable(table) : "neither changed or returned anything\n");
  return {};
}

} // namespace ompjit::repl
