#include "devices/support/Library.h"

namespace ompjit::devices {

Result<Library> Library::open(std::span<const std::string> names, std::string_view wanted) {
  std::string problem;
  for (const std::string &name : names) {
    bool isNew = !dlopen(name.c_str(), RTLD_NOW | RTLD_NOLOAD);
    if (void *handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL))
      return Library(handle, name, isNew);
    std::string reason = dlerror();
    if (problem.empty() && !reason.starts_with(name + ": cannot open shared object file"))
      problem = concat(name, " does not load: ", reason);
  }
  if (problem.empty())
    problem = concat(wanted.empty() ? names.front() : wanted, " was not found");
  return makeError(ErrorKind::Environment, problem);
}

Status Library::complete() const {
  if (missing)
    return makeError(ErrorKind::Device, name, " is too old: it has no ", missing);
  return {};
}

} // namespace ompjit::devices
