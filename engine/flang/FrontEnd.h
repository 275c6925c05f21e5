// Fortran to HLFIR, through `flang -fc1`.
#pragma once

#include "engine/flang/Order.h"

namespace ompjit::engine {

struct Translation {
  std::string mlir;
  ModuleFiles modules; ///< Those that the unit defines.
};

Result<Translation> translateFortran(const Job &job, const Job::Unit &unit, const View &view);

} // namespace ompjit::engine
