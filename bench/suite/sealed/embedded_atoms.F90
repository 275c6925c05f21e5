! Molecular dynamics of metals: electron densities and then forces, from cubic splines over a neighbour list.
#include "../forms.h"
module metals
  implicit none
  type spline
    real(8) :: per_step
    real(8) :: c(4, 0:499)
  end type
contains
  pure subroutine evaluate(s, x, value, slope)
    !$omp declare target
    type(spline), intent(in) :: s
    real(8), intent(in) :: x
    real(8), intent(out) :: value, slope
    real(8) :: f
    integer :: k
    k = min(int(x*s%per_step), ubound(s%c, 2))
    f = x*s%per_step - k
    value = s%c(1, k) + f*(s%c(2, k) + f*(s%c(3, k) + f*s%c(4, k)))
    slope = s%per_step*(s%c(2, k) + f*(2*s%c(3, k) + 3*f*s%c(4, k)))
  end subroutine

  subroutine eam(atoms, first, list, cutoff, cloud, embedding, pair, x, pull, force)
    integer, intent(in) :: atoms, first(atoms + 1), list(:)
    type(spline), intent(in) :: cloud, embedding, pair
    real(8), intent(in) :: cutoff, x(3, atoms)
    real(8), intent(out) :: pull(atoms), force(3, atoms)
    real(8) :: d(3), f(3), r, rho, value, slope, pair_slope
    integer :: i, p
    !$omp PARALLEL_OUTER private(r, rho, value, slope, p)
    do i = 1, atoms
      rho = 0
      SIMD(private(r, value, slope) reduction(+:rho))
      do p = first(i), first(i + 1) - 1
        r = sqrt(sum((x(:, list(p)) - x(:, i))**2))
        if (r < cutoff) then
          call evaluate(cloud, r, value, slope)
          rho = rho + value
        end if
      end do
      call evaluate(embedding, rho, value, pull(i))
    end do
    !$omp PARALLEL_OUTER private(d, f, r, value, slope, pair_slope, p)
    do i = 1, atoms
      f = 0
      SIMD(private(d, r, value, slope, pair_slope) reduction(+:f))
      do p = first(i), first(i + 1) - 1
        d = x(:, list(p)) - x(:, i)
        r = sqrt(sum(d**2))
        if (r < cutoff) then
          call evaluate(cloud, r, value, slope)
          call evaluate(pair, r, value, pair_slope)
          f = f + (pair_slope + slope*(pull(i) + pull(list(p))))/r*d
        end if
      end do
      force(:, i) = f
    end do
  end subroutine
end module

program main
  use problem
  use metals
  implicit none
  type(spline) :: cloud, embedding, pair
  real(8), allocatable :: x(:, :), pull(:), force(:, :)
  integer, allocatable :: first(:), list(:)
  integer :: n, i, j, length
  call begin('embedded_atoms')
  n = scaled(600, 1)
  allocate (x(3, n), pull(n), force(3, n), first(n + 1), list(80*n))
  call fill(cloud%c, 0d0, 0.1d0); call fill(embedding%c, -1d0, 1d0); call fill(pair%c, -1d0, 1d0)
  cloud%per_step = 200; pair%per_step = 200; embedding%per_step = 50
  call fill(x, 0d0, 2.5d0)
  x(1, :) = x(1, :) + [(0.05d0*i, i=1, n)]
  length = 0
  do i = 1, n
    first(i) = length + 1
    do j = max(1, i - 40), min(n, i + 40)
      if (j == i .or. norm2(x(:, j) - x(:, i)) > 2.4d0) cycle
      length = length + 1
      list(length) = j
    end do
  end do
  first(n + 1) = length + 1
  TARGET_ONLY(target data map(to:first, list, cloud, embedding, pair, x) map(alloc:pull) map(from:force))
  do while (timing())
    call eam(n, first, list, 2.1d0, cloud, embedding, pair, x, pull, force)
  end do
  TARGET_ONLY(end target data)
  call check(force)
  call finish()
end program
