#include "devices/Plugins.h"

#include "devices/cpu/Cpu.h"
#include "devices/cuda/CudaDriver.h"
#include "devices/gpu/Diagnosis.h"
#include "devices/gpu/GpuDevice.h"
#include "devices/hip/HipDriver.h"
#include "devices/omptarget/Omptarget.h"
#include "devices/sim/Sim.h"
#include "devices/support/Settings.h"

#include <algorithm>
#include <unistd.h>

namespace ompjit::devices {
namespace {

using Devices = std::vector<std::unique_ptr<Device>>;

template <typename Vendor>
Result<Devices> openGpus(const ObjectLoader & /*loader*/) {
  OMPJIT_ASSIGN(driver, Vendor::open());
  return gpu::openDevices(driver);
}

struct Plugin {
  std::string_view name;
  Result<Devices> (*open)(const ObjectLoader &);
  bool isGpu = false;
  const char *needs = nullptr; ///< "auto" loads no large runtime unless this file exists.
};

constexpr const char *amdDeviceFile = "/dev/kfd";

constexpr Plugin plugins[] = {
    {"cpu", cpu::openDevices},
    {"sim", sim::openDevices},
    {"cuda", openGpus<cuda::CudaDriver>, true},
    {"hip", openGpus<hip::HipDriver>, true, amdDeviceFile},
    {"omptarget", omptarget::openDevices},
};

/// The process's rank among those that its MPI launcher started on this machine.
uint64_t localRank() {
  // Slurm's is last, since the other launchers may run inside one of its tasks.
  for (const char *name :
       {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
        "PALS_LOCAL_RANKID", "JSM_NAMESPACE_LOCAL_RANK", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"})
    if (const char *text = std::getenv(name))
      if (std::optional<uint64_t> rank = parseNumber(text))
        return *rank;
  return 0;
}

DeviceSet chooseByRank(Devices devices) {
  unsigned chosen = localRank() % devices.size();
  return {std::move(devices), chosen};
}

std::string whyAbsent(const Plugin &plugin, const Error &error) {
  bool unexplained = plugin.isGpu && error.kind == ErrorKind::Environment;
  std::string diagnosis = unexplained ? gpu::diagnose(plugin.name) : "";
  return diagnosis.empty() ? error.cause : concat(error.cause, "; ", diagnosis);
}

/// Whether the compiler has nothing for it, as for a workstation's old display card.
bool isTooOld(const TargetDescription &target) {
  return target.kind == TargetKind::Nvptx ? target.arch.size() == 5 && target.arch < "sm_70"
                                          : target.arch[3] == '7' || target.arch[3] == '8';
}

Result<DeviceSet> openBest(const ObjectLoader &loader) {
  std::string warning;
  for (const Plugin &plugin : plugins) {
    if (!plugin.isGpu || (plugin.needs && access(plugin.needs, F_OK) != 0))
      continue;
    Result<Devices> devices = plugin.open(loader);
    if (devices) {
      DeviceSet set = chooseByRank(std::move(*devices));
      const DeviceInfo &gpu = set.devices[set.chosen]->info();
      if (!isTooOld(gpu.target))
        return set;
      warning = concat("running on cpu, since ", gpu.name, " is too old: it is ", gpu.target.arch);
    } else if (devices.error().kind != ErrorKind::Environment) {
      warning = concat("running on cpu, since ", plugin.name, " fails: ", devices.error().cause);
    }
  }
  OMPJIT_ASSIGN(host, cpu::openDevices(loader));
  return DeviceSet{std::move(host), 0, warning};
}

/// libomptarget passes over a driver that it cannot use, in silence, and offers the CPU instead.
std::string warnOfMissedGpu(const DeviceInfo &device) {
  if (device.target.kind != TargetKind::HostOffload)
    return "";
  constexpr const char *start = "omptarget runs on the CPU, since libomptarget cannot use the ";
  if (openGpus<cuda::CudaDriver>({}))
    return concat(start, "NVIDIA driver: it needs CUDA 12.4 or newer, under the name libcuda.so");
  if ((access(amdDeviceFile, F_OK) == 0 || hip::HipDriver::isLoaded()) &&
      openGpus<hip::HipDriver>({}))
    return concat(start, "AMD GPU: it needs ROCm's libhsa-runtime64.so on the loader's path");
  return "";
}

} // namespace

std::vector<PluginReport> findDevices() {
  std::vector<PluginReport> reports;
  for (const Plugin &plugin : plugins) {
    PluginReport &report = reports.emplace_back(std::string(plugin.name));
    if (Result<Devices> devices = plugin.open({}))
      for (const auto &device : *devices)
        report.devices.push_back(device->info());
    else
      report.problem = whyAbsent(plugin, devices.error());
  }
  return reports;
}

Result<DeviceSet> openDevices(std::string_view name, const ObjectLoader &loader) {
  if (name == "auto")
    return openBest(loader);

  size_t colon = name.find(':');
  bool numbered = colon != std::string_view::npos;
  std::optional<uint64_t> number = numbered ? parseNumber(name.substr(colon + 1)) : std::nullopt;
  const Plugin *plugin = std::ranges::find(plugins, name.substr(0, colon), &Plugin::name);
  if (plugin == std::end(plugins) || (numbered && !number)) {
    Error error = makeError(ErrorKind::Device, "there is no device '", name, "'");
    error.notes.emplace_back(
        "the choices are auto, cpu, sim[:N], cuda[:N], hip[:N] and omptarget[:N]");
    return error;
  }

  Result<Devices> devices = plugin->open(loader);
  if (!devices)
    return makeError(
        devices.error().kind == ErrorKind::Input ? ErrorKind::Input : ErrorKind::Device,
        "the device '", name, "' is not available: ", whyAbsent(*plugin, devices.error()));
  if (number && *number >= devices->size())
    return makeError(ErrorKind::Device, "there is no device '", name, "': ", plugin->name, " has ",
                     devices->size(), ", numbered from 0");
  DeviceSet set = chooseByRank(std::move(*devices));
  set.chosen = number.value_or(set.chosen);
  set.warning = warnOfMissedGpu(set.devices.front()->info());
  return set;
}

} // namespace ompjit::devices
