// A folder of compiled code that any number of threads and processes share, with no lock.
#pragma once

#include "engine/cache/Serial.h"
#include "engine/support/Files.h"
#include "ompjit/System.h"

namespace ompjit::engine {

/// Trouble with the disk is never an error: a bad entry is a miss, and a failed write is forgotten.
class DiskCache {
public:
  /// An empty `folder` means `OMPJIT_CACHE_DIR`, or else the user's cache folder.
  explicit DiskCache(const std::string &folder);

  /// `OMPJIT_CACHE_MIB`, in bytes. Where that is malformed, a cache takes the default.
  static Result<uint64_t> readLimit();

  std::optional<std::string> find(const std::string &key) const;
  void store(const std::string &key, std::string_view payload) const;

  /// The same for plain data.
  template <typename T>
  std::optional<T> load(const std::string &key) const {
    std::optional<std::string> bytes = find(key);
    return bytes ? Decoder::decode<T>(*bytes) : std::nullopt;
  }
  template <typename T>
  void save(const std::string &key, const T &value) const {
    store(key, encodeAll(value));
  }

  CacheDescription describe() const;
  /// Removes the entries, and leaves any other file alone.
  Status clear() const;

private:
  struct Entry {
    Path path;
    uint64_t bytes;
    int64_t lastUse;
  };
  std::vector<Entry> entries() const;
  /// Counts `bytes` as used, and evicts if that is too much.
  void reserve(uint64_t bytes) const;

  Path folder; ///< Empty if the user has none.
  uint64_t limit;
};

} // namespace ompjit::engine
