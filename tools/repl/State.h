// What a session keeps through a crash: the supervisor's record, which the worker reports on.
#pragma once

#include "ompjit/Array.h"
#include "ompjit/Source.h"

#include <map>

namespace ompjit::repl {

/// Sources that are loaded as one module.
using Definition = std::vector<Source>;

struct NamedArray {
  Array value; ///< Contiguous. Never written, so that copies of a `State` can share it.
  bool resident = true;
};

struct State {
  std::string device;
  std::vector<Definition> definitions; ///< Each after those that it uses.
  std::map<std::string, NamedArray> arrays;
};

using Message = std::vector<std::string>;

/// What turns `before` into `after`; nothing if they are the same.
std::vector<Message> describeChanges(const State &before, const State &after);
Status applyChange(State &state, const Message &change);

/// One end of the socket between the supervisor and its worker.
struct Channel {
  bool send(const Message &message) const;
  /// None once the other end has closed.
  std::optional<Message> receive() const;

  int socket = -1;
};

} // namespace ompjit::repl
