// What a module says about its functions.
#pragma once

#include "ompjit/Error.h"

#include <cstdint>

namespace ompjit {

/// The type of a parameter or result, as the source declares it.
struct ValueType {
  enum class Form : uint8_t {
    Scalar,
    Pointer,    ///< A bare address: `!llvm.ptr`, or a Fortran argument passed by reference.
    Memref,     ///< Passed expanded: allocated, aligned, offset, sizes, strides.
    Descriptor, ///< The address of a Fortran descriptor.
    Other,
  };
  enum class Element : uint8_t { Unknown, I1, I8, I16, I32, I64, F32, F64, C32, C64 };

  Form form = Form::Other;
  Element element = Element::Unknown;
  std::vector<int64_t> shape;        ///< -1 where it is known only at run time.
  std::vector<int64_t> strides;      ///< Of a memref with a strided layout, likewise; else empty.
  std::optional<int64_t> offset = 0; ///< Of a memref; none where it is known only at run time.
  bool contiguous = false;           ///< A Fortran dummy argument that is declared so.
  std::string name;                  ///< A Fortran dummy argument's.
  std::string text;                  ///< The type as MLIR prints it.
};

/// A function that the program defines and an embedder may call.
struct Export {
  std::string name;   ///< As in the source: "saxpy", or "kernels::triad" for a module procedure.
  std::string symbol; ///< In the host object.
  std::vector<ValueType> parameters, results;
  SourceLocation location;
  bool fromFortran = false; ///< So complex values travel as in C, not as two numbers.
};

} // namespace ompjit
