#include "engine/support/Files.h"

#include "support/Try.h"

#include "llvm/ADT/ScopeExit.h"

#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace ompjit::engine {

Result<std::string> readAll(int descriptor, const std::string &name) {
  struct stat status{};
  size_t expected = fstat(descriptor, &status) == 0 ? status.st_size : 0;
  std::string bytes;
  size_t used = 0;
  while (std::max(used, expected) <= maxFileBytes) {
    if (used == bytes.size())
      bytes.resize(std::min(std::max(expected + 1, 2 * used + 4096), maxFileBytes + 1));
    ssize_t count = read(descriptor, bytes.data() + used, bytes.size() - used);
    if (count < 0 && errno != EINTR)
      return fileError("read", name);
    if (count == 0) {
      bytes.resize(used);
      return bytes;
    }
    used += std::max<ssize_t>(count, 0);
  }
  return makeError(ErrorKind::Input, "'", name, "' is larger than the limit of ",
                   maxFileBytes >> 20, " MiB");
}

Result<std::string> readFile(const Path &path) {
  int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return fileError("read", path);
  llvm::scope_exit closer([&] { close(descriptor); });
  return readAll(descriptor, path);
}

Status writeFile(const Path &path, std::string_view bytes) {
  int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (descriptor < 0)
    return fileError("write", path);
  llvm::scope_exit closer([&] { close(descriptor); });
  return writeAll(descriptor, bytes, path);
}

Status writeAll(int descriptor, std::string_view bytes, const std::string &name) {
  while (!bytes.empty()) {
    ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR)
      return fileError("write", name);
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return {};
}

std::vector<Path> listFolder(const Path &folder, std::string_view extension) {
  std::vector<Path> paths;
  std::error_code problem;
  for (std::filesystem::directory_iterator entry(folder, problem), end; !problem && entry != end;
       entry.increment(problem))
    if (entry->path().native().ends_with(extension))
      paths.push_back(entry->path());
  std::ranges::sort(paths);
  return paths;
}

std::string environment(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

Path ownLibrary(const char *name) {
  // Beside libompjit.so, or beside the folder of a program that holds the engine itself.
  static const Path folder = [] {
    Dl_info info{};
    dladdr(reinterpret_cast<void *>(&ownLibrary), &info);
    std::error_code ignored; // The program may change its working folder.
    return std::filesystem::absolute(info.dli_fname, ignored).parent_path();
  }();
  std::error_code ignored;
  return std::filesystem::exists(folder / name, ignored) ? folder / name : folder / "../lib" / name;
}

} // namespace ompjit::engine
