#include "ompjit/System.h"

#include "devices/Plugins.h"
#include "engine/Boundary.h"
#include "engine/api/Describe.h"
#include "engine/cache/DiskCache.h"
#include "engine/link/FortranRuntime.h"

#include "llvm/Config/llvm-config.h"

namespace ompjit {

DeviceDescription engine::describe(const devices::DeviceInfo &info) {
  std::string target = info.target.arch;
  if (target.empty())
    target = info.target.kind == TargetKind::Sim ? "sim" : "cpu";
  return {info.name, info.model, target, info.ownsMemory, info.computeUnits, info.memory};
}

std::string version() { return OMPJIT_VERSION " (LLVM " LLVM_VERSION_STRING ")"; }

std::vector<PluginDescription> listDevices() {
  std::vector<PluginDescription> plugins;
  for (const devices::PluginReport &report : devices::findDevices()) {
    plugins.push_back({.name = report.plugin, .problem = report.problem});
    for (const devices::DeviceInfo &info : report.devices)
      plugins.back().devices.push_back(engine::describe(info));
  }
  return plugins;
}

CacheDescription describeCache(const std::string &directory) {
  return engine::DiskCache(directory).describe();
}

Status clearCache(const std::string &directory) { return engine::DiskCache(directory).clear(); }

void flushOutput() { engine::flushProgramOutput(); }

void setFatalHandler(FatalHandler handler) { engine::installFatalHandler(handler); }

} // namespace ompjit
