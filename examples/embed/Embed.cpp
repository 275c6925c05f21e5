// Usage: embed FOLDER [DEVICE], where the folder holds square.mlir and blas.f90.
#include <ompjit/ompjit.h>

#include <iostream>
#include <vector>

namespace {

void check(const ompjit::Status &status) {
  if (!status) {
    std::cerr << status.error().str() << '\n';
    std::exit(1);
  }
}

template <typename T>
T check(ompjit::Result<T> result) {
  if (!result)
    check(ompjit::Status(result.error()));
  return std::move(*result);
}

void callMlir(const ompjit::Engine &engine, const std::string &folder) {
  ompjit::Module module = check(engine.loadFile(folder + "/square.mlir"));
  auto square = check(module.find<void(std::span<double>)>("square"));

  std::vector<double> x{1, 2, 3};
  check(square(x));
  std::cout << "squares: " << x[0] << ' ' << x[1] << ' ' << x[2] << '\n';
}

void callFortran(const ompjit::Engine &engine, const std::string &folder) {
  using In = std::span<const double>;
  using Out = std::span<double>;
  ompjit::Module blas = check(engine.loadFile(folder + "/blas.f90"));
  auto axpy = check(blas.find<void(double, In, Out)>("axpy"));
  auto dot = check(blas.find<double(In, In)>("blas::dot"));
  auto gemv = check(blas.find<void(ompjit::View<const double, 2>, In, Out)>("gemv"));

  std::vector<double> matrix{1, 2, 3, 4, 5, 6}, ones(3, 1), sums(2);
  check(gemv({matrix.data(), {2, 3}, ompjit::Order::RowMajor}, ones, sums));
  std::cout << "row sums: " << sums[0] << ' ' << sums[1] << '\n';

  std::vector<double> x(1000, 1), y(1000, 0);
  ompjit::Residency keptX = check(engine.keep(In(x), ompjit::Transfer::To));
  ompjit::Residency keptY = check(engine.keep(Out(y), ompjit::Transfer::ToFrom));
  for (int step = 0; step < 10; ++step)
    check(axpy(0.5, x, y)); // Copies nothing.
  std::future<ompjit::Result<double>> product = dot.async(x, y);
  std::cout << "dot: " << check(product.get()) << '\n';
  check(keptY.end()); // Copies y back.
  std::cout << "y: " << y[0] << '\n';
}

void callBack(const ompjit::Engine &engine) {
  std::vector<int> seen;
  check(engine.defineCallback("note", std::function([&](int value) { seen.push_back(value); })));
  ompjit::Module module = check(engine.loadString(R"(
    func.func private @note(i32)
    func.func @twice(%value: i32) {
      func.call @note(%value) : (i32) -> ()
      func.call @note(%value) : (i32) -> ()
      return
    })"));
  check(check(module.find<void(int)>("twice"))(7));
  std::cout << "callbacks: " << seen.size() << '\n';
}

} // namespace

int main(int count, char **words) {
  std::string folder = count > 1 ? words[1] : ".";
  ompjit::EngineOptions options;
  options.device = count > 2 ? words[2] : "auto";
  ompjit::Engine engine = check(ompjit::Engine::create(options));

  callMlir(engine, folder);
  callFortran(engine, folder);
  callBack(engine);
  std::cout << "launches: " << engine.statistics().launches << '\n';
}
