! Multigrid: one red and one black Gauss-Seidel sweep from a zero guess, with coefficients on the faces.
#include "../forms.h"
module smoothers
  implicit none
  type level
    integer :: n
    real(8) :: spacing
    real(8), allocatable, dimension(:, :, :) :: bx, by, bz, rhs
  end type
contains
  subroutine smooth(grid, phi)
    type(level), intent(in) :: grid
    real(8), intent(inout) :: phi(0:, 0:, 0:)
    real(8) :: diagonal, around
    integer :: i, j, k, colour
    !$omp PARALLEL_NEST(2)
    do k = 0, grid%n + 1
      do j = 0, grid%n + 1
        phi(:, j, k) = 0
      end do
    end do
    do colour = 0, 1
      !$omp PARALLEL_NEST(2) private(diagonal, around, i)
      do k = 1, grid%n
        do j = 1, grid%n
          SIMD(private(diagonal, around))
          do i = 1 + mod(j + k + colour, 2), grid%n, 2
            diagonal = grid%bx(i, j, k) + grid%bx(i + 1, j, k) + grid%by(i, j, k) + grid%by(i, j + 1, k) &
                       + grid%bz(i, j, k) + grid%bz(i, j, k + 1)
            around = grid%bx(i, j, k)*phi(i - 1, j, k) + grid%bx(i + 1, j, k)*phi(i + 1, j, k) &
                     + grid%by(i, j, k)*phi(i, j - 1, k) + grid%by(i, j + 1, k)*phi(i, j + 1, k) &
                     + grid%bz(i, j, k)*phi(i, j, k - 1) + grid%bz(i, j, k + 1)*phi(i, j, k + 1)
            phi(i, j, k) = phi(i, j, k) + 1.15d0*((grid%spacing**2*grid%rhs(i, j, k) + around)/diagonal - phi(i, j, k))
          end do
        end do
      end do
    end do
  end subroutine
end module

program main
  use problem
  use smoothers
  implicit none
  type(level) :: grid
  real(8), allocatable :: phi(:, :, :)
  integer :: n
  call begin('red_black_smoother')
  n = scaled(40, 3)
  grid%n = n; grid%spacing = 0.5d0
  allocate (grid%bx(n + 1, n, n), grid%by(n, n + 1, n), grid%bz(n, n, n + 1), grid%rhs(n, n, n))
  allocate (phi(0:n + 1, 0:n + 1, 0:n + 1))
  call fill(grid%bx, 1d0, 2d0); call fill(grid%by, 1d0, 2d0); call fill(grid%bz, 1d0, 2d0)
  call fill(grid%rhs, -1d0, 1d0)
  TARGET_ONLY(target data map(to:grid, grid%bx, grid%by, grid%bz, grid%rhs) map(from:phi))
  do while (timing())
    call smooth(grid, phi)
  end do
  TARGET_ONLY(end target data)
  call check(phi)
  call finish()
end program
