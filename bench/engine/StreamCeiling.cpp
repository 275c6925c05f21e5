// Usage: stream-ceiling FOLDER, where the folder holds the suite's harness.f90 and streams.F90.
//
// The five STREAM kernels beside the best loops that could be written for them by hand. The two
// take turns on the same arrays, since a shared machine's bandwidth changes from one second to the
// next.
#include <ompjit/ompjit.h>

#include <algorithm>
#include <cstdio>

namespace {

constexpr size_t length = 16'000'000, lanes = 8, turns = 60;
using Vector [[gnu::vector_size(lanes * sizeof(double))]] = double;
using In = std::span<const double>;
using Out = std::span<double>;

struct Line {
  Vector values;
};

template <typename Value>
void stream(std::vector<Line> &to, Value value) {
#pragma omp parallel
  {
#pragma omp for nowait
    for (size_t i = 0; i < length / lanes; ++i)
      __builtin_nontemporal_store(value(i), &to[i].values);
    __builtin_ia32_sfence();
  }
}

double dot(const std::vector<Line> &b, const std::vector<Line> &c) {
  double total = 0;
#pragma omp parallel reduction(+ : total)
  {
    Vector sums{};
#pragma omp for nowait
    for (size_t i = 0; i < length / lanes; ++i)
      sums += b[i].values * c[i].values;
    for (size_t lane = 0; lane < lanes; ++lane)
      total += sums[lane];
  }
  return total;
}

double secondsOf(const std::function<void()> &work) {
  auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void compare(const char *name, int arrays, const std::function<void()> &kernel,
             const std::function<void()> &byHand) {
  std::vector<double> own, ceiling, fractions;
  for (size_t turn = 0; turn < turns; ++turn) {
    own.push_back(secondsOf(kernel));
    ceiling.push_back(secondsOf(byHand));
    fractions.push_back(ceiling.back() / own.back());
  }
  std::ranges::sort(fractions);
  double gigabytes = 1e-9 * arrays * length * sizeof(double);
  std::printf("%-6s best %5.1f GB/s, by hand %5.1f GB/s; median fraction %.2f\n", name,
              gigabytes / std::ranges::min(own), gigabytes / std::ranges::min(ceiling),
              fractions[turns / 2]);
}

} // namespace

int main(int count, char **arguments) {
  std::string folder = count > 1 ? arguments[1] : ".";
  ompjit::Result<ompjit::Engine> engine = ompjit::Engine::create({.device = "cpu"});
  auto module =
      !engine ? engine.error()
              : engine->loadFiles(std::array{folder + "/harness.f90", folder + "/streams.F90"});
  if (!module) {
    std::fprintf(stderr, "%s\n", module.error().str().c_str());
    return 1;
  }
  auto copy = *module->find<void(Out, In)>("copy");
  auto mul = *module->find<void(Out, In, double)>("mul");
  auto add = *module->find<void(Out, In, In)>("add");
  auto triad = *module->find<void(Out, In, In, double)>("triad");
  auto product = *module->find<void(In, In, double &)>("dot");

  std::vector<Line> a(length / lanes), b(a.size(), {Vector{} + 0.5}), c(a.size(), {Vector{} + 3});
  auto numbers = [](std::vector<Line> &lines) {
    return Out(reinterpret_cast<double *>(lines.data()), length);
  };
  Out x = numbers(a), y = numbers(b), z = numbers(c);
  double own = 0, byHand = 0;
  compare(
      "copy", 2, [&] { (void)copy(x, y); },
      [&] { stream(a, [&](size_t i) { return b[i].values; }); });
  compare(
      "mul", 2, [&] { (void)mul(x, y, 3); },
      [&] { stream(a, [&](size_t i) { return 3 * b[i].values; }); });
  compare(
      "add", 3, [&] { (void)add(x, y, z); },
      [&] { stream(a, [&](size_t i) { return b[i].values + c[i].values; }); });
  compare(
      "triad", 3, [&] { (void)triad(x, y, z, 3); },
      [&] { stream(a, [&](size_t i) { return b[i].values + 3 * c[i].values; }); });
  compare("dot", 2, [&] { (void)product(y, z, own); }, [&] { byHand = dot(b, c); });

  std::ranges::fill(x, 0);
  bool isRight = triad(x, y, z, 3) && std::ranges::count(x, 9.5) == length && own == byHand;
  return isRight ? 0 : 1;
}
