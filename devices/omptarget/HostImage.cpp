#include "devices/omptarget/HostImage.h"

#include "devices/omptarget/Elf.h"
#include "support/Try.h"

#include <cstring>
#include <dlfcn.h>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

namespace ompjit::devices::omptarget {
namespace {

/// The system's loader knows nothing of the engine's symbols, nor of libraries that are opened
/// privately. It looks no further for a symbol that is hidden and absolute.
Status bindImports(std::string &file, const ObjectLoader &loader) {
  return forEachSymbol(file, [&](Elf64_Sym &symbol, const char *name) -> Status {
    if (symbol.st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol.st_info) != STB_GLOBAL)
      return {};
    OMPJIT_ASSIGN(found, loader({.entry = name}, {}));
    if (found->entry) {
      symbol.st_value = uintptr_t(found->entry);
      symbol.st_shndx = SHN_ABS;
      symbol.st_other = STV_HIDDEN;
    }
    return {};
  });
}

Status tryLoading(const Image &image) {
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

} // namespace

Result<std::string> prepareHostImage(const Image &image, const ObjectLoader &loader) {
  Image bound = image;
  OMPJIT_TRY(bindImports(bound.bytes, loader));
  OMPJIT_TRY(tryLoading(bound));
  return std::move(bound.bytes);
}

} // namespace ompjit::devices::omptarget
