// The symbols that compiled code finds outside any module.
#pragma once

#include "ompjit/Error.h"

#include <map>
#include <memory>
#include <mutex>
#include <span>

namespace ompjit::engine {

/// One engine's. Thread-safe.
class HostSymbols {
public:
  /// `owner` is kept for as long as the engine, since a module may still use an older definition.
  void define(std::string name, void *address, std::shared_ptr<void> owner = nullptr);
  /// Libraries stay open for good, since they may have threads or exit handlers.
  Status openLibrary(const std::string &path);
  /// The same for several, of which an earlier one may need a later one, as on a linker's command.
  Status openLibraries(std::span<const std::string> paths);

  /// Among what the embedder defined; else null.
  void *findDefined(const std::string &name) const;
  /// In the libraries that were opened; else null.
  void *findInLibraries(const std::string &name) const;
  /// In the libraries, the runtimes that come with ompjit, and the process; else null.
  Result<void *> findExternal(const std::string &name) const;

private:
  mutable std::mutex mutex;
  std::map<std::string, void *> defined;
  std::vector<std::shared_ptr<void>> owners;
  std::vector<void *> libraries;
};

} // namespace ompjit::engine
