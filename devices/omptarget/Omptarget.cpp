#include "devices/omptarget/Omptarget.h"

#include "devices/cpu/Grid.h"
#include "devices/cuda/CudaDriver.h"
#include "devices/gpu/GpuKernel.h"
#include "devices/hip/HipDriver.h"
#include "devices/mapping/HostData.h"
#include "devices/mapping/Rules.h"
#include "devices/omptarget/Elf.h"
#include "devices/omptarget/HostImage.h"
#include "devices/omptarget/SharedTable.h"
#include "devices/support/KernelResources.h"
#include "devices/support/Parameters.h"

#include <unordered_set>

namespace ompjit::devices::omptarget {
namespace {

struct RegisteredKernel final : LoadedKernel {
  using LoadedKernel::LoadedKernel;
  unsigned residentTeams(unsigned threads) const override {
    return trial ? trial->residentTeams(threads) : 0;
  }

  const void *id = nullptr;
  std::unique_ptr<gpu::GpuKernel> trial;
};

/// Memory and launches, which are the same on all of libomptarget's devices and always wait.
class OmptargetDevice : public Device {
public:
  OmptargetDevice(Runtime &runtime, int number, int count, DeviceInfo info)
      : description(std::move(info)), runtime(runtime), number(number), count(count) {
    description.name = concat("omptarget:", number);
    description.model += ", through libomptarget";
    description.ownsMemory = !runtime.mapsInPlace(0);
    description.reachesHostMemory |= !description.ownsMemory;
  }
  ~OmptargetDevice() override {
    resources.reset();
    auto use = runtime.use();
    for (void *block : allocations)
      runtime.free(block, number);
  }

  const DeviceInfo &info() const override { return description; }
  DataEnvironment &data() override {
    return description.ownsMemory ? static_cast<DataEnvironment &>(table) : hostData;
  }

  Result<void *> allocate(const Allocation &request) final {
    auto use = runtime.use();
    void *block = request.bytes > description.memory
                      ? nullptr
                      : runtime.allocate(std::max<size_t>(request.bytes + request.skew, 1), number);
    if (!block)
      return outOfMemory(request, description);
    std::lock_guard lock(mutex);
    allocations.insert(block);
    return static_cast<char *>(block) + request.skew;
  }
  void release(void *address) final {
    auto use = runtime.use();
    std::lock_guard lock(mutex);
    if (allocations.erase(Allocation::unskewed(address)))
      runtime.free(Allocation::unskewed(address), number);
  }

  Status copyIn(void *device, const void *host, size_t bytes) final {
    return copy(device, number, host, runtime.host, bytes);
  }
  Status copyOut(void *host, const void *device, size_t bytes) final {
    return copy(host, runtime.host, device, number, bytes);
  }
  Status copyWithin(void *to, const void *from, size_t bytes) final {
    return copy(to, number, from, number, bytes);
  }
  Status copyFrom(void *to, Device &source, const void *from, size_t bytes) final {
    auto *peer = dynamic_cast<OmptargetDevice *>(&source);
    return peer ? copy(to, number, from, peer->number, bytes)
                : Device::copyFrom(to, source, from, bytes);
  }

  Status wait() final { return {}; }
  Result<Log> takeLog() final { return resources->takeLog(); }

protected:
  /// Its caller holds `runtime.use()`.
  Status run(const Launch &launch, uint32_t teams, uint32_t threads, std::span<uint64_t> slots) {
    std::vector<int64_t> sizes(slots.size(), sizeof(uint64_t));
    std::vector<int64_t> types(slots.size(), mapLiteral | mapParameter);
    auto **values = reinterpret_cast<void **>(slots.data());
    KernelArguments arguments{.count = uint32_t(slots.size()),
                              .bases = values,
                              .begins = values,
                              .sizes = sizes.data(),
                              .types = types.data(),
                              .teams = {teams, 1, 1},
                              .threads = {threads, 1, 1}};
    Activity::Scope scope(activity, launch.event());
    if (runtime.launch(nullptr, number, teams, threads,
                       static_cast<RegisteredKernel *>(launch.kernel)->id, &arguments) != 0)
      return makeError(ErrorKind::Device, "libomptarget refused to run a kernel on ",
                       description.name);
    return {};
  }

  DeviceInfo description;
  Runtime &runtime;
  int number, count;
  std::optional<KernelResources> resources{std::in_place, *this};

private:
  Status copy(void *to, int toDevice, const void *from, int fromDevice, size_t bytes) {
    auto use = runtime.use();
    if (bytes && runtime.copy(to, from, bytes, 0, 0, toDevice, fromDevice) != 0)
      return makeError(ErrorKind::Device, "libomptarget could not copy ", bytes, " bytes for ",
                       description.name);
    return {};
  }

  std::mutex mutex;
  std::unordered_set<void *> allocations;
  SharedTable table{*this, runtime, number};
  HostData hostData{description};
};

/// libomptarget calls a kernel on one thread, from which ompjit spreads the grid.
class HostDevice final : public OmptargetDevice {
public:
  HostDevice(Runtime &runtime, int number, int count, DeviceInfo info, ObjectLoader loader)
      : OmptargetDevice(runtime, number, count, std::move(info)), loader(std::move(loader)) {}

