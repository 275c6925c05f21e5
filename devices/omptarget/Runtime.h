// The process's one libomptarget, which an ahead-of-time program may be using too.
#pragma once

#include "devices/omptarget/Interface.h"
#include "devices/support/Library.h"

#include <map>
#include <mutex>
#include <set>
#include <shared_mutex>

namespace ompjit::devices::omptarget {

class Runtime {
public:
  /// Opens it at the first call. It is never closed.
  static Result<Runtime *> get();

  OMPJIT_OMPTARGET_SYMBOLS(OMPJIT_DECLARE_SYMBOL)

  /// Hold this around every call: registering an image must not overlap any other.
  [[nodiscard]] std::shared_lock<std::shared_mutex> use() { return std::shared_lock(mutex); }

  /// Loads an ELF image on the first `devices` devices, and gives its kernel's id. libomptarget
  /// cannot unload one, so an image that comes again gets the id that it had.
  const void *add(const std::string &bytes, const std::string &entry, int devices);

  /// Has the first `devices` devices load the images that an ahead-of-time program has registered.
  void settle(int devices);

  /// Whether libomptarget leaves mapped data in the host's memory, and keeps no record of it. It
  /// does so on an APU with XNACK, and for a program that requires unified shared memory.
  bool mapsInPlace(int device);

  /// A copy of `text` that lasts as long as the process.
  const char *keep(const std::string &text);

  /// The number that stands for the host.
  int host = 0;

private:
  struct Registration {
    OffloadEntry entry;
    DeviceImage image;
    Descriptor descriptor;
  };

  /// Also removes the files that the x86-64 plugin writes them to.
  void loadImages(int devices);

  std::shared_mutex mutex;
  std::set<std::string> removed;
  std::map<std::pair<std::string, std::string>, Registration> images; ///< By entry and bytes.
  std::mutex textsMutex;
  std::set<std::string> texts;
};

} // namespace ompjit::devices::omptarget
