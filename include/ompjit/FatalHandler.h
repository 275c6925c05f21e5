// What happens to an error that cannot be returned.
#pragma once

#include "ompjit/Error.h"

namespace ompjit {

/// Told of an error after which the process must end, such as a `STOP` inside a host parallel
/// region. If it returns, the process exits with `exitStatus(error)`.
using FatalHandler = void (*)(const Error &);

/// The exit status for a failure of the engine, or a fault that it caught.
constexpr int failureStatus = 125;

/// The program's own status if it stopped itself, and otherwise `failureStatus`.
inline int exitStatus(const Error &error) {
  return error.kind == ErrorKind::Stopped ? error.status : failureStatus;
}

} // namespace ompjit
