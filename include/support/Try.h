// Passing errors up, and wording them.
#pragma once

#include "ompjit/Error.h"

#include <cerrno>
#include <string_view>
#include <system_error>

/// Returns the error of a failed `Result` from the enclosing function.
#define OMPJIT_TRY(expression)                                                                     \
  do {                                                                                             \
    if (auto outcome = (expression); !outcome)                                                     \
      return std::move(outcome.error());                                                           \
  } while (false)

/// Declares `name` as the value of a `Result`, or returns its error from the enclosing function.
#define OMPJIT_ASSIGN(name, expression)                                                            \
  auto name##OrError = (expression);                                                               \
  if (!name##OrError)                                                                              \
    return std::move(name##OrError.error());                                                       \
  auto &name = *name##OrError // NOLINT(bugprone-macro-parentheses)

/// Keeps the guard in a `Result` to the end of the block, or returns its error.
#define OMPJIT_HOLD(expression)                                                                    \
  auto heldOrError = (expression);                                                                 \
  if (!heldOrError)                                                                                \
  return std::move(heldOrError.error())

namespace ompjit {

/// Joins strings and numbers.
template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::string text;
  auto append = [&]<typename Part>(const Part &part) {
    if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>)
      text += std::to_string(part);
    else
      text += part;
  };
  (append(parts), ...);
  return text;
}

/// An error whose cause is `parts`, joined.
template <typename... Parts>
Error makeError(ErrorKind kind, const Parts &...parts) {
  return Error{kind, concat(parts...)};
}

/// "cannot ACTION 'PATH': " and the text of `errno`.
inline Error fileError(std::string_view action, const std::string &path) {
  std::string reason = std::generic_category().message(errno);
  return makeError(ErrorKind::Input, "cannot ", action, " '", path, "': ", reason);
}

} // namespace ompjit
