// The flags that Fortran compilers take, as what they ask of the front end.
#pragma once

#include "ompjit/Source.h"

namespace ompjit::engine {

struct FortranFlags {
  Language form = Language::Automatic; ///< Overrides what the name of a Fortran file implies.
  std::vector<std::string> arguments;  ///< For the front end.
  bool hidesWarnings = false;
  bool failsOnWarnings = false;
};

/// Of two flags that contradict each other the later counts. An unknown one is an error.
/// `checksBounds` holds unless a flag says otherwise.
Result<FortranFlags> parseFortranFlags(std::span<const std::string> flags,
                                       bool checksBounds = false);

} // namespace ompjit::engine
