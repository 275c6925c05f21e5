// Keeps a session alive. All user code runs in a child process, the worker, which is started again
// from the record of the session after a crash, an interrupt or %undo.
#pragma once

#include "ompjit/Engine.h"
#include "tools/repl/State.h"
#include "tools/repl/Syntax.h"

#include <csignal>

namespace ompjit::repl {

/// Set by Ctrl-C.
extern volatile std::sig_atomic_t interrupted;

/// Waits for input, unless Ctrl-C comes first or has come already.
bool waitFor(int descriptor);

class Supervisor {
public:
  explicit Supervisor(EngineOptions options);
  ~Supervisor();

  /// Runs one entry, and prints its output or its error. Gives whether it succeeded.
  bool execute(const std::string &entry);
  /// Starts a worker unless there is one. Prints any error.
  bool start();

  Words names; ///< Of functions and arrays.
  bool quit = false;

private:
  bool undo();
  /// Waits for the worker's answer, and takes over its changes.
  bool await();
  void remember(State before);
  /// Gives the worker's wait status.
  int stopWorker(bool kill);

  EngineOptions options;
  State state;
  std::deque<State> history;
  size_t definitionCount = 0;
  pid_t worker = 0;
  Channel channel;
};

} // namespace ompjit::repl
