// Errors as values: what went wrong, why and where.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace ompjit {

/// A place in the user's source. `file` is empty and `line` is 0 where they are not known.
struct SourceLocation {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  /// "file:line:col", or as much of it as is known.
  std::string str() const {
    if (line == 0)
      return file;
    return file + ":" + std::to_string(line) + (column ? ":" + std::to_string(column) : "");
  }
};

enum class ErrorKind {
  Input,       ///< A file is missing, malformed or past a limit.
  Unsupported, ///< Valid input that ompjit, or this device, cannot run.
  Symbol,      ///< A function or variable is undefined, or has another signature.
  Environment, ///< A tool or library that the job needs is missing.
  Device,      ///< A device is absent, or its driver refused a request.
  OutOfMemory, ///< A device has no room.
  Mapping,     ///< The program broke a rule of the device data environment.
  Fault,       ///< A kernel did something illegal.
  Stopped,     ///< The program ended itself, with `status`.
  Internal,    ///< A fault in ompjit or LLVM.
};

struct Error {
  ErrorKind kind = ErrorKind::Internal;
  std::string cause;
  SourceLocation location;
  std::vector<std::string> notes;
  int status = 0; ///< The program's exit status, for `ErrorKind::Stopped`.

  /// "file:line:col: error: cause", then a line for each note.
  std::string str() const {
    std::string prefix = (location.file.empty() ? "ompjit" : location.str()) + ": ";
    std::string text = prefix + "error: " + cause;
    for (const std::string &note : notes)
      text += "\n" + prefix + "note: " + note;
    return text;
  }
};

/// A value, or the error that prevented it.
template <typename T>
class [[nodiscard]] Result {
public:
  template <typename U = T>
    requires std::is_convertible_v<U, T>
  Result(U &&value) : state(std::in_place_index<0>, std::forward<U>(value)) {}
  Result(Error error) : state(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return state.index() == 0; }
  T &operator*() & { return std::get<0>(state); }
  const T &operator*() const & { return std::get<0>(state); }
  T &&operator*() && { return std::get<0>(std::move(state)); }
  T *operator->() { return &**this; }
  const T *operator->() const { return &**this; }
  Error &error() { return std::get<1>(state); }
  const Error &error() const { return std::get<1>(state); }

private:
  std::variant<T, Error> state;
};

/// Success, which `return {};` gives, or an error.
template <>
class [[nodiscard]] Result<void> {
public:
  // Written out, so that `{}` does not clear the error's storage on every fast path.
  Result() {} // NOLINT(modernize-use-equals-default)
  Result(Error error) : failure(std::move(error)) {}

  explicit operator bool() const { return !failure; }
  Error &error() { return *failure; }
  const Error &error() const { return *failure; }

private:
  std::optional<Error> failure;
};

using Status = Result<void>;

} // namespace ompjit
