#pragma once

namespace llvm {
class raw_ostream;
}

namespace ompjit::fortran {

class Unit;

/// Prints the HLFIR of an analysed unit. If that fails, the errors have been printed.
bool lowerToHlfir(Unit &unit, llvm::raw_ostream &out);

} // namespace ompjit::fortran
