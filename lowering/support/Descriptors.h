// Recognises the `llvm` types that Flang gives to the layout of abi/Descriptor.h.
#pragma once

#include "mlir/IR/Types.h"

namespace ompjit::lowering {

/// The rank of a Fortran descriptor's type; none for any other type.
std::optional<unsigned> descriptorRank(mlir::Type type);

/// The word at which a Fortran descriptor points to the table of its derived type, if it has one.
std::optional<unsigned> typeTableWord(mlir::Type descriptor);

} // namespace ompjit::lowering
