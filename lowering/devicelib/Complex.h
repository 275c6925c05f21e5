// Complex numbers, laid out as Fortran's and C's.
#pragma once

namespace ompjit::device {

/// On x86-64 this is passed and returned as C's `_Complex T` is.
template <typename T>
struct Complex {
  T re, im;

  constexpr Complex(T re = 0, T im = 0) : re(re), im(im) {}

  friend Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  bool operator==(const Complex &) const = default;
};

template <typename T>
constexpr bool isComplex = false;
template <typename T>
constexpr bool isComplex<Complex<T>> = true;

template <typename T>
T conjugate(T value) {
  if constexpr (isComplex<T>)
    return {value.re, -value.im};
  else
    return value;
}

} // namespace ompjit::device
