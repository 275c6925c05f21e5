#pragma once

#include "ompjit/Error.h"

namespace ompjit::lowering {

/// Turns a relocatable ELF object into a shared one, with lld in this process.
Status linkSharedObject(std::string &object);

} // namespace ompjit::lowering
