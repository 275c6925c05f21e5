! Finite volumes: each edge of an unstructured mesh adds its flux to the two cells that it parts.
#include "../forms.h"
module unstructured_flow
  implicit none
  type edge
    integer :: left, right
    real(8) :: normal(3)
  end type
contains
  pure subroutine normal_flux(state, normal, flux, fastest)
    !$omp declare target
    real(8), intent(in) :: state(5), normal(3)
    real(8), intent(out) :: flux(5), fastest
    real(8) :: velocity(3), pressure, through
    velocity = state(2:4)/state(1)
    pressure = 0.4d0*(state(5) - 0.5d0*dot_product(velocity, state(2:4)))
    through = dot_product(velocity, normal)
    flux = through*state
    flux(2:4) = flux(2:4) + pressure*normal
    flux(5) = flux(5) + pressure*through
    fastest = abs(through) + sqrt(1.4d0*pressure/state(1))*norm2(normal)
  end subroutine

  subroutine residuals(cells, edges, state, residual)
    integer, intent(in) :: cells
    type(edge), intent(in) :: edges(:)
    real(8), intent(in) :: state(5, cells)
    real(8), intent(out) :: residual(5, cells)
    real(8) :: from_left(5), from_right(5), flux(5), left_speed, right_speed
    integer :: c, e, l, r, m
    !$omp PARALLEL_LOOP
    do c = 1, cells
      residual(:, c) = 0
    end do
    !$omp PARALLEL_OUTER private(from_left, from_right, flux, left_speed, right_speed, l, r, m)
    do e = 1, size(edges)
      l = edges(e)%left; r = edges(e)%right
      call normal_flux(state(:, l), edges(e)%normal, from_left, left_speed)
      call normal_flux(state(:, r), edges(e)%normal, from_right, right_speed)
      flux = (from_left + from_right - max(left_speed, right_speed)*(state(:, r) - state(:, l)))/2
      do m = 1, 5
        !$omp atomic update
        residual(m, l) = residual(m, l) - flux(m)
        !$omp atomic update
        residual(m, r) = residual(m, r) + flux(m)
      end do
    end do
  end subroutine
end module

program main
  use problem
  use unstructured_flow
  implicit none
  type(edge), allocatable :: edges(:)
  real(8), allocatable :: state(:, :), residual(:, :)
  integer :: cells, e, distance
  call begin('edge_residual')
  cells = scaled(3000, 1)
  allocate (edges(3*cells), state(5, cells), residual(5, cells))
  do e = 1, size(edges)
    call fill(distance, 1, 60); call fill(edges(e)%normal, -1d0, 1d0)
    edges(e)%left = (e + 2)/3
    edges(e)%right = modulo(edges(e)%left + distance, cells) + 1
  end do
  call fill(state, -0.5d0, 0.5d0); call fill(state(1, :), 0.8d0, 1.2d0); call fill(state(5, :), 2d0, 3d0)
  TARGET_ONLY(target data map(to:edges, state) map(from:residual))
  do while (timing())
    call residuals(cells, edges, state, residual)
  end do
  TARGET_ONLY(end target data)
  call check(residual)
  call finish()
end program
