! The five STREAM kernels, and other loops over lines.
#include "forms.h"
module streams_kernels
  implicit none
contains
  subroutine copy(a, b)
    real(8) :: a(:), b(:)
    integer :: i
    !$omp PARALLEL_LOOP
    do i = 1, size(a)
      a(i) = b(i)
    end do
  end subroutine

  subroutine mul(a, b, s)
    real(8) :: a(:), b(:), s
    integer :: i
    !$omp PARALLEL_LOOP
    do i = 1, size(a)
      a(i) = s*b(i)
    end do
  end subroutine

  subroutine add(a, b, c)
    real(8) :: a(:), b(:), c(:)
    integer :: i
    !$omp PARALLEL_LOOP
    do i = 1, size(a)
      a(i) = b(i) + c(i)
    end do
  end subroutine

  subroutine triad(a, b, c, s)
    real(8) :: a(:), b(:), c(:), s
    integer :: i
    !$omp PARALLEL_LOOP
    do i = 1, size(a)
      a(i) = b(i) + s*c(i)
    end do
  end subroutine

  subroutine dot(b, c, total)
    real(8) :: b(:), c(:), total
    integer :: i
    total = 0
    !$omp PARALLEL_LOOP reduction(+:total)
    do i = 1, size(b)
      total = total + b(i)*c(i)
    end do
  end subroutine

  subroutine min_max(b, low, high)
    real(8) :: b(:), low, high
    integer :: i
    low = huge(low); high = -huge(high)
    !$omp PARALLEL_LOOP reduction(min:low) reduction(max:high)
    do i = 1, size(b)
      low = min(low, b(i))
      high = max(high, b(i))
    end do
  end subroutine

  subroutine array_reduction(b, moments)
    real(8) :: b(:), moments(4)
    integer :: i, k
    moments = 0
    !$omp PARALLEL_OUTER reduction(+:moments)
    do i = 1, size(b)
      do k = 1, 4
        moments(k) = moments(k) + b(i)**k
      end do
    end do
  end subroutine

  subroutine histogram(b, counts)
    real(8) :: b(:)
    integer :: counts(256), i, bin
    counts = 0
    !$omp PARALLEL_OUTER private(bin)
    do i = 1, size(b)
      bin = 1 + int(b(i)*256)
      !$omp atomic update
      counts(bin) = counts(bin) + 1
    end do
  end subroutine

  subroutine limiter(a, b, c)
    real(8) :: a(:), b(:), c(:)
    integer :: i
    !$omp PARALLEL_LOOP
    do i = 1, size(a)
      if (b(i) < 0.25d0) then
        a(i) = 0
      else if (b(i) < c(i)) then
        a(i) = 2*b(i)*c(i)/(b(i) + c(i))
      else
        a(i) = sqrt(b(i) - c(i))
      end if
    end do
  end subroutine

  subroutine black_scholes(a, b, c)
    real(8) :: a(:), b(:), c(:), spot, years, spread, d1
    real(8), parameter :: rate = 0.02d0, volatility = 0.3d0, strike = 100
    integer :: i
    !$omp PARALLEL_LOOP private(spot, years, spread, d1)
    do i = 1, size(a)
      spot = 50 + 100*b(i); years = 0.25d0 + c(i)
      spread = volatility*sqrt(years)
      d1 = (log(spot/strike) + (rate + volatility**2/2)*years)/spread
      a(i) = (spot*(1 + erf(d1/sqrt(2d0))) &
              - strike*exp(-rate*years)*(1 + erf((d1 - spread)/sqrt(2d0))))/2
    end do
  end subroutine

  subroutine box_muller(a, b, c)
    real(8) :: a(:), b(:), c(:)
    integer :: i
    !$omp PARALLEL_LOOP
    do i = 1, size(a)
      a(i) = sqrt(-2*log(b(i)))*cos(6.283185307179586d0*c(i))
    end do
  end subroutine

  !> Two hundred launches, each too short to hide its own cost.
  subroutine time_steps(a, b, c)
    real(8) :: a(:), b(:), c(:)
    integer :: i, step
    do step = 1, 100
      !$omp PARALLEL_LOOP
      do i = 2, size(a) - 1
        a(i) = merge(c(i), b(i) + 0.25d0*(b(i - 1) - 2*b(i) + b(i + 1)), step == 1)
      end do
      !$omp PARALLEL_LOOP
      do i = 1, size(a)
        b(i) = a(i)
      end do
    end do
  end subroutine
end module

program streams
  use harness
  use streams_kernels
  implicit none
  real(8), allocatable :: a(:), b(:), c(:)
  real(8) :: total = 0, low = 0, high = 0, moments(4) = 0
  integer :: counts(256) = 0

  call start()
  b = noise(elements, 1); c = noise(elements, 2); a = 0*b
  TARGET_ONLY(target data map(to:a, b, c))
  do while (launching('copy')); call copy(a, b); end do
  call report_line(16, 0)
  do while (launching('mul')); call mul(a, b, 3d0); end do
  call report_line(16, 1)
  do while (launching('add')); call add(a, b, c); end do
  call report_line(24, 1)
  do while (launching('triad')); call triad(a, b, c, 3d0); end do
  call report_line(24, 2)
  do while (launching('dot')); call dot(b, c, total); end do
  call report(total, 16d0*elements, 2d0*elements)
  do while (launching('min_max')); call min_max(b, low, high); end do
  call report(high + 1000*low, 8d0*elements, 2d0*elements)
  do while (launching('array_reduction')); call array_reduction(b, moments); end do
  call report(digest(moments, 4), 8d0*elements, 7d0*elements)
  do while (launching('histogram')); call histogram(b, counts); end do
  call report(digest(real(counts, 8), 256), 8d0*elements, 1d0*elements)
  do while (launching('limiter')); call limiter(a, b, c); end do
  call report_line(24, 3)
  do while (launching('black_scholes')); call black_scholes(a, b, c); end do
  call report_line(24, 20)
  do while (launching('box_muller')); call box_muller(a, b, c); end do
  call report_line(24, 6)
  TARGET_ONLY(end target data)

  c = noise(min(elements, 4000), 1); a = 0*c; b = a
  TARGET_ONLY(target data map(to:a, b, c))
  do while (launching('time_steps')); call time_steps(a, b, c); end do
  call report_line(3200, 500)
  TARGET_ONLY(end target data)
contains
  !> For a kernel that writes `a`, with what it does for each element.
  subroutine report_line(bytes, operations)
    integer, intent(in) :: bytes, operations
    TARGET_ONLY(target update from(a))
    call report(digest(a, size(a)), 1d0*bytes*size(a), 1d0*operations*size(a))
  end subroutine
end program
