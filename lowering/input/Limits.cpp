#include "lowering/input/Limits.h"

#include "support/Try.h"

#include "llvm/ADT/DenseMap.h"

using llvm::StringRef;

namespace ompjit::lowering {
namespace {

/// What an alias stands for, once the aliases in it are expanded.
struct Expansion {
  size_t depth = 0;
  size_t tokens = 0;
};

bool isAliasName(StringRef token) {
  return (token[0] == '!' || token[0] == '#') && !token.contains('.');
}

bool isAffineOperator(StringRef token) {
  return token == "+" || token == "-" || token == "*" || token == "mod" || token == "floordiv" ||
         token == "ceildiv";
}

} // namespace

std::optional<TextFault> findExcess(StringRef text) {
  llvm::DenseMap<StringRef, Expansion> aliases;
  StringRef defined; // The alias whose definition this is, if any.
  Expansion expansion;
  std::vector<size_t> outerDepths;
  size_t depth = 0;

  Lexer lexer(text);
  for (StringRef token = lexer.next(); !token.empty(); token = lexer.next()) {
    if (outerDepths.empty() && isAliasName(token) && lexer.consume("=")) {
      aliases[defined] = std::exchange(expansion, {});
      defined = token;
      continue;
    }
    // An operation ends the definition before it.
    if (outerDepths.empty() && (token[0] == '%' || token[0] == '"' || token == "module" ||
                                (token.contains('.') && std::isalpha(uint8_t(token[0]))))) {
      aliases[defined] = expansion;
      defined = "";
    }

    Expansion used{0, 1};
    if (int step = Lexer::nesting(token); step > 0) {
      outerDepths.push_back(depth++);
    } else if (step < 0 && !outerDepths.empty()) {
      depth = outerDepths.back();
      outerDepths.pop_back();
    } else if (isAffineOperator(token)) {
      ++depth;
    } else if (token == "," || token == ":" || token == "=") {
      depth = outerDepths.empty() ? 0 : outerDepths.back() + 1;
    } else if (isAliasName(token)) {
      used = aliases.lookup(token);
    }

    if (depth + used.depth > maxNesting)
      return TextFault{token.begin(), concat("nesting is deeper than the limit of ", maxNesting)};
    expansion.depth = std::max(expansion.depth, depth + used.depth);
    if (defined.starts_with("!"))
      expansion.tokens += used.tokens;
    if (defined.starts_with("!") && expansion.tokens > maxTypeTokens)
      return TextFault{defined.begin(), concat("this type expands to more than the limit of ",
                                               maxTypeTokens, " tokens")};
  }
  return std::nullopt;
}

} // namespace ompjit::lowering
