#include "devices/hip/HipDriver.h"

#include "abi/KernelAbi.h"

namespace ompjit::devices::hip {

static std::atomic<bool> ended = false;

static Result<Library> openRuntime() {
  const char *root = std::getenv("ROCM_PATH");
  std::vector<std::string> names;
  for (const std::string &folder : {std::string(), concat(root ? root : "/opt/rocm", "/lib/")})
    for (int major : {7, 6, 5})
      names.push_back(concat(folder, "libamdhip64.so.", major));
  Result<Library> library = Library::open(names, "libamdhip64.so of ROCm 5, 6 or 7");
  // The runtime's static objects are younger than the application's, so they are destroyed first.
  if (library && library->isNew)
    std::atexit([] { ended = true; });
  return library;
}

Result<std::shared_ptr<gpu::Driver>> HipDriver::open() {
  OMPJIT_ASSIGN(library, openRuntime());
  auto driver = std::make_shared<HipDriver>();
#define OMPJIT_BIND_OWN(member, symbol, ...) library.bind(driver->member, #symbol);
#define OMPJIT_BIND_SHARED(member, cuda, hip, ...) library.bind(driver->member, #hip);
  OMPJIT_GPU_SYMBOLS(OMPJIT_BIND_SHARED)
  OMPJIT_HIP_SYMBOLS(OMPJIT_BIND_OWN)
  bool since6 = library.find("hipGetDevicePropertiesR0600");
  library.bind(driver->properties,
               since6 ? "hipGetDevicePropertiesR0600" : "hipGetDeviceProperties");
  driver->archOffset = since6 ? archOffsetSince6 : archOffsetBefore6;
  if (library.find("hipDeviceSetLimit"))
    library.bind(driver->setLimit, "hipDeviceSetLimit");
  OMPJIT_TRY(library.complete());
  return driver;
}

bool HipDriver::hasEnded() const { return ended; }

std::string HipDriver::explain(Code code) const {
  if (ended)
    return "the runtime has shut down; destroy each engine before 'main' returns";
  std::string_view name = errorName(code), text = errorText(code);
  return name == text ? std::string(name) : concat(text, " (", name, ")");
}

Status HipDriver::describe(int device, DeviceInfo &info) const {
  int runtimeVersion = 0, warp = 0, units = 0, threads = 0, pageable = 0;
  alignas(8) char record[propertiesRoom] = {};
  OMPJIT_TRY(check(version(&runtimeVersion), "read the runtime's version"));
  OMPJIT_TRY(check(properties(record, device), "read a GPU's properties"));
  OMPJIT_TRY(readAttributes(device, {{warpWidth, &warp},
                                     {multiprocessors, &units},
                                     {maxBlockThreads, &threads},
                                     {pageableMemoryAccess, &pageable}}));
  std::string arch = record + archOffset;
  if (!arch.starts_with("gfx"))
    return makeError(ErrorKind::Device, "the HIP runtime names no AMD architecture for ",
                     info.name);

  // Every ROCm 5 loads version 4 of the code object format, and every later one version 5.
  constexpr int rocm6 = 60'000'000;
  info.target = {TargetKind::Amdgpu, arch, unsigned(warp), runtimeVersion < rocm6 ? 4U : 5U};
  info.reachesHostMemory = pageable;
  info.computeUnits = units;
  info.maxThreads = std::min<unsigned>(threads, abi::maxTeamThreads);
  info.maxTeams = UINT32_MAX / info.maxThreads; // A dispatch counts all its threads in 32 bits.
  return {};
}

static int deviceOf(Handle context) { return int(intptr_t(context)) - 1; }

Code HipDriver::retainContext(Handle *context, int device) const {
  *context = reinterpret_cast<Handle>(intptr_t(device) + 1);
  return gpu::success;
}

Code HipDriver::currentContext(Handle *context) const {
  int device = 0;
  Code code = getDevice(&device);
  return code == gpu::success ? retainContext(context, device) : code;
}

Code HipDriver::setContext(Handle context) const { return setDevice(deviceOf(context)); }

Code HipDriver::raiseStackSize(size_t bytes) const {
  // Older runtimes have no such limit. Their code objects reserve a fixed stack for recursion.
  size_t now = 0;
  if (!setLimit || getLimit(&now, limitStackSize) != gpu::success || now >= bytes)
    return gpu::success;
  return setLimit(limitStackSize, bytes);
}

Code HipDriver::copyRows(Event::Kind direction, const Rows &rows, Handle stream) const {
  bool in = direction == Event::CopyIn;
  return copy2D(in ? rows.device : rows.host, rows.pitch, in ? rows.host : rows.device, rows.pitch,
                rows.bytes, rows.count, in ? copyToDevice : copyToHost, stream);
}

Code HipDriver::copyPeer(void *to, Handle toContext, const void *from, Handle fromContext,
                         size_t bytes, Handle stream) const {
  return copyBetween(to, deviceOf(toContext), from, deviceOf(fromContext), bytes, stream);
}

} // namespace ompjit::devices::hip
