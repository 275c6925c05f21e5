#include "lowering/input/RecordTypes.h"

#include "lowering/input/Lexer.h"

#include "llvm/ADT/StringMap.h"

using llvm::StringRef;

namespace ompjit::lowering {
namespace {

constexpr llvm::StringLiteral keyword = "!fir.type";
constexpr size_t shortestNamed = 200;

/// Whether the type means the same on the first line, before any alias of the text's own.
bool canMove(StringRef type) {
  return type.find_first_of("#\n\r") == StringRef::npos && type.count('!') == type.count("!fir.");
}

} // namespace

void nameRecordTypes(std::string &text) {
  if (!StringRef(text).contains(keyword))
    return;
  llvm::StringMap<std::string> names;
  std::string definitions;
  Lexer lexer(text);
  for (StringRef token = lexer.next(); !token.empty(); token = lexer.next()) {
    if (token != keyword || !lexer.consume("<"))
      continue;
    const char *end = lexer.takeUntil("").end();
    StringRef type(token.begin(), end + 1 - token.begin());
    if (end == text.data() + text.size() || *end != '>' || type.size() < shortestNamed)
      continue;
    lexer.next();

    auto [entry, isFirst] = names.try_emplace(type);
    std::string &name = entry->second;
    if (name.empty() && !isFirst && canMove(type)) {
      name = "!ompjit_type" + std::to_string(definitions.size());
      definitions += name + " = " + type.str() + " ";
    }
    if (name.empty())
      continue;
    auto use = text.begin() + (type.begin() - text.data());
    std::fill(std::copy(name.begin(), name.end(), use), use + type.size(), ' ');
  }
  text.insert(0, definitions);
}

} // namespace ompjit::lowering