  Result<std::unique_ptr<LoadedKernel>> load(const Image &image) override {
    OMPJIT_ASSIGN(bytes, prepareHostImage(image, loader));
    auto kernel = std::make_unique<RegisteredKernel>(image);
    kernel->maxThreads = description.maxThreads;
    kernel->id = runtime.add(bytes, image.entry, count);
    return kernel;
  }

  Status launch(const Launch &launch) override {
    struct Call {
      const Launch &launch;
      unsigned workers;
      std::shared_lock<std::shared_mutex> use;
      Status status;
    } call{launch, description.computeUnits, runtime.use()};
    auto *spread = +[](void *argument, abi::HostEntry entry) {
      auto &call = *static_cast<Call *>(argument);
      // A long kernel must not hold up the loading of others, and one that stops never returns.
      call.use.unlock();
      call.status = cpu::runGrid(entry, call.launch, call.workers);
      call.use.lock();
    };
    uint64_t slots[] = {uint64_t(spread), uint64_t(&call)};
    OMPJIT_TRY(run(launch, 1, 1, slots));
    return call.status;
  }

private:
  ObjectLoader loader;
};

/// The vendor's driver describes the GPU, and tries each image before libomptarget can abort on it.
class GpuDevice final : public OmptargetDevice {
public:
  GpuDevice(Runtime &runtime, int number, int count, DeviceInfo info,
            std::shared_ptr<gpu::Driver> driver)
      : OmptargetDevice(runtime, number, count, std::move(info)),
        context(std::move(driver), number, description) {}

  Result<std::unique_ptr<LoadedKernel>> load(const Image &image) override {
    Image assembled = image;
    {
      OMPJIT_HOLD(context.enter());
      OMPJIT_ASSIGN(bytes, context.driver.assemble(image.bytes));
      assembled.bytes = std::move(bytes);
    }
    auto trial = std::make_unique<gpu::GpuKernel>(context, assembled);
    OMPJIT_TRY(trial->load(assembled));
    // The trial has raised the limit of a CUDA context, but libomptarget does not go through HIP.
    if (trial->recursiveStack && description.target.kind == TargetKind::Amdgpu)
      OMPJIT_TRY(setAmdStackSize(assembled.bytes, image.entry, trial->recursiveStack));
    auto kernel = std::make_unique<RegisteredKernel>(image);
    static_cast<LoadedKernel &>(*kernel) = *trial;
    kernel->trial = std::move(trial);
    kernel->id = runtime.add(assembled.bytes, image.entry, count);
    return kernel;
  }

  Status launch(const Launch &launch) override {
    OMPJIT_TRY(launch.check(launch.kernel->maxThreads, description.maxTeams));
    OMPJIT_HOLD(resources->prepare(launch));
    return withDirectSlots(*this, launch.slots, [&](std::span<uint64_t> slots) -> Status {
      OMPJIT_HOLD(context.enter()); // libomptarget launches in whatever context the thread has.
      auto use = runtime.use();
      return run(launch, launch.teams, launch.threads, slots);
    });
  }

private:
  gpu::Context context;
};

/// The name of the libomptarget plugin that owns a device.
std::string pluginOf(Runtime &runtime, int number) {
  auto use = runtime.use();
  std::string uid = runtime.deviceUid(number);
  return uid.substr(0, uid.find('-'));
}

} // namespace

Result<std::vector<std::unique_ptr<Device>>> openDevices(const ObjectLoader &loader) {
  OMPJIT_ASSIGN(runtime, Runtime::get());
  if (runtime->host == 0)
    return makeError(ErrorKind::Environment,
                     "libomptarget offers no device; is OMP_TARGET_OFFLOAD 'disabled'?");
  std::string plugin = pluginOf(*runtime, 0);
  int count = 1;
  while (count < runtime->host && pluginOf(*runtime, count) == plugin)
    ++count;
  runtime->settle(count);

  std::vector<std::unique_ptr<Device>> devices;
  if (plugin == "x86_64") {
    DeviceInfo info = cpu::describeHost();
    info.target.kind = TargetKind::HostOffload;
    for (int number = 0; number < count; ++number)
      devices.push_back(std::make_unique<HostDevice>(*runtime, number, count, info, loader));
    return devices;
  }

  if (plugin != "CUDA" && plugin != "AMDGPU")
    return makeError(ErrorKind::Unsupported, "ompjit has no compiler for libomptarget's ", plugin,
                     " devices");
  OMPJIT_ASSIGN(driver, plugin == "CUDA" ? cuda::CudaDriver::open() : hip::HipDriver::open());
  OMPJIT_ASSIGN(gpus, driver->listDevices());
  if (gpus.size() != size_t(count))
    return makeError(ErrorKind::Device, "libomptarget sees ", count, " GPUs but their driver ",
                     gpus.size(), ", so they cannot be matched");
  count = std::ranges::find_if(gpus, [&](auto &gpu) { return gpu.target != gpus[0].target; }) -
          gpus.begin();
  for (int number = 0; number < count; ++number) {
    if (plugin == "AMDGPU")
      gpus[number].target.isaVersion = 5; // libomptarget takes no older code object.
    devices.push_back(std::make_unique<GpuDevice>(*runtime, number, count, gpus[number], driver));
  }
  return devices;
}

} // namespace ompjit::devices::omptarget
