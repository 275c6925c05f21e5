// On every kind of CPU, a math function has the same bits in any lane as it has alone.
#include "Runner.h"

#include "abi/LibraryFunctions.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

#include <cmath>
#include <gtest/gtest.h>
#include <random>

using namespace llvm;

namespace ompjit::test {
namespace {

/// A loop over the C function {0}, whose type is {1} and whose arguments are {2}.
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
  %z = call {1} @{0}({2})
  store {1} %z, ptr %z.at
  %next = add nsw i64 %i, 1
  br label %test, !llvm.loop !0
exit:
  ret void
}
declare {1} @{0}({2})
)";

/// Ordinary values lie beside ones of any size, which take other paths through a routine.
template <typename T>
std::vector<T> sample(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<T> values(4099);
  for (T &value : values) {
    int range = random() % 8 ? 4 : std::numeric_limits<T>::max_exponent + 20;
    value = std::ldexp(std::uniform_real_distribution<T>(-1, 2)(random),
                       std::uniform_int_distribution(-range, range)(random));
  }
  return values;
}

template <typename T>
void compareLanesWithScalars(const std::string &type, const char *suffix) {
  std::string text = "!0 = distinct !{!0, !1}\n!1 = !{!\"ompjit.independent\", i32 1}\n";
  std::vector<std::string> names;
  for (const abi::LibraryFunction &function : abi::library::math)
    if (function.has(abi::LibraryFunction::HasVectorForm)) {
      bool isBinary = is_contained({"atan2", "hypot", "pow"}, function.name);
      names.push_back(std::string(function.name) + suffix);
      text +=
          formatv(loop, names.back(), type, type + " %x" + (isBinary ? ", " + type + " %y" : ""));
    }
  const std::vector<T> xs = sample<T>(1), ys = sample<T>(2);
  for (const std::string &cpu : runnableCpus()) {
    LLVMContext context;
    SMDiagnostic problem;
    std::unique_ptr<Module> module = parseAssemblyString(text, problem, context);
    ASSERT_TRUE(module) << problem.getMessage().str();
    Runner scalars(*module, cpu, 0), lanes(*module, cpu, 2);
    ASSERT_GT(lanes.lanes, 0U) << cpu;
    for (const std::string &name : names) {
      auto run = [&](const Runner &runner) {
        std::vector<T> zs(xs.size());
        runner.find<void(const T *, const T *, T *, size_t)>("loop." + name)(xs.data(), ys.data(),
                                                                             zs.data(), zs.size());
        return zs;
      };
      for (auto [x, y, alone, inLane] : zip(xs, ys, run(scalars), run(lanes)))
        ASSERT_TRUE(alone == inLane || (std::isnan(alone) && std::isnan(inLane)))
            << name << " of " << x << ", " << y << " on " << cpu;
    }
  }
}

TEST(Math, DoublesAreTheSameInLanes) { compareLanesWithScalars<double>("double", ""); }
TEST(Math, FloatsAreTheSameInLanes) { compareLanesWithScalars<float>("float", "f"); }

} // namespace
} // namespace ompjit::test
