#include "devices/gpu/Diagnosis.h"

#include "support/Try.h"

#include <algorithm>
#include <fstream>
#include <unistd.h>

namespace ompjit::devices::gpu {
namespace {

namespace fs = std::filesystem;

struct Vendor {
  const char *name, *pciId, *kernelDriver, *deviceFile, *group, *libraries;
  std::vector<const char *> filters; ///< Variables that hide GPUs.
};

Vendor vendorOf(std::string_view plugin) {
  if (plugin == "cuda")
    return {"NVIDIA",
            "0x10de",
            "nvidia",
            "/dev/nvidiactl",
            "video",
            "install the driver's libraries, or give them to the container",
            {"CUDA_VISIBLE_DEVICES"}};
  return {"AMD",
          "0x1002",
          "amdgpu",
          "/dev/kfd",
          "render",
          "install a ROCm that supports it, or set ROCM_PATH",
          {"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}};
}

std::string firstWord(const fs::path &file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

/// The sysfs folder of the vendor's first display controller or accelerator.
fs::path findCard(const Vendor &vendor, const fs::path &root) {
  std::error_code ignored;
  std::vector<fs::path> cards;
  for (const fs::path &card : fs::directory_iterator(root / "sys/bus/pci/devices", ignored)) {
    if (firstWord(card / "vendor") != vendor.pciId)
      continue;
    if (std::string kind = firstWord(card / "class");
        kind.starts_with("0x03") || kind.starts_with("0x12"))
      cards.push_back(card);
  }
  return cards.empty() ? fs::path() : std::ranges::min(cards);
}

} // namespace

std::string diagnose(std::string_view plugin, const fs::path &root) {
  Vendor vendor = vendorOf(plugin);
  fs::path card = findCard(vendor, root);
  if (card.empty())
    return "";
  std::string found = concat("there is an ", vendor.name, " GPU at PCI ", card.filename().string());

  std::error_code ignored;
  std::string bound = fs::read_symlink(card / "driver", ignored).filename();
  if (bound.empty())
    return concat(found, ", but the kernel module '", vendor.kernelDriver, "' is not loaded");
  if (bound != vendor.kernelDriver)
    return concat(found, ", but the kernel module '", bound, "' holds it, not '",
                  vendor.kernelDriver, "'");

  fs::path file = root / fs::path(vendor.deviceFile).relative_path();
  if (!fs::exists(file, ignored))
    return concat(found, ", but ", vendor.deviceFile,
                  " is missing, as in a container that was started without the GPU");
  if (access(file.c_str(), R_OK | W_OK) != 0)
    return concat(found, ", but this user may not open ", vendor.deviceFile,
                  "; that usually takes the group '", vendor.group, "'");

  for (const char *filter : vendor.filters)
    if (const char *value = std::getenv(filter))
      return concat(found, ", but ", filter, " is '", value, "', which may hide it");
  return concat(found, ": ", vendor.libraries);
}

} // namespace ompjit::devices::gpu
