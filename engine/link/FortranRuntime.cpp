#include "engine/link/FortranRuntime.h"

#include "engine/Boundary.h"
#include "engine/fortranrt/Exits.h"
#include "engine/support/Files.h"
#include "support/Try.h"

#include <dlfcn.h>

namespace ompjit::engine {
namespace {

std::atomic<decltype(&ompjitFlushFortran)> flushFortran = nullptr;

void crashed(const char *file, int line, const char *message) {
  stop({ErrorKind::Fault, message, {file ? file : "", static_cast<unsigned>(line)}});
}

Result<void *> openRuntime() {
  Path path = ownLibrary("libompjit_fortran.so");
  void *library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!library)
    return makeError(ErrorKind::Environment, "cannot open the Fortran runtime: ", dlerror());
  FortranExits exits{stopWithStatus, crashed, canUnwind};
  reinterpret_cast<decltype(&ompjitSetFortranExits)>(dlsym(library, "ompjitSetFortranExits"))(
      &exits);
  flushFortran = reinterpret_cast<void (*)()>(dlsym(library, "ompjitFlushFortran"));
  return library;
}

} // namespace

Result<void *> findInFortranRuntime(const char *symbol) {
  static const Result<void *> library = openRuntime();
  if (!library)
    return library.error();
  return dlsym(*library, symbol);
}

void flushProgramOutput() {
  std::fflush(stdout);
  if (auto flush = flushFortran.load())
    flush();
}

} // namespace ompjit::engine
