// A program that clang has compiled for offloading lends its mapped data to a JIT kernel.
// Usage: ahead-of-time square.mlir
#include <ompjit/ompjit.h>

#include <iostream>

template <typename T>
static T check(ompjit::Result<T> result) {
  if (!result) {
    std::cerr << result.error().str() << '\n';
    std::exit(1);
  }
  if constexpr (!std::is_void_v<T>)
    return std::move(*result);
}

int main(int argc, char **argv) {
  ompjit::Engine engine = check(ompjit::Engine::create({.device = "omptarget:0"}));
  ompjit::Module module = check(engine.loadFile(argc > 1 ? argv[1] : "square.mlir"));
  auto square = check(module.find<void(std::span<double>)>("square"));

  double x[3] = {1, 2, 3};
#pragma omp target data map(tofrom : x) device(0)
  {
#pragma omp target teams distribute parallel for device(0)
    for (int i = 0; i < 3; ++i)
      x[i] += 1;

    check(square(std::span(x))); // It finds x on the device, and so copies nothing.
    std::cout << "on the host: " << x[0] << ' ' << x[1] << ' ' << x[2] << '\n';
  }
  std::cout << "copied back: " << x[0] << ' ' << x[1] << ' ' << x[2] << '\n';
}
