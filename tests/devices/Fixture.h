// Opens a plugin's devices, the GPUs on their mock drivers.
#pragma once

#include "devices/Plugins.h"
#include "tests/mock/Control.h"

#include <algorithm>
#include <gtest/gtest.h>

#define ASSERT_OK(result) ASSERT_TRUE(ompjit::test::succeeded(result))
#define EXPECT_OK(result) EXPECT_TRUE(ompjit::test::succeeded(result))
/// Expects an error of this kind, whose full text holds each of the strings.
#define EXPECT_ERROR(result, kind, ...)                                                            \
  EXPECT_TRUE(ompjit::test::failed(result, ErrorKind::kind, {__VA_ARGS__}))

/// Runs a suite on each of these plugins.
#define ON_PLUGINS(Suite, ...)                                                                     \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(__VA_ARGS__),                                  \
                           [](const auto &test) { return test.param; })

namespace ompjit::test {

using namespace devices;
using enum mapping::Flag;

template <typename T>
testing::AssertionResult succeeded(const Result<T> &result) {
  return result ? testing::AssertionSuccess() : testing::AssertionFailure() << result.error().str();
}

template <typename T>
testing::AssertionResult failed(const Result<T> &result, ErrorKind kind,
                                std::initializer_list<std::string> parts) {
  if (result)
    return testing::AssertionFailure() << "it succeeded";
  std::string text = result.error().str();
  bool matches = result.error().kind == kind;
  for (const std::string &part : parts)
    matches &= text.find(part) != std::string::npos;
  return testing::AssertionResult(matches) << text;
}

/// Sets an environment variable for as long as it lives.
class Setting {
public:
  Setting(const char *name, const char *value) : name(name) { setenv(name, value, 1); }
  ~Setting() { unsetenv(name); }

private:
  const char *name;
};

/// The mock that serves "cuda" or "hip".
mock::Control &mockOf(std::string_view plugin);

template <typename T>
MapEntry entryOf(T *first, size_t count, uint32_t flags, const char *name = "a") {
  return {.begin = reinterpret_cast<char *>(first),
          .size = count * sizeof(T),
          .flags = flags,
          .name = name};
}

/// At the end it checks that the mock saw no broken rule, and has everything back.
class PluginTest : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override { open(); }
  void TearDown() override;
  /// Closes the devices and opens them again.
  void open();

  Device &device(unsigned number = 0) { return *set.devices.at(number); }
  /// Whether kernels run as a GPU's or `sim`'s, with the device's own heap and log.
  bool hasDeviceState();

  /// The image of one of Kernels.cpp, for launches with this many slots of its own.
  Image imageOf(const std::string &kernel, size_t slots, Image needs = {}, size_t stackBytes = 0);
  std::unique_ptr<LoadedKernel> load(const std::string &kernel, size_t slots, Image needs = {},
                                     unsigned number = 0);
  Status launch(Launch launch, std::vector<uint64_t> own, unsigned number = 0);

  Status enter(std::vector<MapEntry> entries) { return device().data().enter(entries); }
  Status exit(std::vector<MapEntry> entries) { return device().data().exit(entries); }
  Status update(std::vector<MapEntry> entries) { return device().data().update(entries); }
  bool present(const void *host) { return device().data().find(host); }

  /// Device memory that holds `values`.
  template <typename T>
  T *upload(const std::vector<T> &values, unsigned number = 0) {
    void *address = *device(number).allocate({values.size() * sizeof(T)});
    EXPECT_OK(device(number).copyIn(address, values.data(), values.size() * sizeof(T)));
    uploads.emplace_back(number, address);
    return static_cast<T *>(address);
  }
  template <typename T>
  std::vector<T> download(const T *address, size_t count, unsigned number = 0) {
    std::vector<T> values(count);
    EXPECT_OK(device(number).copyOut(values.data(), address, count * sizeof(T)));
    return values;
  }
  /// Reads or writes the device's copy of a mapped variable.
  template <typename T>
  T peek(const T &host) {
    return download(static_cast<T *>(device().data().find(&host)), 1)[0];
  }
  template <typename T>
  void poke(T &host, T value) {
    EXPECT_OK(device().copyIn(device().data().find(&host), &value, sizeof value));
  }

  DeviceSet set;
  mock::Control *driver = nullptr; ///< Null unless the devices are a mock's.

private:
  void close();

  std::vector<std::pair<unsigned, void *>> uploads;
};

} // namespace ompjit::test
