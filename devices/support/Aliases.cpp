#include "devices/support/Aliases.h"

#include <charconv>
#include <cstdio>
#include <map>
#include <mutex>

namespace ompjit::devices {
namespace {

constexpr char mark = '@';
constexpr size_t stemLength = 17;

struct Registry {
  std::mutex mutex;
  std::map<std::string, std::weak_ptr<SourceAliases>> sources;
};

/// Never destroyed, since an error may be reported while the process ends.
Registry &registry() {
  static auto &only = *new Registry;
  return only;
}

std::string stemOf(const std::string &name, unsigned attempt) {
  char stem[stemLength + 1];
  std::snprintf(stem, sizeof stem, "%c%016zx", mark,
                std::hash<std::string>()(name.substr(name.rfind('/') + 1)) + attempt);
  return stem;
}

/// Takes `separator` and a number off `text`, if it starts with them.
std::optional<unsigned> takeNumber(std::string_view &text, char separator) {
  unsigned number = 0;
  if (!text.starts_with(separator))
    return std::nullopt;
  auto [end, problem] = std::from_chars(text.begin() + 1, text.end(), number);
  if (problem != std::errc())
    return std::nullopt;
  text = {end, text.end()};
  return number;
}

} // namespace

std::shared_ptr<SourceAliases> SourceAliases::claim(const std::string &name, uint64_t identity,
                                                    const std::vector<unsigned> &lines) {
  auto fresh = std::make_shared<SourceAliases>();
  fresh->identity = identity;
  AliasTable &table = fresh->table;
  table.files = {name};
  for (unsigned alias : lines)
    table.lines.emplace_back(alias, table.lines.size() + 1);
  std::ranges::sort(table.lines);

  std::lock_guard lock(registry().mutex);
  for (unsigned attempt = 0;; ++attempt) {
    table.stem = stemOf(name, attempt);
    std::weak_ptr<SourceAliases> &entry = registry().sources[table.stem];
    std::shared_ptr<SourceAliases> holder = entry.lock();
    if (!holder)
      entry = holder = fresh;
    if (holder->identity == identity)
      return holder;
  }
}

void SourceAliases::setIncludes(std::vector<std::string> paths) {
  std::lock_guard lock(registry().mutex);
  paths.insert(paths.begin(), table.files.front());
  table.files = std::move(paths);
}

AliasTable SourceAliases::copyTable() const {
  std::lock_guard lock(registry().mutex);
  return table;
}

SourceLocation resolveAliases(SourceLocation location) {
  if (!location.file.starts_with(mark))
    return location;
  std::lock_guard lock(registry().mutex);
  auto entry = registry().sources.find(location.file.substr(0, stemLength));
  if (auto source = entry == registry().sources.end() ? nullptr : entry->second.lock())
    source->table.resolve(location);
  return location;
}

std::string resolveAliases(std::string text) {
  for (size_t at = 0; (at = text.find(mark, at)) != std::string::npos;) {
    std::string_view rest = std::string_view(text).substr(std::min(at + stemLength, text.size()));
    auto taken = [&] { return text.size() - rest.size() - at; };
    if (!takeNumber(rest, '.')) {
      ++at;
      continue;
    }
    SourceLocation alias{text.substr(at, taken())};
    alias.line = takeNumber(rest, ':').value_or(0);
    SourceLocation real = resolveAliases(alias);
    if (real.file == alias.file) {
      ++at;
      continue;
    }
    std::string shown = real.str();
    text.replace(at, taken(), shown);
    at += shown.size();
  }
  return text;
}

Error resolveAliases(Error error) {
  error.location = resolveAliases(std::move(error.location));
  error.cause = resolveAliases(std::move(error.cause));
  for (std::string &note : error.notes)
    note = resolveAliases(std::move(note));
  return error;
}

} // namespace ompjit::devices
