// What the commands do. This runs in the worker, where user code may crash.
#pragma once

#include "tools/repl/Arguments.h"
#include "tools/repl/Library.h"
#include "tools/repl/Syntax.h"

namespace ompjit::repl {

class Session {
public:
  static Result<Session> open(const EngineOptions &options, State state);

  /// Runs a command, or loads definitions under the name `name`.
  Status execute(const std::string &entry, const std::string &name);

  /// Of functions and arrays, for completion.
  Words names() const;

  State state;

private:
  using Operands = std::span<const std::string>;

  Session(EngineOptions options, State state, Library library)
      : state(std::move(state)), options(std::move(options)), library(std::move(library)) {}

  Status define(const Definition &definition);
  Status reloadChangedFiles();
  Result<const Array *> findArray(const std::string &name) const;
  Status makeArray(Operands operands, bool resident);

  Status load(Operands operands);
  Status array(Operands operands) { return makeArray(operands, true); }
  Status host(Operands operands) { return makeArray(operands, false); }
  Status call(Operands operands);
  Status print(Operands operands);
  Status save(Operands operands);
  Status drop(Operands operands);
  Status list(Operands);
  Status ir(Operands operands);
  Status report(Operands);
  Status device(Operands operands);
  // In Experiments.cpp:
  Status time(Operands operands);
  Status sweep(Operands operands);
  Status compare(Operands operands);

  EngineOptions options;
  Library library;
  WorkingArrays working;
};

} // namespace ompjit::repl
