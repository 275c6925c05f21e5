#include "devices/omptarget/HostImage.h"

#include "support/Try.h"

#include <cstring>
#include <dlfcn.h>
#include <elf.h>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

namespace ompjit::devices::omptarget {
namespace {

/// The `T`s in `size` bytes at `offset`; none unless they lie in the file.
template <typename T>
std::span<T> view(std::string &file, uint64_t offset, uint64_t size) {
  if (offset > file.size() || size > file.size() - offset || offset % alignof(T))
    return {};
  return {reinterpret_cast<T *>(file.data() + offset), size / sizeof(T)};
}

/// The system's loader knows nothing of the engine's symbols, nor of libraries that are opened
/// privately. It looks no further for a symbol that is hidden and absolute.
Status bindImports(std::string &file, const ObjectLoader &loader) {
  std::span header = view<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr));
  if (header.empty())
    return {}; // The trial says what is wrong.
  std::span sections =
      view<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
  for (const Elf64_Shdr &table : sections) {
    if (table.sh_type != SHT_DYNSYM || table.sh_link >= sections.size())
      continue;
    std::span names =
        view<char>(file, sections[table.sh_link].sh_offset, sections[table.sh_link].sh_size);
    for (Elf64_Sym &symbol : view<Elf64_Sym>(file, table.sh_offset, table.sh_size)) {
      if (symbol.st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol.st_info) != STB_GLOBAL ||
          symbol.st_name >= names.size())
        continue;
      OMPJIT_ASSIGN(found, loader({.entry = &names[symbol.st_name]}, {}));
      if (!found->entry)
        continue;
      symbol.st_value = uintptr_t(found->entry);
      symbol.st_shndx = SHN_ABS;
      symbol.st_other = STV_HIDDEN;
    }
  }
  return {};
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
