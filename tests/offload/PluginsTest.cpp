// What the plugins do that takes the compiler or the engine to show.
#include "devices/omptarget/Elf.h"
#include "ompjit/dlpack.h"
#include "ompjit/ompjit.h"
#include "support/TemporaryFolder.h"
#include "support/Try.h"
#include "tests/mock/Control.h"

#include <fstream>
#include <gtest/gtest.h>

namespace ompjit {
namespace {

TEST(Plugins, AnyGpuBorrowsAManagedTensor) {
  mock::load(MOCK_CUDA);
  Result<Engine> engine = Engine::create({.device = "cuda:1", .cache = false});
  ASSERT_TRUE(engine) << engine.error().str();
  double value = 0;
  int64_t size = 1;
  DLTensor tensor{&value, {kDLCUDAManaged, 0}, 1, {kDLFloat, 64, 1}, &size};
  EXPECT_TRUE(borrow(*engine, tensor));
  tensor.device.device_type = kDLCUDA;
  EXPECT_FALSE(borrow(*engine, tensor));
}

TEST(Plugins, AnAmdKernelsDescriptorTakesAnotherStackSize) {
  Source source{"one.f90", "subroutine one(x)\n!$omp target map(x)\nx = 1\n!$omp end target\nend"};
  Result<std::string> image = emit({&source, 1}, {.target = "gfx90a", .stage = Stage::Binary});
  ASSERT_TRUE(image) << image.error().str();
  EXPECT_FALSE(devices::omptarget::setAmdStackSize(*image, "absent", 12345));
  ASSERT_TRUE(devices::omptarget::setAmdStackSize(*image, "one_l2", 12345));

  Result<TemporaryFolder> folder = TemporaryFolder::create();
  ASSERT_TRUE(folder);
  std::string file = folder->path / "one.hsaco";
  std::ofstream(file) << *image;
  std::string shows = concat(OBJDUMP " -D --disassemble-symbols=one_l2.kd ", file,
                             " | grep -q 'private_segment_fixed_size 12345'");
  EXPECT_EQ(std::system(shows.c_str()), 0); // NOLINT(bugprone-command-processor)
}

} // namespace
} // namespace ompjit
