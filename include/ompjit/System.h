// This machine's devices and the disk cache.
#pragma once

#include "ompjit/FatalHandler.h"
#include "ompjit/detail/Api.h"

#include <cstdint>

namespace ompjit {

/// "0.1.0 (LLVM 22.1.8)".
OMPJIT_API std::string version();

struct DeviceDescription {
  std::string name;   ///< As `EngineOptions::device` takes it.
  std::string model;  ///< For people.
  std::string target; ///< As `EmitOptions::target` takes it.
  bool ownsMemory = false;
  unsigned computeUnits = 0; ///< Multiprocessors, or host threads.
  uint64_t memory = 0;
};

struct PluginDescription {
  std::string name;
  std::vector<DeviceDescription> devices;
  std::string problem; ///< Why it has no device, or why one that is present cannot be used.
};

OMPJIT_API std::vector<PluginDescription> listDevices();

struct CacheDescription {
  std::string directory;
  uint64_t entries = 0, bytes = 0;
  uint64_t limit = 0; ///< In bytes.
};

/// `directory` is as in `EngineOptions::cacheDirectory`.
OMPJIT_API CacheDescription describeCache(const std::string &directory = {});
OMPJIT_API Status clearCache(const std::string &directory = {});

/// Writes out what compiled code has printed and C or Fortran has buffered. `Module::run`, an error
/// and unloading do this by themselves.
OMPJIT_API void flushOutput();

/// For the whole process. Null restores the default, which prints the error.
OMPJIT_API void setFatalHandler(FatalHandler handler);

} // namespace ompjit
