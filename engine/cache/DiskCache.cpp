// An entry is the file KEY.ompjit: a checksum of the key and the payload, then the payload. It is
// written under another name and renamed, so a reader sees all of it or none. The length of the
// file "usage.ompjit" counts the blocks in use, since appending to it is atomic.
#include "engine/cache/DiskCache.h"

#include "devices/support/Settings.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace ompjit::engine {
namespace {

constexpr std::string_view extension = ".ompjit";
constexpr const char *usageFile = "usage.ompjit";
constexpr uint64_t blockBytes = 4096, defaultLimitMiB = 1024;
/// A hit renews an entry that is older than this, so most hits write nothing.
constexpr int64_t renewalSeconds = 3600;

Path defaultFolder() {
  if (std::string chosen = environment("OMPJIT_CACHE_DIR"); !chosen.empty())
    return chosen;
  if (Path base = environment("XDG_CACHE_HOME"); base.is_absolute())
    return base / "ompjit";
  Path home = environment("HOME");
  return home.is_absolute() ? home / ".cache/ompjit" : Path();
}

std::string checksum(const std::string &key, std::string_view payload) {
  return encodeAll(llvm::xxh3_64bits(key) ^ llvm::xxh3_64bits(llvm::StringRef(payload)));
}

/// Whether only this user could have written the file. An entry is code that will run.
bool isOurs(const struct stat &status) {
  return S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
         !(status.st_mode & (S_IWGRP | S_IWOTH));
}

void createPrivately(const Path &folder) {
  if (mkdir(folder.c_str(), 0700) != 0 && errno == ENOENT && folder.has_relative_path()) {
    createPrivately(folder.parent_path());
    mkdir(folder.c_str(), 0700);
  }
}

} // namespace

DiskCache::DiskCache(const std::string &chosen)
    : folder(chosen.empty() ? defaultFolder() : Path(chosen)) {
  std::error_code ignored; // The program may change its working folder.
  if (!folder.empty())
    folder = fs::absolute(folder, ignored);
  Result<uint64_t> asked = readLimit();
  limit = asked ? *asked : defaultLimitMiB << 20;
}

Result<uint64_t> DiskCache::readLimit() {
  OMPJIT_ASSIGN(size, devices::readSetting("OMPJIT_CACHE_MIB", defaultLimitMiB, 0, UINT32_MAX));
  return size << 20;
}

std::optional<std::string> DiskCache::find(const std::string &key) const {
  if (folder.empty())
    return std::nullopt;
  Path path = folder / concat(key, extension);
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (file < 0)
    return std::nullopt;
  llvm::scope_exit closer([&] { close(file); });
  struct stat status{};
  if (fstat(file, &status) != 0 || !isOurs(status))
    return std::nullopt;

  Result<std::string> bytes = readAll(file, path);
  constexpr size_t header = sizeof(uint64_t);
  if (!bytes || bytes->size() < header ||
      !bytes->starts_with(checksum(key, std::string_view(*bytes).substr(header))))
    return std::nullopt;
  if (time(nullptr) - status.st_mtime > renewalSeconds)
    futimens(file, nullptr);
  return std::move(bytes->erase(0, header));
}

void DiskCache::store(const std::string &key, std::string_view payload) const {
  std::string bytes = concat(checksum(key, payload), payload);
  if (folder.empty() || bytes.size() > std::min<uint64_t>(limit / 2, maxFileBytes))
    return;
  createPrivately(folder);
  reserve(bytes.size());

  // What a killed writer leaves has the extension too, so that it is evicted in time.
  std::string temporary = folder / concat(key, "-XXXXXX", extension);
  int file = mkostemps(temporary.data(), extension.size(), O_CLOEXEC);
  if (file < 0)
    return;
  bool written = !!writeAll(file, bytes, temporary);
  if (close(file) != 0 || !written ||
      rename(temporary.c_str(), (folder / concat(key, extension)).c_str()) != 0)
    unlink(temporary.c_str());
}

void DiskCache::reserve(uint64_t bytes) const {
  int file = open((folder / usageFile).c_str(),
                  O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
  if (file < 0)
    return;
  llvm::scope_exit closer([&] { close(file); });
  struct stat status{};
  if (fstat(file, &status) != 0 || !isOurs(status))
    return;

  uint64_t blocks = llvm::divideCeil(bytes, blockBytes);
  if ((status.st_size + blocks) * blockBytes > limit) {
    // Keeps the newest. Freeing a quarter makes the listing rare.
    std::vector<Entry> all = entries();
    std::ranges::sort(all, std::greater(), &Entry::lastUse);
    uint64_t seen = 0, kept = 0;
    for (const Entry &entry : all) {
      seen += llvm::divideCeil(entry.bytes, blockBytes);
      if ((seen + blocks) * blockBytes <= limit / 4 * 3)
        kept = seen;
      else
        unlink(entry.path.c_str());
    }
    (void)!ftruncate(file, static_cast<off_t>(kept));
  }
  (void)writeAll(file, std::string(blocks, '\0'), usageFile);
}

std::vector<DiskCache::Entry> DiskCache::entries() const {
  std::vector<Entry> found;
  for (const Path &path : listFolder(folder, extension)) {
    struct stat status{};
    if (path.filename() != usageFile && lstat(path.c_str(), &status) == 0 && isOurs(status))
      found.push_back({path, static_cast<uint64_t>(status.st_size),
                       status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec});
  }
  return found;
}

CacheDescription DiskCache::describe() const {
  CacheDescription description{.directory = folder, .limit = limit};
  for (const Entry &entry : entries()) {
    ++description.entries;
    description.bytes += entry.bytes;
  }
  return description;
}

Status DiskCache::clear() const {
  for (const Entry &entry : entries())
    if (unlink(entry.path.c_str()) != 0 && errno != ENOENT)
      return fileError("remove", entry.path);
  if (!folder.empty())
    unlink((folder / usageFile).c_str());
  return {};
}

} // namespace ompjit::engine
