// The process's one Fortran runtime, which is opened when a program first needs it.
#pragma once

#include "ompjit/Error.h"

namespace ompjit::engine {

/// Null if the runtime has no such symbol; an error if the runtime cannot be opened.
Result<void *> findInFortranRuntime(const char *symbol);

/// Writes out what C's and Fortran's standard output have buffered.
void flushProgramOutput();

} // namespace ompjit::engine
