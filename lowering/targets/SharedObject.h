#pragma once

#include "ompjit/Error.h"

#include <span>

namespace ompjit::lowering {

/// Turns a relocatable ELF object into a shared one, with lld in this process.
Status linkSharedObject(std::string &object);

/// Makes one relocatable object of several.
Result<std::string> mergeObjects(std::span<const std::string> objects);

} // namespace ompjit::lowering
