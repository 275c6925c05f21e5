! Complex functions and the functions on the real model agree with the host's, on both sides of the
! branch cuts and at extreme magnitudes.
module numeric
  implicit none
  integer, parameter :: functions = 22, inquiries = 12
contains
  function of_double(z, n) result(f)
    !$omp declare target
    complex(8), intent(in) :: z
    integer, intent(in) :: n
    complex(8) :: f(functions), w
    w = (0.75d0, -1.5d0)
    f = [exp(z), log(z), sqrt(z), sin(z), cos(z), tan(z), sinh(z), cosh(z), tanh(z), asin(z), &
         acos(z), atan(z), asinh(z), acosh(z), atanh(z), z**w, z**n, z**int(-n, 8), w / z, &
         sqrt(z * 1d307), log(z * 1d-300), cmplx(abs(z * 1d200), 0, 8)]
  end function

  function of_single(z, n) result(f)
    !$omp declare target
    complex, intent(in) :: z
    integer, intent(in) :: n
    complex :: f(functions), w
    w = (0.75, -1.5)
    f = [exp(z), log(z), sqrt(z), sin(z), cos(z), tan(z), sinh(z), cosh(z), tanh(z), asin(z), &
         acos(z), atan(z), asinh(z), acosh(z), atanh(z), z**w, z**n, z**int(-n, 8), w / z, &
         sqrt(z * 1e37), log(z * 1e-30), cmplx(abs(z * 1e25), 0)]
  end function

  function of_real(x, n) result(f)
    !$omp declare target
    real(8), intent(in) :: x
    integer, intent(in) :: n
    real(8) :: f(inquiries)
    f = [real(exponent(x), 8), fraction(x), spacing(x), rrspacing(x), scale(x, -n), &
         set_exponent(x, n), nearest(x, -1d0), mod(x, 0.75d0), modulo(x, -0.75d0), &
         real(spacing(real(min(x, 1d30))), 8), erfc_scaled(max(x, -5d0)), min(x, 9d0)**n]
  end function
end module

program runtime_numeric
  use numeric
  implicit none
  complex(8) :: z(10), double(functions, 10)
  complex :: single(functions, 10)
  real(8) :: x(8), reals(inquiries, 8)
  integer :: i, n

  n = 3
  z = [(0.3d0, 0.4d0), (-2d0, 1.5d0), (3d0, -4d0), (-0.5d0, -0.01d0), (2d0, 0d0), (-2d0, 0d0), &
       (0d0, 2d0), (0.999d0, 0.001d0), (1d-5, -2d-5), (-2d0, 0d0)]
  z(10) = conjg(z(10))
  x = [1d0, -3.7d0, 0.1d0, 11.5d0, 40d0, 1d200, -1d-30, 0d0]

  !$omp target teams distribute parallel do map(to: z, x) map(from: double, single, reals)
  do i = 1, 10
    double(:, i) = of_double(z(i), n)
    single(:, i) = of_single(cmplx(z(i)), n)
    if (i <= 8) reals(:, i) = of_real(x(i), n)
  end do

  do i = 1, 10
    call check(double(:, i), of_double(z(i), n), 1d-14)
    call check(cmplx(single(:, i), kind=8), cmplx(of_single(cmplx(z(i)), n), kind=8), 1d-5)
    if (i <= 8) call check(cmplx(reals(:, i), kind=8), cmplx(of_real(x(i), n), kind=8), 1d-13)
  end do
contains
  subroutine check(got, want, tolerance)
    complex(8), intent(in) :: got(:), want(:)
    real(8), intent(in) :: tolerance
    integer :: f
    do f = 1, size(got)
      if (abs(got(f) - want(f)) <= tolerance * abs(want(f))) cycle
      print *, 'function', f, 'of argument', i, 'is', got(f), 'and not', want(f)
      stop 1
    end do
  end subroutine
end program
