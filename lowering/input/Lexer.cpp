#include "lowering/input/Lexer.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace ompjit::lowering {
namespace {

bool isWordCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '.' || c == '$'; }

size_t tokenLength(StringRef text) {
  size_t length = 1;
  if (text[0] == '"') {
    // One that is never closed ends with its line.
    for (bool isEscaped = false; length < text.size() && text[length] != '\n'; ++length) {
      if (text[length] == '"' && !isEscaped)
        return length + 1;
      isEscaped = text[length] == '\\' && !isEscaped;
    }
    return length;
  }
  if (text.starts_with("->") || text.starts_with(">=") || text.starts_with("<="))
    return 2;
  // The names of values, blocks and aliases may hold a minus sign: %c-1_i32.
  bool takesMinus = StringRef("%^#!").contains(text[0]);
  if (!takesMinus && text[0] != '@' && !isWordCharacter(text[0]))
    return 1;
  while (length < text.size() &&
         (isWordCharacter(text[length]) ||
          (takesMinus && text[length] == '-' && !text.substr(length).starts_with("->"))))
    ++length;
  return length;
}

} // namespace

StringRef Lexer::next() {
  const char *at = rest.begin();
  while (at != rest.end()) {
    if (*at == '/' && at + 1 != rest.end() && at[1] == '/')
      at = std::find_if(at, rest.end(), [](char c) { return c == '\n' || c == '\r'; });
    else if (llvm::isSpace(*at) || *at == '\0')
      ++at;
    else
      break;
  }
  rest = rest.drop_front(at - rest.begin());
  StringRef token = rest.empty() ? rest : rest.take_front(tokenLength(rest));
  rest = rest.drop_front(token.size());
  return token;
}

bool Lexer::consume(StringRef token) {
  if (peek() != token)
    return false;
  next();
  return true;
}

StringRef Lexer::takeUntil(StringRef stops) {
  const char *begin = peek().begin(), *end = begin;
  for (int depth = 0;;) {
    Lexer before = *this;
    StringRef token = next();
    bool stopsHere = depth == 0 && token.size() == 1 && stops.contains(token[0]);
    depth += nesting(token);
    if (token.empty() || stopsHere || depth < 0) {
      *this = before;
      return {begin, size_t(end - begin)};
    }
    end = token.end();
  }
}

int Lexer::nesting(StringRef token) {
  if (token.size() != 1)
    return 0;
  switch (token[0]) {
  case '(':
  case '[':
  case '{':
  case '<':
    return 1;
  case ')':
  case ']':
  case '}':
  case '>':
    return -1;
  default:
    return 0;
  }
}

} // namespace ompjit::lowering
