// What the compiler did with a loop, or why it did not.
#pragma once

#include "ompjit/Error.h"

namespace ompjit {

struct Remark {
  enum Kind { Done, Missed };

  SourceLocation location; ///< Of the loop, region or variable.
  Kind kind = Done;
  std::string text;
  SourceLocation blame; ///< For what was missed: the statement or clause to change, if known.

  /// "file:line:col: text", and then the line to blame in brackets.
  std::string str() const {
    std::string line = location.str() + ": " + text;
    return blame.line ? line + " [" + blame.str() + "]" : line;
  }
};

} // namespace ompjit
