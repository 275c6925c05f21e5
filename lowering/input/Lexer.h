#pragma once

#include "llvm/ADT/StringRef.h"

namespace ompjit::lowering {

/// Cuts MLIR text into words (with their sigils), strings, `->` and single characters, so that it
/// can be inspected before MLIR parses it. It accepts anything. Tokens point into the text, and a
/// copy of a lexer looks ahead.
class Lexer {
public:
  explicit Lexer(llvm::StringRef text) : rest(text) {}

  /// Empty at the end.
  llvm::StringRef next();
  llvm::StringRef peek() const { return Lexer(*this).next(); }
  /// Takes the next token if it is `token`.
  bool consume(llvm::StringRef token);
  /// Takes all before the next of the characters `stops`, or closing bracket, that is not itself in
  /// brackets.
  llvm::StringRef takeUntil(llvm::StringRef stops);

  /// 1 for an opening bracket, -1 for a closing one, else 0.
  static int nesting(llvm::StringRef token);

private:
  llvm::StringRef rest;
};

/// What is wrong with a text, and where in it.
struct TextFault {
  const char *position;
  std::string cause;
};

} // namespace ompjit::lowering
