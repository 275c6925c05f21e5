! Large-eddy simulation: the wall-adapting eddy viscosity, from the gradient of an interleaved velocity.
#include "../forms.h"
module subgrid
  implicit none
contains
  subroutine wale(n, spacing, velocity, viscosity, largest)
    integer, intent(in) :: n(3)
    real(8), intent(in) :: spacing(3), velocity(3, 0:n(1) + 1, 0:n(2) + 1, 0:n(3) + 1)
    real(8), intent(out) :: viscosity(n(1), n(2), n(3)), largest
    real(8) :: g(3, 3), square(3, 3), strain, traceless, trace, length
    integer :: i, j, k, m
    length = 0.5d0*product(spacing)**(1d0/3)
    largest = 0
    !$omp PARALLEL_NEST(3) private(g, square, strain, traceless, trace, m) reduction(max:largest)
    do k = 1, n(3)
      do j = 1, n(2)
        SIMD(private(g, square, strain, traceless, trace) reduction(max:largest))
        do i = 1, n(1)
          g(:, 1) = (velocity(:, i + 1, j, k) - velocity(:, i - 1, j, k))/(2*spacing(1))
          g(:, 2) = (velocity(:, i, j + 1, k) - velocity(:, i, j - 1, k))/(2*spacing(2))
          g(:, 3) = (velocity(:, i, j, k + 1) - velocity(:, i, j, k - 1))/(2*spacing(3))
          square = matmul(g, g)
          trace = square(1, 1) + square(2, 2) + square(3, 3)
          square = (square + transpose(square))/2
          do m = 1, 3
            square(m, m) = square(m, m) - trace/3
          end do
          strain = sum((g + transpose(g))**2)/4
          traceless = sum(square**2)
          viscosity(i, j, k) = length**2*traceless**1.5d0/(strain**2.5d0 + traceless**1.25d0 + 1d-30)
          largest = max(largest, viscosity(i, j, k))
        end do
      end do
    end do
  end subroutine
end module

program main
  use problem
  use subgrid
  implicit none
  real(8), allocatable :: velocity(:, :, :, :), viscosity(:, :, :)
  real(8) :: spacing(3) = [0.2d0, 0.05d0, 0.1d0], largest
  integer :: n(3)
  call begin('eddy_viscosity')
  n = [scaled(60, 3), scaled(26, 3), scaled(26, 3)]
  allocate (velocity(3, n(1) + 2, n(2) + 2, n(3) + 2), viscosity(n(1), n(2), n(3)))
  call fill(velocity, -1d0, 1d0)
  TARGET_ONLY(target data map(to:n, spacing, velocity) map(from:viscosity))
  do while (timing())
    call wale(n, spacing, velocity, viscosity, largest)
  end do
  TARGET_ONLY(end target data)
  call check(viscosity); call check(1d3*largest)
  call finish()
end program
