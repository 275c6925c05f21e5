#pragma once

#include <string>

namespace ompjit::lowering {

/// Names each long derived type that a text repeats, so that MLIR parses it once. Flang spells a
/// type out, with all its components' types, at every use: megabytes for one routine.
///
///   fir.load %x : !fir.ref<!fir.type<T{...}>>    =>    !ompjit_type0 = !fir.type<T{...}>
///                                                      fir.load %x : !fir.ref<!ompjit_type0    >
///
/// Every line keeps its number, and all but the first their columns.
void nameRecordTypes(std::string &text);

} // namespace ompjit::lowering
