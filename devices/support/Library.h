// Drivers and runtimes that are opened at run time.
#pragma once

#include "support/Try.h"

#include <dlfcn.h>
#include <span>

namespace ompjit::devices {

/// A shared library. It stays loaded, since drivers own threads and exit handlers.
class Library {
public:
  /// Opens the first of `names` that loads. The error is the loader's word on the first that
  /// exists, or else says that `wanted` was not found, which is by default the first name.
  static Result<Library> open(std::span<const std::string> names, std::string_view wanted = {});

  /// Null if there is no such symbol.
  void *find(const char *symbol) const { return dlsym(handle, symbol); }

  /// Sets `function`, or remembers the symbol for `complete`.
  template <typename Function>
  void bind(Function *&function, const char *symbol) {
    function = reinterpret_cast<Function *>(find(symbol));
    if (!function && !missing)
      missing = symbol;
  }
  /// An error if `bind` missed a symbol.
  Status complete() const;

  bool isNew; ///< The process did not have it before.

private:
  Library(void *handle, std::string name, bool isNew)
      : isNew(isNew), handle(handle), name(std::move(name)) {}

  void *handle;
  std::string name;
  const char *missing = nullptr;
};

} // namespace ompjit::devices

// For symbol tables written as `X(member, symbol, type)`.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define OMPJIT_DECLARE_SYMBOL(member, symbol, ...) std::add_pointer_t<__VA_ARGS__> member = nullptr;
