#include "devices/omptarget/Runtime.h"

#include <link.h>
#include <memory>
#include <unistd.h>

namespace ompjit::devices::omptarget {

static Result<Runtime *> openRuntime() {
  // libomptarget opens "libomp.so" by that name, and a second copy aborts the process. This tells
  // the loader that an installed ompjit's own copy has that name too, if it is the one in use.
  dlopen("libomp.so", RTLD_LAZY | RTLD_NOLOAD);
  const std::string names[] = {"libomptarget.so.22.1", OMPJIT_LLVM_LIB "/libomptarget.so.22.1"};
  OMPJIT_ASSIGN(library, Library::open(names));
  auto runtime = std::make_unique<Runtime>();
#define OMPJIT_BIND(member, symbol, ...) library.bind(runtime->member, #symbol);
  OMPJIT_OMPTARGET_SYMBOLS(OMPJIT_BIND)
  OMPJIT_TRY(library.complete());
  runtime->init();
  runtime->initDevices();
  // It decides on an APU's zero-copy mode whenever something is registered. That must not first
  // happen for a kernel whose data are already mapped.
  static OffloadEntry none;
  static Descriptor nothing{0, nullptr, &none, &none};
  runtime->registerLibrary(&nothing);
  runtime->host = runtime->deviceCount();
  return runtime.release();
}

Result<Runtime *> Runtime::get() {
  static const Result<Runtime *> runtime = openRuntime();
  return runtime;
}

const char *Runtime::keep(const std::string &text) {
  std::lock_guard lock(textsMutex);
  return texts.insert(text).first->c_str();
}

bool Runtime::mapsInPlace(int device) {
  auto lock = use();
  char probe = 0;
  void *address = &probe;
  int64_t size = sizeof probe, type = 0;
  dataBegin(nullptr, device, 1, &address, &address, &size, &type, nullptr, nullptr);
  bool hasCopy = mappedPointer(address, device);
  dataEnd(nullptr, device, 1, &address, &address, &size, &type, nullptr, nullptr);
  return !hasCopy;
}

void Runtime::settle(int devices) {
  std::unique_lock lock(mutex);
  loadImages(devices);
}

void Runtime::loadImages(int devices) {
  // A device loads new images at its next use, whatever that is.
  for (int device = 0; device < devices; ++device)
    mappedPointer(this, device);
  dl_iterate_phdr(
      [](dl_phdr_info *object, size_t, void *runtime) {
        if (std::string_view(object->dlpi_name).starts_with("/tmp/tmpfile_") &&
            static_cast<Runtime *>(runtime)->removed.insert(object->dlpi_name).second)
          unlink(object->dlpi_name);
        return 0;
      },
      this);
}

const void *Runtime::add(const std::string &bytes, const std::string &entry, int devices) {
  std::unique_lock lock(mutex);
  auto [found, isNew] = images.try_emplace({entry, bytes});
  auto &[name, elf] = found->first;
  Registration &kept = found->second;
  if (!isNew)
    return &kept;

  kept.entry = {.id = &kept, .name = name.c_str()};
  kept.image = {elf.data(), elf.data() + elf.size(), &kept.entry, &kept.entry + 1};
  kept.descriptor = {1, &kept.image, &kept.entry, &kept.entry + 1};
  registerLibrary(&kept.descriptor);
  loadImages(devices);
  return &kept;
}

} // namespace ompjit::devices::omptarget
