#include "support/Try.h"
#include "tools/common/Text.h"
#include "tools/ompjit/Commands.h"

namespace ompjit::tools {

Status showDevices() {
  Table devices{{"DEVICE", "TARGET", "UNITS", "MEMORY", "MODEL"}};
  std::string problems;
  for (const PluginDescription &plugin : listDevices()) {
    for (const DeviceDescription &device : plugin.devices)
      devices.push_back({device.name, device.target, concat(device.computeUnits),
                         device.memory ? formatBytes(device.memory) : "-", device.model});
    if (!plugin.problem.empty())
      problems += concat(plugin.name, ": ", plugin.problem, "\n");
  }
  return writeOutput("-", concat(formatTable(devices), problems.empty() ? "" : "\n", problems));
}

Status showCache() {
  CacheDescription cache = describeCache();
  return writeOutput("-", formatTable({{"directory", cache.directory},
                                       {"entries", concat(cache.entries)},
                                       {"size", formatBytes(cache.bytes)},
                                       {"limit", formatBytes(cache.limit)}}));
}

} // namespace ompjit::tools
