! The real intrinsics that become calls of a math library agree with the host's, in both precisions.
module math_table
  implicit none
  integer, parameter :: columns = 26
contains
  subroutine evaluate(x, y, single)
    !$omp declare target
    real(8), intent(in) :: x
    real(8), intent(out) :: y(columns)
    real, intent(out) :: single(6)
    y(1) = sin(x); y(2) = cos(x); y(3) = tan(x); y(4) = asin(x); y(5) = acos(x); y(6) = atan(x)
    y(7) = atan2(x, 2d0); y(8) = sinh(x); y(9) = cosh(x); y(10) = tanh(x); y(11) = asinh(x)
    y(12) = acosh(1 + x); y(13) = atanh(x); y(14) = exp(x); y(15) = log(x); y(16) = log10(x)
    y(17) = x**2.5d0; y(18) = sqrt(x); y(19) = erf(x); y(20) = erfc(x); y(21) = gamma(x)
    y(22) = hypot(x, 3d0); y(23) = bessel_j0(x); y(24) = nint(40*x) + floor(9*x) + anint(7*x)
    y(25) = mod(100*x, 7d0); y(26) = x**int(10*x)
    single(1) = sin(real(x)); single(2) = exp(real(x)); single(3) = log(real(x))
    single(4) = real(x)**1.5; single(5) = erf(real(x)); single(6) = tanh(real(x))
  end subroutine
end module

program real_math
  use math_table
  implicit none
  integer, parameter :: n = 50
  real(8) :: x(n), got(columns, n), want(columns)
  real :: got_single(6, n), want_single(6)
  integer :: i

  x = [(i/(n + 1.7d0), i=1, n)]
  !$omp target teams distribute parallel do map(to: x) map(from: got, got_single)
  do i = 1, n
    call evaluate(x(i), got(:, i), got_single(:, i))
  end do
  do i = 1, n
    call evaluate(x(i), want, want_single)
    if (.not. all(abs(got(:, i) - want) <= 1d-13*(1 + abs(want)))) stop 1
    if (.not. all(abs(got_single(:, i) - want_single) <= 1e-6*(1 + abs(want_single)))) stop 2
  end do
  print '(a)', 'ok'
end program
