// Changes to an image's ELF file, before libomptarget sees it.
#pragma once

#include "ompjit/Error.h"

#include <elf.h>
#include <functional>

namespace ompjit::devices::omptarget {

/// Calls `visit` with each dynamic symbol and its name. A malformed file has none.
Status forEachSymbol(std::string &file,
                     const std::function<Status(Elf64_Sym &, const char *name)> &visit);

/// Sets the stack that each thread of an AMD kernel gets. libomptarget has one setting for all
/// kernels, which it reads when it starts, and it gives a kernel more if its descriptor asks.
Status setAmdStackSize(std::string &file, const std::string &kernel, uint32_t bytes);

} // namespace ompjit::devices::omptarget
