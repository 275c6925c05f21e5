// Loading, linking and unloading, and engines under several threads.
#include "support/TemporaryFolder.h"
#include "tests/api/Support.h"

#include <filesystem>
#include <fstream>
#include <malloc.h>
#include <set>
#include <thread>

namespace ompjit::test {
namespace {

std::string returning(int value) {
  return "func.func @value() -> i32 { %v = arith.constant " + std::to_string(value) +
         " : i32 return %v : i32 }";
}

constexpr const char *caller = R"(
  func.func private @value() -> i32
  func.func @outer() -> i32 { %v = func.call @value() : () -> i32 return %v : i32 })";

int callOuter(const Module &module) { return must(must(module.find<int()>("outer"))()); }

TEST(Modules, CallEarlierOnesAndKeepThemLoaded) {
  Engine engine = engineOn("cpu");
  EXPECT_TRUE(
      failsWith(engine.loadString(caller, "caller.mlir"), ErrorKind::Symbol, "caller.mlir:3"));
  std::optional<Module> one = must(engine.loadString(returning(1)));
  Module first = must(engine.loadString(caller));
  one.reset();
  std::optional<Module> two = must(engine.loadString(returning(2)));
  EXPECT_EQ(callOuter(must(engine.loadString(caller))), 2);
  EXPECT_EQ(callOuter(first), 1);
  two.reset();
  EXPECT_EQ(callOuter(must(engine.loadString(caller))), 1);
  EXPECT_FALSE(engineOn("cpu").loadString(caller)) << "engines share nothing";
}

TEST(Modules, FromFilesOfOneNameEachNameTheirOwnLines) {
  TemporaryFolder folder = must(TemporaryFolder::create());
  Engine engine = engineOn("cpu");
  auto load = [&](const char *version, const char *preamble) {
    std::filesystem::create_directory(folder.path / version);
    std::string file = folder.path / version / "solver.f90";
    std::ofstream(file) << preamble << "open (10, file='absent', status='old')\nend\n";
    return must(engine.loadFile(file));
  };
  Module older = load("older", ""), newer = load("newer", "! One line more.\n");
  EXPECT_TRUE(failsWith(older.run({}), ErrorKind::Fault, "older/solver.f90:1"));
  EXPECT_TRUE(failsWith(newer.run({}), ErrorKind::Fault, "newer/solver.f90:2"));
}

TEST(Modules, ShareFortranModulesAndCommonBlocks) {
  Engine engine = engineOn("cpu");
  Module base = must(engine.loadString(R"(
    module counts
      integer, parameter :: factor = 100
      integer :: total = 1
    end
    subroutine fill
      common /shared/ n
      n = 20
    end)"));
  EXPECT_EQ(base.fortranModules(), std::vector<std::string>{"counts"});
  Module user = must(engine.loadString(R"(
    integer function outer()
      use counts
      common /shared/ n
      call fill
      outer = factor + n + total
    end)"));
  EXPECT_EQ(callOuter(user), 121);
}

TEST(Modules, CallTheHost) {
  Engine engine = engineOn("cpu");
  engine.define("value", +[] { return 5; });
  Module plain = must(engine.loadString(caller));
  int calls = 0;
  must(engine.defineCallback("value", std::function([&] { return ++calls + callOuter(plain); })));
  Module closure = must(engine.loadString(caller));
  EXPECT_EQ(callOuter(closure), 6);
  EXPECT_EQ(callOuter(closure), 7);
}

TEST(Modules, CallbacksGetArgumentsFromRegistersAndTheStack) {
  Engine engine = engineOn("cpu");
  using I = int64_t;
  must(
      engine.defineCallback("weigh", std::function([](I a, I b, I c, I d, I e, I f, I g, double x) {
                              return x * static_cast<double>(a + b + c + d + e + f + 10 * g);
                            })));
  Module module = must(engine.loadString(R"(
    func.func private @weigh(i64, i64, i64, i64, i64, i64, i64, f64) -> f64
    func.func @relay(%a: i64, %g: i64, %x: f64) -> f64 {
      %y = call @weigh(%a, %a, %a, %a, %a, %a, %g, %x) : (i64, i64, i64, i64, i64, i64, i64, f64) -> f64
      return %y : f64
    })"));
  EXPECT_EQ(must(must(module.find<double(I, I, double)>("relay"))(1, 2, 0.5)), 13);
}

TEST(Modules, RunConstructorsAndDestructors) {
  Engine engine = engineOn("cpu");
  std::string order;
  must(engine.defineCallback("a", std::function([&] { order += 'a'; })));
  must(engine.defineCallback("b", std::function([&] { order += 'b'; })));
  std::optional<Module> module = must(engine.loadString(R"(
    llvm.func @a()
    llvm.func @b()
    llvm.func @first() { llvm.call @a() : () -> () llvm.return }
    llvm.func @second() { llvm.call @b() : () -> () llvm.return }
    llvm.mlir.global_ctors ctors = [@second, @first], priorities = [200 : i32, 101 : i32], data = [#llvm.zero, #llvm.zero]
    llvm.mlir.global_dtors dtors = [@first], priorities = [65535 : i32], data = [#llvm.zero])"));
  EXPECT_EQ(order, "ab");
  module.reset();
  EXPECT_EQ(order, "aba");
}

struct Footprint {
  size_t heap = mallinfo2().uordblks;
  ptrdiff_t descriptors = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  ptrdiff_t mappings = [] {
    std::ifstream maps("/proc/self/maps");
    return std::count(std::istreambuf_iterator(maps), {}, '\n');
  }();
};

void expectFlatFootprint(const EngineOptions &options, int rounds) {
  Engine engine = must(Engine::create(options));
  auto run = [&](int count) {
    for (int i = 0; i < count; ++i) {
      Doubles x{2, 3};
      must(must(example(engine, "square.mlir").find<void(Out)>("square"))(x));
      ASSERT_EQ(x[1], 9);
    }
  };
  run(std::min(rounds,
               300)); // sim holds on to its latest blocks, to catch their use after release.
  Footprint before;
  run(rounds);
  constexpr size_t slack = 32768;
  // A compilation that was started ahead may still be running for the last module.
  Footprint after;
  for (int tries = 0; tries < 500 && after.heap > before.heap + slack; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    after = {};
  }
  EXPECT_LE(after.heap, before.heap + slack) << options.device;
  EXPECT_LE(after.mappings, before.mappings + 2) << options.device;
  EXPECT_EQ(after.descriptors, before.descriptors) << options.device;
}

TEST(Modules, UnloadingLeavesNothing) {
  expectFlatFootprint({.device = "cpu"}, 10'000);
  expectFlatFootprint({.device = "sim"}, 1'000);
  expectFlatFootprint({.device = "cpu", .cache = false}, 20);
}

TEST(Modules, ThreadsShareEnginesAndHaveTheirOwn) {
  Engine shared = engineOn("sim");
  auto square = must(example(shared, "square.mlir").find<void(Out)>("square"));
  std::vector<std::future<Doubles>> results(6);
  for (auto &result : results)
    result = std::async(std::launch::async, [&] {
      Doubles x{2, 3};
      must(square(x));
      for (const Engine &engine : {shared, engineOn("cpu")})
        must(must(example(engine, "square.mlir").find<void(Out)>("square"))(x));
      return x;
    });
  for (auto &result : results)
    EXPECT_EQ(result.get(), (Doubles{256, 6561}));
  EXPECT_EQ(shared.statistics().launches, 12U);
}

TEST(Modules, AsynchronousCallsRunInOrderAndOutliveTheirHandles) {
  Doubles x{1, 2}, y{0, 0};
  std::future<Result<double>> product;
  {
    Module blas = example(engineOn("sim"), "blas.f90");
    for (int i = 0; i < 3; ++i)
      must(blas.find<void(double, In, Out)>("axpy")).async(1, x, y);
    product = must(blas.find<double(In, In)>("dot")).async(x, y);
  }
  EXPECT_EQ(must(product.get()), 15);
}

TEST(Modules, ObserverHearsOfCompilationAndKernels) {
  std::set<std::string> categories;
  Engine engine = must(Engine::create(
      {.device = "sim", .profile = true, .cache = false, .observer = [&](const Event &event) {
         categories.emplace(event.category);
       }}));
  Doubles x{2};
  Module module = example(engine, "square.mlir");
  must(must(module.find<void(Out)>("square"))(x));
  EXPECT_EQ(categories, (std::set<std::string>{"compile", "copy from device", "copy to device",
                                               "kernel", "step"}));
  Report report = engine.report();
  ASSERT_EQ(report.kernels.size(), 1U);
  EXPECT_EQ(report.kernels[0].variants.at(0).launches, 1U);
}

TEST(Modules, PinnedValuesGetVariantsOfTheirOwn) {
  Engine engine = must(Engine::create({.device = "cpu", .cache = false}));
  Module blas = example(engine, "blas.f90");
  must(blas.pin("a"));
  EXPECT_FALSE(blas.exempt("nothing"));
  Doubles x{1}, y{0};
  for (double a : {2, 3, 2})
    must(must(blas.find<void(double, In, Out)>("axpy"))(a, x, y));
  EXPECT_EQ(y[0], 7);
  EXPECT_EQ(engine.statistics().kernelsCompiled, 2U);
}

} // namespace
} // namespace ompjit::test
