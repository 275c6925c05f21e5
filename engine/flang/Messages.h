// Reading what the front end prints.
#pragma once

#include "ompjit/Error.h"

#include <span>
#include <string_view>

namespace ompjit::engine {

struct Message {
  SourceLocation location;
  std::string text;
  std::vector<std::string> notes; ///< Each is "see file:line:col: text".
  std::string statement;          ///< For a syntax error: the kind that was being read.
};

struct Messages {
  std::vector<Message> errors, warnings;
};

/// Gives each message once, and one syntax error for a place. A message about no file names the
/// file `name`.
Messages readMessages(std::string_view output, const std::string &name);

/// The first of `errors`. Each of the others is a note, "also at file:line:col: cause".
Error joinErrors(std::span<const Message> errors);

bool lacksModule(const Error &error);

/// The version of OpenMP, such as 60, that allows what flang refused.
std::optional<int> versionAskedFor(const Error &error);

} // namespace ompjit::engine
