// Cached code does not say where its source lies. It calls a file by an alias, such as
// "@0123456789abcdef.0", and a line by one from support/LineAliases.h. So it holds when the file
// moves, or code moves within the file. What the user is shown passes through `resolveAliases`.
#pragma once

#include "ompjit/Error.h"
#include "support/LineAliases.h"

#include <memory>

namespace ompjit::devices {

/// What the aliases of one source stand for.
struct AliasTable {
  /// This and ".0" is the alias of the source; with ".n" it is that of the n-th include.
  std::string stem;
  std::vector<std::string> files;
  std::vector<std::pair<unsigned, unsigned>> lines; ///< Each alias with its line, sorted.

  /// Leaves a location in any other source as it is.
  void resolve(SourceLocation &location) const {
    if (!location.file.starts_with(stem + "."))
      return;
    size_t index = std::strtoul(&location.file[stem.size() + 1], nullptr, 10);
    if (index >= files.size())
      return;
    location.file = files[index];
    if (location.line < firstLineAlias)
      return;
    auto line = std::ranges::lower_bound(lines, std::pair(location.line, 0U));
    location.line = line != lines.end() && line->first == location.line ? line->second : 0;
  }
};

/// The aliases of one source file, which resolve for as long as this lives.
class SourceAliases {
public:
  /// The stem follows from the last part of `name`, unless that is in use for another `identity`.
  /// `lines` has the alias of each line, if they have any.
  static std::shared_ptr<SourceAliases> claim(const std::string &name, uint64_t identity,
                                              const std::vector<unsigned> &lines);

  const std::string &stem() const { return table.stem; }
  void setIncludes(std::vector<std::string> paths);
  AliasTable copyTable() const;

private:
  friend SourceLocation resolveAliases(SourceLocation);

  AliasTable table;
  uint64_t identity = 0;
};

SourceLocation resolveAliases(SourceLocation location);
/// For each "file" or "file:line" within it.
std::string resolveAliases(std::string text);
Error resolveAliases(Error error);

} // namespace ompjit::devices
