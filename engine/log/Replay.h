// Doing on the host what a kernel's threads asked for in their device's log.
#pragma once

#include "devices/Device.h"

namespace ompjit::engine {

/// The address of an entry point of the Fortran runtime. Asked only for Fortran output.
using RuntimeLookup = std::function<Result<void *>(const char *symbol)>;

/// Prints what the kernel printed. A `STOP` or `exit` prints its message and gives
/// `ErrorKind::Stopped` with the status; a fault gives `ErrorKind::Fault`, located at `construct`.
/// Nothing in the log makes this function end the process.
Status replayLog(const devices::Device::Log &log, const SourceLocation &construct,
                 const RuntimeLookup &findInRuntime);

} // namespace ompjit::engine
