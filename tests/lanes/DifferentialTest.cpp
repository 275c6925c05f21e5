// Random loop bodies must give what they give at -O0, for every width of vector.
// LANES_SEEDS=FIRST:COUNT runs other seeds than the usual ones.

#include "RandomLoop.h"
#include "Runner.h"

#include "llvm/IR/InstIterator.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>
#include <span>
#include <sys/mman.h>

namespace ompjit::test {
namespace {

/// An array that ends where an unreadable page begins.
template <typename T>
class Fenced : public std::span<T> {
public:
  explicit Fenced(size_t count) : bytes(llvm::alignTo(count * sizeof(T), page) + page) {
    start = static_cast<char *>(
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(start + bytes - page, page, PROT_NONE);
    std::span<T>::operator=({reinterpret_cast<T *>(start + bytes - page) - count, count});
  }
  Fenced(const Fenced &) = delete;
  ~Fenced() { munmap(start, bytes); }

private:
  static constexpr size_t page = 4096;
  size_t bytes;
  char *start;
};

struct Outcome {
  std::vector<double> outputs;
  int64_t integerSum = 0;
  double realSum = 0;
};

Outcome run(const Runner &runner, Extents extents, unsigned seed) {
  std::mt19937 random(seed);
  size_t cells = extents.rows * extents.columns;
  Fenced<double> reals(tableSize), outputs(6 * cells);
  Fenced<int32_t> integers(tableSize), permutation(cells);
  Fenced<float> triples(3 * cells);
  auto fraction = [&] { return double(random() % 2001) / 1000 - 1; };
  std::ranges::generate(reals, fraction);
  std::ranges::generate(outputs, fraction);
  std::ranges::generate(triples, fraction);
  std::ranges::generate(integers, std::ref(random));
  std::iota(permutation.begin(), permutation.end(), 0);
  std::ranges::shuffle(permutation, random);

  Outcome outcome;
  runner.find<RandomKernel>("kernel")(reals.data(), integers.data(), permutation.data(),
                                      triples.data(), outputs.data(), &outcome.integerSum,
                                      &outcome.realSum, extents.rows, extents.columns);
  outcome.outputs.assign(outputs.begin(), outputs.end());
  return outcome;
}

void expectSame(const Outcome &expected, const Outcome &actual) {
  auto [wanted, got] =
      std::ranges::mismatch(expected.outputs, actual.outputs, [](double a, double b) {
        return a == b || (std::isnan(a) && std::isnan(b));
      });
  EXPECT_TRUE(wanted == expected.outputs.end())
      << "output " << wanted - expected.outputs.begin() << " is " << *got << ", not " << *wanted;
  EXPECT_EQ(expected.integerSum, actual.integerSum);
  EXPECT_NEAR(expected.realSum, actual.realSum, 1e-7);
}

TEST(Lanes, RandomLoopsMatchUnoptimisedCode) {
  unsigned first = 0, count = 60, widened = 0;
  if (const char *seeds = getenv("LANES_SEEDS")) {
    auto [from, many] = llvm::StringRef(seeds).split(':');
    ASSERT_FALSE(from.getAsInteger(10, first) || many.getAsInteger(10, count));
  }
  std::vector<std::string> cpus = runnableCpus();
  constexpr Extents shapes[] = {{1, 1}, {5, 67}, {37, 3}, {2, 300}, {9, 32}, {0, 5}, {3, 0}};

  for (unsigned seed = first; seed < first + count; ++seed) {
    // The widest gets half of the seeds.
    const std::string &cpu =
        cpus[std::min<size_t>(std::array{2, 1, 2, 0, 2, 1}[seed % 6], cpus.size() - 1)];
    SCOPED_TRACE("seed " + std::to_string(seed) + " on " + cpu);
    llvm::LLVMContext context;
    Runner plain(*makeRandomLoop(context, seed, {}), cpu, 0);
    Runner general(*makeRandomLoop(context, seed, {}), cpu, 2);
    widened += general.lanes > 0;
    for (Extents extents : shapes)
      expectSame(run(plain, extents, seed), run(general, extents, seed));

    // A variant that knows the extents adds in the same order.
    Extents extents = shapes[seed % 5];
    Outcome exact = run(Runner(*makeRandomLoop(context, seed, extents), cpu, 2), extents, seed);
    expectSame(run(plain, extents, seed), exact);
    EXPECT_EQ(exact.realSum, run(general, extents, seed).realSum);
  }
  EXPECT_GE(widened, count / 3) << "too few loops got lanes for this test to mean much";
}

} // namespace
} // namespace ompjit::test
