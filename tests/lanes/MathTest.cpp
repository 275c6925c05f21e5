// On every kind of CPU, a math function is within 1 ulp of the C library's for long doubles, and
// has the same bits in any lane as it has alone. `MATH_SAMPLES` sets the number of arguments.
#include "Runner.h"

#include "abi/LibraryFunctions.h"
#include "lowering/targets/Math.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

#include <cmath>
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <numbers>
#include <random>

using namespace llvm;

namespace ompjit::test {
namespace {

/// The loop {0} over the C function {2}, whose type is {1} and whose arguments are {3}.
constexpr const char *loop = R"(
define void @loop.{0}(ptr %xs, ptr %ys, ptr %zs, i64 %n) {{
entry:
  br label %test
test:
  %i = phi i64 [0, %entry], [%next, %body]
  %more = icmp slt i64 %i, %n
  br i1 %more, label %body, label %exit
body:
  %x.at = getelementptr inbounds {1}, ptr %xs, i64 %i
  %y.at = getelementptr inbounds {1}, ptr %ys, i64 %i
  %z.at = getelementptr inbounds {1}, ptr %zs, i64 %i
  %x = load {1}, ptr %x.at
  %y = load {1}, ptr %y.at
  %z = call {1} @{2}({3})
  store {1} %z, ptr %z.at
  %next = add nsw i64 %i, 1
  br label %test, !llvm.loop !0
exit:
  ret void
}
)";

struct Case {
  std::string function; ///< As C names it for doubles.
  std::optional<double> exponent;

  std::string name() const {
    return function + (exponent ? "." + std::to_string(int(4 * *exponent)) : "");
  }
  bool isBinary() const { return is_contained({"atan2", "hypot", "pow"}, function); }
};

std::vector<Case> allCases() {
  std::vector<Case> cases;
  for (const abi::LibraryFunction &function : abi::library::math)
    if (function.has(abi::LibraryFunction::HasVectorForm))
      cases.push_back({std::string(function.name), std::nullopt});
  for (double exponent : {-8., -3., -2.5, -0.5, -0.25, 0.25, 0.75, 1.5, 3., 7.25})
    cases.push_back({"pow", exponent});
  return cases;
}

std::string moduleText(const std::string &type, const std::string &suffix) {
  std::string text = "!0 = distinct !{!0, !1}\n!1 = !{!\"ompjit.independent\", i32 1}\n";
  for (const Case &each : allCases()) {
    std::string second = each.exponent ? std::to_string(*each.exponent) : "%y";
    std::string arguments = type + " %x" + (each.isBinary() ? ", " + type + " " + second : "");
    text += formatv(loop, each.name(), type, each.function + suffix, arguments);
    if (!each.exponent)
      text += formatv("declare {0} @{1}({2})\n", type, each.function + suffix, arguments);
  }
  return text;
}

/// Ordinary values lie beside those that take other paths through a routine, or strain it.
template <typename T>
T sample(std::mt19937_64 &random) {
  using Limits = std::numeric_limits<T>;
  auto between = [&](T low, T high) { return std::uniform_real_distribution(low, high)(random); };
  auto scaled = [&](int lowest, int highest) {
    return std::ldexp(between(-1, 2), std::uniform_int_distribution(lowest, highest)(random));
  };
  const T logOfTiny = std::log(Limits::min());
  constexpr T special[] = {0, 0.5, 1, 2, 3, Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  switch (random() % 16) {
  case 0:
    return scaled(Limits::min_exponent - Limits::digits, Limits::max_exponent);
  case 1:
    return scaled(Limits::min_exponent - 4, Limits::min_exponent + 8);
  case 2:
    return scaled(-Limits::digits - 4, Limits::digits);
  case 3:
    return special[random() % std::size(special)] * (random() % 2 ? 1 : -1);
  case 4:
    return 1 + scaled(-Limits::digits, -2);
  case 5: // Close to a multiple of pi/2.
    return T(std::round(scaled(0, Limits::digits - 6)) * std::numbers::pi_v<long double> / 2);
  case 6: // Where exp leaves the range.
    return logOfTiny * between(0.97, 1.2) * (random() % 2 ? 1 : -1);
  case 7: // Where erfc does.
    return std::sqrt(-logOfTiny) * between(0.2, 1.1);
  case 8:
    return between(-70, 70);
  case 9:
    return between(0, 180);
  default:
    return scaled(-4, 3);
  }
}

/// In ulps. A wrong infinity, NaN or sign of zero is infinitely far off.
template <typename T>
long double errorOf(T result, long double exact) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(exact) || std::isnan(result))
    return std::isnan(exact) && std::isnan(result) ? 0 : INFINITY;
  if (std::signbit(result) != std::signbit(exact))
    return INFINITY;
  if (exact == 0 || std::isinf(exact) || std::isinf(result))
    return result == T(exact) ? 0 : INFINITY;
  int exponent = std::max(std::ilogb(exact) + 1, Limits::min_exponent);
  return std::ldexp(std::abs(result - exact), Limits::digits - exponent);
}

template <typename T>
void checkFunctions(const std::string &type, const std::string &suffix) {
  const char *wanted = std::getenv("MATH_SAMPLES");
  std::vector<T> xs(wanted ? std::stoul(wanted) : 20011), ys(xs.size());
  std::mt19937_64 random(1);
  for (auto [x, y] : zip(xs, ys))
    x = sample<T>(random), y = sample<T>(random);

  for (const std::string &cpu : runnableCpus()) {
    LLVMContext context;
    SMDiagnostic problem;
    std::unique_ptr<Module> module =
        parseAssemblyString(moduleText(type, suffix), problem, context);
    ASSERT_TRUE(module) << problem.getMessage().str();
    lowering::pinMath(*module);
    Runner scalars(*module, cpu, 0), lanes(*module, cpu, 2);
    ASSERT_GT(lanes.lanes, 0U) << cpu;
    for (const Case &each : allCases()) {
      auto run = [&](const Runner &runner) {
        std::vector<T> zs(xs.size());
        runner.find<void(const T *, const T *, T *, size_t)>("loop." + each.name())(
            xs.data(), ys.data(), zs.data(), zs.size());
        return zs;
      };
      // A function of one argument ignores the second.
      auto *reference = reinterpret_cast<long double (*)(long double, long double)>(
          dlsym(RTLD_DEFAULT, (each.function + "l").c_str()));
      std::tuple<long double, T, T> worst;
      for (auto [x, y, alone, inLane] : zip(xs, ys, run(scalars), run(lanes))) {
        ASSERT_EQ(errorOf(inLane, alone), 0)
            << each.name() << " of " << x << ", " << y << " on " << cpu;
        long double error = errorOf(alone, reference(x, each.exponent.value_or(y)));
        if (error > std::get<0>(worst))
          worst = {error, x, y};
      }
      auto [error, x, y] = worst;
      std::string report = formatv("{0} of {1:e17}, {2:e17} on {3} is off by {4:f3} ulp\n",
                                   each.name(), x, y, cpu, double(error));
      EXPECT_LT(error, 1) << report;
      if (wanted)
        std::cout << report;
    }
  }
}

TEST(Math, DoublesAreCloseAndTheSameInLanes) { checkFunctions<double>("double", ""); }
TEST(Math, FloatsAreCloseAndTheSameInLanes) { checkFunctions<float>("float", "f"); }

} // namespace
} // namespace ompjit::test
