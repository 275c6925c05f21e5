#pragma once

#include "ompjit/Error.h"

#include <string_view>

namespace ompjit::engine {

/// The first error among flang's messages, with those that follow as notes. Flang may print an
/// error and still exit with 0, having dropped the construct.
std::optional<Error> findFlangError(std::string_view messages);

bool lacksModule(const Error &error);

/// The version of OpenMP, such as 60, that allows what flang refused.
std::optional<int> versionAskedFor(const Error &error);

} // namespace ompjit::engine
