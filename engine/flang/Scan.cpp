#include "engine/flang/Scan.h"

#include "engine/Sources.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace ompjit::engine {
namespace {

/// Takes `word` off `text`, in any case and with blanks anywhere, as fixed form allows.
bool consume(StringRef &text, StringRef word) {
  StringRef rest = text;
  for (char letter : word) {
    rest = rest.ltrim();
    if (rest.empty() || llvm::toLower(rest.front()) != letter)
      return false;
    rest = rest.drop_front();
  }
  text = rest.ltrim();
  return true;
}

std::string takeName(StringRef &text) {
  StringRef name = text.take_while([](char c) { return llvm::isAlnum(c) || c == '_' || c == '$'; });
  text = text.drop_front(name.size()).ltrim();
  return name.lower();
}

class Scanner {
public:
  Scanner(const Path &path, std::span<const Path> folders) : home(path.parent_path()) {
    search.assign(folders.begin(), folders.end());
    search.push_back(home);
  }

  SourceScan run(StringRef text) {
    scanText(text, home);
    while (!unread.empty()) {
      auto file = unread.back();
      unread.pop_back();
      scanText(file->second, file->first.parent_path());
    }
    return std::move(scan);
  }

private:
  void scanText(StringRef text, const Path &folder) {
    for (StringRef volatileName : {"__DATE__", "__TIME__", "__TIMESTAMP__", "__has_include"})
      scan.complete &= !text.contains(volatileName);
    for (StringRef line : llvm::split(withoutByteOrderMark(text), '\n')) {
      // Conditional compilation's sentinels, then fixed form's debug lines.
      (void)(consume(line, "!$") || consume(line, "c$") || consume(line, "*$") ||
             line.consume_front_insensitive("d "));
      bool directive = consume(line, "#");
      if (consume(line, "include"))
        scanInclude(line, directive, folder);
      else if (!directive)
        for (StringRef statement : llvm::split(line.split('!').first, ';'))
          scanStatement(statement);
    }
  }

  void scanInclude(StringRef rest, bool directive, const Path &folder) {
    if (!directive) // Skips a kind prefix, as in 1_'file'.
      rest = rest.drop_while([](char c) { return llvm::isDigit(c) || c == '_'; });
    char opening = rest.empty() ? '\0' : rest.front();
    bool quoted = opening == '"' || opening == '\'' || (directive && opening == '<');
    size_t end = rest.find(opening == '<' ? '>' : opening, 1);
    if (!quoted || end == StringRef::npos) {
      bool isVariable = !directive && !quoted && rest.contains('=');
      scan.complete &= isVariable;
      return;
    }
    std::string name = rest.slice(1, end).str();
    bool found = addInclude(folder / name);
    for (const Path &candidate : search)
      found |= addInclude(candidate / name);
    if (!found)
      scan.missingIncludes.insert(name);
  }

  bool addInclude(const Path &candidate) {
    std::error_code problem;
    if (!std::filesystem::is_regular_file(candidate, problem))
      return false;
    Path path = std::filesystem::canonical(candidate.parent_path(), problem) / candidate.filename();
    if (scan.includes.contains(path))
      return true;
    if (Result<std::string> bytes = readFile(path))
      unread.push_back(scan.includes.emplace(path, std::move(*bytes)).first);
    else
      scan.complete = false;
    return true;
  }

  void scanStatement(StringRef text) {
    if (consume(text, "use")) {
      if (consume(text, ",intrinsic"))
        return;
      consume(text, ",non_intrinsic");
      consume(text, "::");
      std::string name = takeName(text);
      if (!name.empty() && (text.empty() || text.front() == ',' || text.front() == '&'))
        scan.uses.insert(name);
    } else if (consume(text, "module")) {
      std::string name = takeName(text);
      if (!name.empty() && text.empty())
        scan.defines.insert(name);
    } else if (consume(text, "submodule(")) {
      std::string ancestor = takeName(text);
      scan.uses.insert(ancestor);
      if (consume(text, ":"))
        scan.uses.insert(ancestor + ":" + takeName(text));
      if (consume(text, ")"))
        scan.defines.insert(ancestor + ":" + takeName(text));
    }
  }

  Path home;
  std::vector<Path> search;
  SourceScan scan;
  std::vector<std::map<Path, std::string>::iterator> unread;
};

} // namespace

SourceScan scanFortran(const Source &source, const Path &path, std::span<const Path> folders) {
  return Scanner(path, folders).run(source.bytes);
}

} // namespace ompjit::engine
