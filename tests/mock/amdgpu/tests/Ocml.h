// The functions of AMD's math library that the host's has too.
#pragma once

// clang-format off
#define OCML_UNARY(X)                                                                              \
  X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh)  \
  X(exp) X(exp2) X(expm1) X(log) X(log2) X(log10) X(log1p) X(cbrt) X(erf) X(erfc) X(tgamma)        \
  X(round) X(logb)
#define OCML_BINARY(X) X(pow) X(atan2) X(hypot) X(fmod) X(remainder) X(fdim)
// clang-format on
