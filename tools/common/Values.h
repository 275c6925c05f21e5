// Values as people type and read them.
#pragma once

#include "ompjit/Array.h"

namespace ompjit::tools {

/// Reads one of
///
///   3   2.5   true   (1,-2)        a scalar
///   [1,2,3]   f32:[[1,2],[3,4]]    a list
///   zeros:3x4   ones:i32:10        a made array: also range, and random[:TYPE]:SHAPE[:seed=N]
///   data.npy                       a file
///
/// Where the text names no type it takes `element`, and if that is unknown, i64, f64 or c64.
Result<Array> parseValue(std::string_view text, Element element, Order order);

/// The order in which a function's parameter wants its elements.
Order orderFor(const Export &function, const ValueType &parameter);

/// `text` as the argument `index` of `function`, laid out as the function needs it.
Result<Array> parseArgument(std::string_view text, const Export &function, size_t index);

/// An error unless `function` takes `count` arguments.
Status checkArgumentCount(const Export &function, size_t count);

/// The element that is `index`th in row-major order, in a type that holds any exactly.
std::complex<long double> elementAt(const Array &array, int64_t index);

/// A scalar as a number that reads back exactly. An array as its type and nested lists, with the
/// middle of long dimensions left out unless `whole`.
std::string formatValue(const Array &array, bool whole = false);

/// "saxpy(f32, memref<?xf32>) -> i32"
std::string formatSignature(const Export &function);

} // namespace ompjit::tools
