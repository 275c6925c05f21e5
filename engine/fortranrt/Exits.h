// How the shared Fortran runtime tells the engine that a program wants to end.
#pragma once

namespace ompjit::engine {

struct FortranExits {
  /// Neither returns. `file` may be null.
  void (*stopped)(int status);
  void (*crashed)(const char *file, int line, const char *message);
  /// Whether the program's thread can go back to its caller, so that the runtime will be used
  /// again.
  bool (*canUnwind)();
};

extern "C" [[gnu::visibility("default")]] void ompjitSetFortranExits(const FortranExits *exits);

/// Writes out what Fortran's units have buffered.
extern "C" [[gnu::visibility("default")]] void ompjitFlushFortran();

} // namespace ompjit::engine
