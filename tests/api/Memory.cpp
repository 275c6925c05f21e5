// Residency and device buffers.
#include "tests/api/Support.h"

namespace ompjit::test {
namespace {

TEST(Memory, ResidentArraysMoveOnlyWhenAsked) {
  Engine engine = engineOn("sim");
  auto square = must(example(engine, "square.mlir").find<void(Out)>("square"));
  Doubles x{2, 3};
  {
    Residency kept = must(engine.keep(Out(x)));
    EXPECT_NE(kept.deviceAddress(), x.data());
    must(square(x));
    must(square(x));
    EXPECT_EQ(x, (Doubles{2, 3}));
    EXPECT_EQ(engine.statistics().copiesToDevice, 1U);
    EXPECT_EQ(engine.statistics().copiesFromDevice, 0U);
    must(kept.updateHost());
    EXPECT_EQ(x, (Doubles{16, 81}));
    x[0] = 5;
    must(kept.updateDevice());
    must(square(x));
  }
  EXPECT_EQ(x, (Doubles{25, 6561}));
}

TEST(Memory, AStridedArrayLeavesItsGapsAlone) {
  Engine engine = engineOn("sim");
  auto axpy = must(example(engine, "blas.f90").find<void(double, In, View<double>)>("axpy"));
  Doubles x{1, 1}, y{10, 0, 20};
  View<double> ends(y.data(), {2}, {2});
  Residency kept = must(engine.keep(Array::of(ends)));
  must(axpy(1, x, ends));
  y[1] = 7;
  must(kept.end());
  EXPECT_EQ(y, (Doubles{11, 7, 21}));
}

TEST(Memory, BuffersPassAsArrays) {
  for (const char *device : {"cpu", "sim"}) {
    Engine engine = engineOn(device);
    Doubles x{1, 2, 3};
    DeviceBuffer buffer = must(engine.allocate(sizeof(double) * x.size()));
    must(buffer.write(std::as_bytes(Out(x))));
    must(must(example(engine, "square.mlir").find<void(Out)>("square"))(
        buffer.as<double>().last(2)));
    must(buffer.read(std::as_writable_bytes(Out(x))));
    EXPECT_EQ(x, (Doubles{1, 4, 9})) << device;
    EXPECT_TRUE(failsWith(buffer.write(std::as_bytes(Out(x)), 1), ErrorKind::Input, "do not fit"));
  }
}

TEST(Memory, RefusalsLeaveTheEngineWorking) {
  Engine engine = engineOn("sim");
  EXPECT_TRUE(failsWith(engine.allocate(size_t{1} << 60, "huge"), ErrorKind::OutOfMemory, "huge"));
  Doubles x{1, 2, 3};
  Residency part = must(engine.keep(Out(x).first(2)));
  EXPECT_TRUE(failsWith(engine.keep(Out(x), Transfer::To, "whole"), ErrorKind::Mapping, "whole"));
  must(part.end());
  must(engine.keep(Out(x)));
}

} // namespace
} // namespace ompjit::test
