! Implicit flow solvers: a Jacobi sweep over a sparse matrix of 5 x 5 blocks, with a pivoted solve in each row.
#include "../forms.h"
module block_matrices
  implicit none
  integer, parameter :: m = 5
  type matrix
    integer, allocatable :: first(:), column(:)
    real(8), allocatable :: diagonal(:, :, :), others(:, :, :)
  end type
contains
  pure subroutine solve(a, x)
    !$omp declare target
    real(8), intent(inout) :: a(m, m), x(m)
    real(8) :: row(m), held
    integer :: k, j, pivot
    do k = 1, m - 1
      pivot = k - 1 + maxloc(abs(a(k:, k)), 1)
      if (pivot /= k) then
        row = a(k, :); a(k, :) = a(pivot, :); a(pivot, :) = row
        held = x(k); x(k) = x(pivot); x(pivot) = held
      end if
      a(k + 1:, k) = a(k + 1:, k)/a(k, k)
      do j = k + 1, m
        a(k + 1:, j) = a(k + 1:, j) - a(k + 1:, k)*a(k, j)
      end do
      x(k + 1:) = x(k + 1:) - a(k + 1:, k)*x(k)
    end do
    do k = m, 1, -1
      x(k) = x(k)/a(k, k)
      x(:k - 1) = x(:k - 1) - a(:k - 1, k)*x(k)
    end do
  end subroutine

  subroutine relax(a, rows, rhs, old, new)
    type(matrix), intent(in) :: a
    integer, intent(in) :: rows
    real(8), intent(in) :: rhs(m, rows), old(m, rows)
    real(8), intent(out) :: new(m, rows)
    real(8) :: own(m, m), x(m)
    integer :: i, p
    !$omp PARALLEL_LOOP private(own, x, p)
    do i = 1, rows
      x = rhs(:, i)
      do p = a%first(i), a%first(i + 1) - 1
        x = x - matmul(a%others(:, :, p), old(:, a%column(p)))
      end do
      own = a%diagonal(:, :, i)
      call solve(own, x)
      new(:, i) = x
    end do
  end subroutine
end module

program main
  use problem
  use block_matrices
  implicit none
  type(matrix) :: a
  real(8), allocatable :: rhs(:, :), old(:, :), new(:, :)
  integer :: n, i, k, shift
  call begin('block_jacobi')
  n = scaled(1000, 1)
  allocate (a%first(n + 1), a%column(8*n), a%diagonal(m, m, n), rhs(m, n), old(m, n), new(m, n))
  call fill(a%first, 4, 8); call fill(a%diagonal, -1d0, 1d0); call fill(rhs, -1d0, 1d0); call fill(old, -1d0, 1d0)
  a%first(1) = 1
  do i = 1, n
    a%first(i + 1) = a%first(i) + a%first(i + 1)
    call fill(a%column(a%first(i):a%first(i + 1) - 1), max(1, i - 50), min(n, i + 50))
    call fill(shift, 0, 1)
    do k = 1, m
      a%diagonal(mod(k - 1 + shift, m) + 1, k, i) = 6
    end do
  end do
  allocate (a%others(m, m, a%first(n + 1) - 1))
  call fill(a%others, -0.3d0, 0.3d0)
  TARGET_ONLY(target data map(to:a, a%first, a%column, a%diagonal, a%others, rhs, old) map(from:new))
  do while (timing())
    call relax(a, n, rhs, old, new)
  end do
  TARGET_ONLY(end target data)
  call check(new)
  call finish()
end program
