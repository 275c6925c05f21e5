#include "tests/devices/Fixture.h"

#include "support/Try.h"
#include "tests/devices/Kernels.h"

#include <fstream>

namespace ompjit::test {

mock::Control &mockOf(std::string_view plugin) {
  return mock::load(plugin == "hip" ? MOCK_HIP : MOCK_CUDA);
}

static Result<std::unique_ptr<LinkedObject>> link(const Image &image, std::span<const Symbol>) {
  if (!image.bytes.empty() && image.bytes != "object")
    return makeError(ErrorKind::Device, "cannot link ", image.entry);
  auto object = std::make_unique<LinkedObject>();
  object->entry = reinterpret_cast<void *>(findKernel(image.entry));
  return object;
}

void PluginTest::open() {
  close();
  bool throughLibomptarget = GetParam() == "omptarget" && std::getenv("EXPECT_LIBOMPTARGET_GPU");
  if (GetParam() == "cuda" || GetParam() == "hip" || throughLibomptarget)
    driver = &mockOf(GetParam());
  Setting several("OMPJIT_SIM_DEVICES", "2");
  Result<DeviceSet> opened = openDevices(GetParam(), link);
  ASSERT_OK(opened);
  set = std::move(*opened);
  if (GetParam() == "omptarget")
    ASSERT_EQ(device().info().target.kind,
              throughLibomptarget ? TargetKind::Nvptx : TargetKind::HostOffload);
}

void PluginTest::close() {
  for (auto [number, address] : std::exchange(uploads, {}))
    device(number).release(address);
  set = {};
}

void PluginTest::TearDown() {
  close();
  if (!driver)
    return;
  EXPECT_EQ(driver->takeViolations(), std::vector<std::string>());
  if (GetParam() != "omptarget") // libomptarget keeps its streams and images.
    EXPECT_EQ(driver->liveResources(), 0U);
  driver->reset();
}

bool PluginTest::hasDeviceState() {
  TargetKind kind = device().info().target.kind;
  return kind != TargetKind::Cpu && kind != TargetKind::HostOffload;
}

/// Runs a grid on a mock, one thread after another.
static int runOnMock(abi::HostEntry entry, size_t own, const mock::Grid &grid) {
  std::vector<uint64_t> slots(grid.parameters.begin() + 1, grid.parameters.end());
  if (slots.size() < abi::headerSlots + own) {
    const auto *spilled = reinterpret_cast<const uint64_t *>(slots.back());
    slots.pop_back();
    slots.insert(slots.end(), spilled, spilled + own);
  }
  abi::ThreadPlace place{.teams = grid.teams, .threads = grid.threads};
  for (place.team = 0; place.team < place.teams; ++place.team)
    for (place.thread = 0; place.thread < place.threads; ++place.thread)
      entry(&place, slots.data());
  return 0;
}

Image PluginTest::imageOf(const std::string &kernel, size_t slots, Image image, size_t stackBytes) {
  image.entry = kernel + "Kernel";
  TargetKind kind = device().info().target.kind;
  if (kind == TargetKind::HostOffload) {
    std::ifstream file(TEST_KERNELS);
    image.bytes.assign(std::istreambuf_iterator<char>(file), {});
  } else if (driver) {
    size_t direct = abi::headerSlots + (abi::headerSlots + slots > abi::maxDirectSlots ? 1 : slots);
    image.bytes = mock::describeStandIn(image.entry, 1 + direct, 512, stackBytes);
    driver->define(image.entry, std::bind_front(runOnMock, findKernel(image.entry), slots));
  } else {
    image.bytes = "object";
  }
  return image;
}

std::unique_ptr<LoadedKernel> PluginTest::load(const std::string &kernel, size_t slots, Image needs,
                                               unsigned number) {
  auto loaded = device(number).load(imageOf(kernel, slots, std::move(needs)));
  EXPECT_OK(loaded);
  return std::move(*loaded);
}

Status PluginTest::launch(Launch launch, std::vector<uint64_t> own, unsigned number) {
  own.insert(own.begin(), abi::headerSlots, 0);
  launch.slots = own;
  return device(number).launch(launch);
}

} // namespace ompjit::test
