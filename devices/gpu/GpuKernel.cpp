#include "devices/gpu/GpuKernel.h"

#include "devices/support/Settings.h"

#include <sstream>

namespace ompjit::devices::gpu {

GpuKernel::GpuKernel(Context &context, const Image &image) : LoadedKernel(image), context(context) {
  suspect.name = name;
  context.watch(suspect);
}

GpuKernel::~GpuKernel() {
  if (auto scope = context.enterToClean(); scope && module) {
    (void)context.wait(); // The next operation reports a fault.
    context.driver.moduleUnload(module);
  }
  context.forget(suspect);
}

Status GpuKernel::load(const Image &image) {
  OMPJIT_HOLD(context.enter());
  if (image.unboundedStack) {
    // The driver sizes every other stack itself. It reserves this for all threads the GPU can hold.
    OMPJIT_ASSIGN(stack, readSetting("OMPJIT_STACK_SIZE", 8 << 10, 1, 512 << 10));
    OMPJIT_TRY(context.check(context.driver.raiseStackSize(stack),
                             "make room for recursion (OMPJIT_STACK_SIZE)"));
  }
  bytes = image.bytes;
  std::string log(4096, 0);
  int options[] = {jitErrorLog, jitErrorLogSize};
  void *values[] = {log.data(), reinterpret_cast<void *>(log.size() - 1)};
  Handle loaded = nullptr;
  if (Status status =
          context.check(context.driver.moduleLoad(&loaded, bytes.c_str(), 2, options, values),
                        concat("load the kernel ", name).c_str());
      !status) {
    std::istringstream lines(log.c_str()); // NOLINT: the text ends at its first zero.
    for (std::string line; std::getline(lines, line);)
      status.error().notes.push_back(line);
    return status;
  }
  module = loaded;
  OMPJIT_TRY(context.check(context.driver.moduleFunction(&function, module, name.c_str()),
                           concat("find the kernel ", name, " in its image").c_str()));
  return measure();
}

Status GpuKernel::measure() {
  auto check = [&](Code code) { return context.check(code, "read a kernel's attributes"); };
  const Driver &driver = context.driver;
  int threads = 0, shared = 0, registerCount = 0;
  OMPJIT_TRY(check(driver.functionAttribute(&threads, functionMaxThreads, function)));
  OMPJIT_TRY(check(driver.functionAttribute(&shared, functionSharedBytes, function)));
  OMPJIT_TRY(check(driver.functionAttribute(&registerCount, functionRegisters, function)));
  maxThreads = std::min<unsigned>(threads, context.info.maxThreads);
  teamMemory = shared;
  registers = registerCount;

  unsigned mostResident = 0;
  for (unsigned steps = 1; (steps - 1) * step < maxThreads; ++steps) {
    unsigned size = std::min(steps * step, maxThreads);
    int teams = 0;
    OMPJIT_TRY(check(driver.occupancy(&teams, function, size, 0)));
    occupancy[steps] = teams;
    if (size * teams >= mostResident &&
        (size % context.info.target.warpWidth == 0 || size == maxThreads)) {
      mostResident = size * teams;
      bestThreads = size;
    }
  }
  return {};
}

unsigned GpuKernel::residentTeams(unsigned threads) const {
  return threads > maxThreads ? 0
                              : occupancy[(threads + step - 1) / step] * context.info.computeUnits;
}

Status GpuKernel::start(const Launch &launch, std::span<uint64_t> slots, Handle stream) {
  if (launch.location && !located) {
    context.locate(suspect, *launch.location);
    located = true;
  }
  void *unused = nullptr;
  void *parameters[1 + abi::maxDirectSlots];
  parameters[0] = &unused;
  for (size_t i = 0; i < slots.size(); ++i)
    parameters[1 + i] = &slots[i];
  auto call = [&] {
    return context.driver.launch(function, launch.teams, 1, 1, launch.threads, 1, 1, 0, stream,
                                 parameters, nullptr);
  };

  // Asking for the thread's context would double the calls. In the wrong one, the driver either
  // takes the stream's or refuses the launch.
  if (!context.likelyCurrent() || call() != success) {
    OMPJIT_HOLD(context.enter());
    OMPJIT_TRY(context.check(call(), "launch a kernel"));
  }
  if (stream == context.stream)
    suspect.lastLaunch.store(context.submit(), std::memory_order_relaxed);
  return {};
}

} // namespace ompjit::devices::gpu
