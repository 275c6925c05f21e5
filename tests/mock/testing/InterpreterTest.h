// Runs kernels that Clang has compiled through a mock driver's own functions. Each kernel takes
// `(const double *in, double *out, int count)`.
#pragma once

#include "tests/mock/Control.h"
#include "tests/mock/core/Kernel.h"
#include "tests/mock/testing/Formulas.h"

#include <cmath>
#include <fstream>
#include <gtest/gtest.h>

namespace ompjit::mock {

constexpr int threads = 128, count = 1024;

class InterpreterTest : public testing::TestWithParam<std::string> {
protected:
  /// A driver's names for its functions.
  struct Api {
    const char *library, *allocate, *free, *load, *findKernel, *launch, *wait;
  };

  InterpreterTest(const Api &api, const std::string &path, size_t inputs, size_t outputs)
      : api(api), driver(load(api.library)), in(inputs), out(outputs) {
    for (size_t i = 0; i < inputs; ++i)
      in[i] = 9 * std::sin(i + 0.5);
    std::ifstream file(path, std::ios::binary);
    image.assign(std::istreambuf_iterator(file), {});
  }
  ~InterpreterTest() override { EXPECT_EQ(driver.takeViolations(), std::vector<std::string>()); }

  /// Makes a GPU current, once the driver has been reset.
  virtual void open() = 0;

  template <typename... Arguments>
  int call(const char *function, Arguments... arguments) const {
    void *address = dlsym(dlopen(api.library, RTLD_NOW), function);
    return reinterpret_cast<int (*)(Arguments...)>(address)(arguments...);
  }

  /// Returns the driver's result, and leaves what it printed in `messages`.
  int run(const std::string &name, Dim3 grid = {count / threads}, Dim3 team = {threads}) {
    void *kernel = nullptr, *none = nullptr;
    double *input = nullptr, *output = nullptr;
    int size = count;
    void *parameters[] = {&input, &output, &size};
    driver.reset();
    open();
    call(api.allocate, &input, in.size() * sizeof(double));
    call(api.allocate, &output, out.size() * sizeof(double));
    std::ranges::copy(in, input);
    std::fill_n(output, out.size(), 0);

    testing::internal::CaptureStderr();
    int code = module ? ok : call(api.load, &module, image.c_str(), 0, none, none);
    if (code == ok)
      code = call(api.findKernel, &kernel, module, name.c_str());
    if (code == ok)
      code = call(api.launch, kernel, grid.x, grid.y, grid.z, team.x, team.y, team.z,
                  unsigned(threads * sizeof(double)), none, parameters, none);
    if (code == ok)
      code = call(api.wait, none);
    messages = testing::internal::GetCapturedStderr();
    std::copy_n(output, out.size(), out.begin());
    call(api.free, input);
    call(api.free, output);
    if (code != ok) // The kernel may have left the module's variables in any state.
      module = nullptr;
    return code;
  }

  void expectFailure(const char *name, Code code, const char *part, Dim3 grid = {count / threads},
                     Dim3 team = {threads}) {
    EXPECT_EQ(run(name, grid, team), code) << name << ": " << messages;
    EXPECT_NE(messages.find(part), std::string::npos) << name << ": " << messages;
  }

  void compare(const char *name, void (*formula)(double, int, double *), double tolerance) {
    ASSERT_EQ(run(name), ok) << messages;
    for (int i = 0; i < count; ++i) {
      double wanted[formulas::mostResults] = {};
      formula(in[i], i, wanted);
      for (int k = 0; k < formulas::mostResults; ++k)
        ASSERT_NEAR(out[i * formulas::mostResults + k], wanted[k], tolerance * std::abs(wanted[k]))
            << name << ", formula " << k << ", thread " << i;
    }
  }

  std::vector<double> first(int results, int from = 0) const {
    return {out.begin() + from, out.begin() + from + results};
  }

  const Api api;
  Control &driver;
  std::string image, messages;
  void *module = nullptr; ///< Null until `image` is loaded.
  std::vector<double> in, out;
};

} // namespace ompjit::mock
