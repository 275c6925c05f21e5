// Fortran to HLFIR, through the program that lowering/fortran builds.
#pragma once

#include "engine/flang/Messages.h"
#include "engine/flang/Order.h"

namespace ompjit::engine {

constexpr const char *frontEndProgram = "ompjit/ompjit-front-end";

struct Translation {
  std::string mlir;
  ModuleFiles modules; ///< Those that the unit defines.
  std::vector<Message> warnings;
};

Result<Translation> translateFortran(const Job &job, const Job::Unit &unit, const View &view);

} // namespace ompjit::engine
