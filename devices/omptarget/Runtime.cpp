#include "devices/omptarget/Runtime.h"

#include <cstring>
#include <link.h>
#include <memory>
#include <sys/mman.h>
#include <unistd.h>

namespace ompjit::devices::omptarget {

static Result<Runtime *> openRuntime() {
  const std::string names[] = {"libomptarget.so.22.1", OMPJIT_LLVM_LIB "/libomptarget.so.22.1"};
  OMPJIT_ASSIGN(library, Library::open(names));
  auto runtime = std::make_unique<Runtime>();
#define OMPJIT_BIND(member, symbol, ...) library.bind(runtime->member, #symbol);
  OMPJIT_OMPTARGET_SYMBOLS(OMPJIT_BIND)
  OMPJIT_TRY(library.complete());
  runtime->init();
  runtime->initDevices();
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

/// The files that the x86-64 plugin has written images to and loaded.
static std::set<std::string> loadedTemporaries() {
  std::set<std::string> files;
  dl_iterate_phdr(
      [](dl_phdr_info *object, size_t, void *found) {
        if (std::string_view(object->dlpi_name).starts_with("/tmp/tmpfile_"))
          static_cast<std::set<std::string> *>(found)->insert(object->dlpi_name);
        return 0;
      },
      &files);
  return files;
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
  std::set<std::string> before = loadedTemporaries();
  registerLibrary(&kept.descriptor);
  // A device loads new images at its next use. That must happen under this lock, and in time for
  // the files to be removed.
  for (int device = 0; device < devices; ++device)
    mappedPointer(&kept, device);
  for (const std::string &file : loadedTemporaries())
    if (!before.contains(file))
      unlink(file.c_str());
  return &kept;
}

Status checkHostImage(const Image &image) {
  auto failure = [&](const char *reason) {
    return makeError(ErrorKind::Device, "omptarget cannot load the kernel ", image.entry, ": ",
                     reason);
  };
  if (access("/tmp", W_OK) != 0)
    return failure("libomptarget writes each image to /tmp, which is not writable");

  // The loader knows a library by its path, so two trials must not share a descriptor's number.
  static std::mutex oneAtATime;
  std::lock_guard lock(oneAtATime);
  std::unique_ptr<FILE, int (*)(FILE *)> file(fdopen(memfd_create("kernel", MFD_CLOEXEC), "w"),
                                              fclose);
  if (!file ||
      fwrite(image.bytes.data(), 1, image.bytes.size(), file.get()) != image.bytes.size() ||
      fflush(file.get()) != 0)
    return failure(std::strerror(errno));

  std::string path = concat("/proc/self/fd/", fileno(file.get()));
  void *trial = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!trial) {
    const char *reason = dlerror();
    return failure(std::string_view(reason).starts_with(path + ": ") ? reason + path.size() + 2
                                                                     : reason);
  }
  bool hasEntry = dlsym(trial, image.entry.c_str());
  dlclose(trial);
  return hasEntry ? Status() : failure("its image has no such symbol");
}

} // namespace ompjit::devices::omptarget
