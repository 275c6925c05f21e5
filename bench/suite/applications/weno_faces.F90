! Finite volumes: fifth-order WENO values on both sides of each cell, along the second dimension.
#include "../forms.h"
module reconstruction
  implicit none
  real(8), parameter :: ideal(0:2) = [0.1d0, 0.6d0, 0.3d0], small = 1d-6
contains
  pure real(8) function weno5(v)
    !$omp declare target
    real(8), intent(in) :: v(-2:2)
    real(8), dimension(0:2) :: candidate, roughness, weight
    candidate(0) = (2*v(-2) - 7*v(-1) + 11*v(0))/6
    candidate(1) = (-v(-1) + 5*v(0) + 2*v(1))/6
    candidate(2) = (2*v(0) + 5*v(1) - v(2))/6
    roughness(0) = 13d0/12*(v(-2) - 2*v(-1) + v(0))**2 + (v(-2) - 4*v(-1) + 3*v(0))**2/4
    roughness(1) = 13d0/12*(v(-1) - 2*v(0) + v(1))**2 + (v(-1) - v(1))**2/4
    roughness(2) = 13d0/12*(v(0) - 2*v(1) + v(2))**2 + (3*v(0) - 4*v(1) + v(2))**2/4
    weight = ideal/(small + roughness)**2
    weno5 = sum(weight*candidate)/sum(weight)
  end function

  subroutine reconstruct(q, lower, upper)
    real(8), intent(in) :: q(:, -1:, :)
    real(8), intent(out) :: lower(:, :, :), upper(:, :, :)
    real(8) :: stencil(-2:2)
    integer :: i, j, field
    !$omp PARALLEL_NEST(3) private(stencil)
    do field = 1, size(lower, 3)
      do j = 1, size(lower, 2)
        SIMD(private(stencil))
        do i = 1, size(lower, 1)
          stencil = q(i, j - 2:j + 2, field)
          upper(i, j, field) = weno5(stencil)
          lower(i, j, field) = weno5(stencil(2:-2:-1))
        end do
      end do
    end do
  end subroutine
end module

program main
  use problem
  use reconstruction
  implicit none
  real(8), allocatable, dimension(:, :, :) :: q, lower, upper
  integer :: n
  call begin('weno_faces')
  n = scaled(70, 2)
  allocate (q(n, n + 4, 6), lower(n, n, 6), upper(n, n, 6))
  call fill(q, 0d0, 1d0)
  TARGET_ONLY(target data map(to:q) map(from:lower, upper))
  do while (timing())
    call reconstruct(q, lower, upper)
  end do
  TARGET_ONLY(end target data)
  call check(lower); call check(upper)
  call finish()
end program
