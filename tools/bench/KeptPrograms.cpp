#include "tools/bench/KeptPrograms.h"

#include "ompjit/System.h"
#include "tools/bench/Process.h"

#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace ompjit::tools::bench {
namespace {

bool isPrivate(const fs::path &file) {
  struct stat status;
  return lstat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & ALLPERMS) == S_IRWXU;
}

} // namespace

KeptProgram::KeptProgram(const std::string &name, std::string inputs) : inputs(std::move(inputs)) {
  static const fs::path cache = describeCache().directory;
  if (!cache.empty())
    folder = cache / "bench-peers" / name;
}

std::string KeptProgram::nameFor(const fs::path &program) const {
  return std::to_string(std::hash<std::string>()(inputs + readFile(program)));
}

std::optional<fs::path> KeptProgram::find() const {
  std::error_code ignored;
  for (const fs::path &file : fs::directory_iterator(folder, ignored))
    if (isPrivate(file) && file.filename() == nameFor(file))
      return file;
  return std::nullopt;
}

void KeptProgram::keep(const fs::path &program) const {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
  // The cache folder may not exist yet, and is for this user alone.
  mode_t usualMask = umask(S_IRWXG | S_IRWXO);
  fs::path kept = folder / nameFor(program);
  if (fs::create_directories(folder, ignored) && fs::copy_file(program, kept, ignored))
    fs::permissions(kept, fs::perms::owner_all, ignored);
  umask(usualMask);
}

} // namespace ompjit::tools::bench
