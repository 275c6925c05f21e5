// The names of cache entries. Each covers all that the entry depends on, this build of ompjit and
// this machine's CPU included.
#pragma once

#include "engine/flang/Order.h"
#include "lowering/Lowering.h"

namespace ompjit::engine {

/// There is no key for what cannot be cached.
class JobKeys {
public:
  JobKeys(const Job &job, const lowering::Options &options);

  std::optional<std::string> program() const;
  std::optional<std::string> unit(const Job::Unit &unit, const View &view) const;

private:
  const Job &job;
  const lowering::Options &options;
  std::string surroundings; ///< What all its Fortran depends on.
};

/// For a piece of a large program's host code.
std::string pieceKey(std::string_view bitcode, const lowering::Options &options);

std::string kernelKey(const Kernel &kernel, const TargetDescription &target, const Variant &variant,
                      const lowering::Options &options);

} // namespace ompjit::engine
