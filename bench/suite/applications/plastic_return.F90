! Solid mechanics: the stress at each integration point, returned to a hardening yield surface if it passes it.
#include "../forms.h"
module plasticity
  implicit none
  type metal
    real(8) :: bulk, shear, first_yield, saturation, rate
  end type
  type history
    real(8) :: stress(6), plastic_strain
  end type
contains
  pure subroutine update_point(m, strain, point)
    !$omp declare target
    type(metal), intent(in) :: m
    real(8), intent(in) :: strain(:)
    type(history), intent(inout) :: point
    real(8) :: deviator(6), mean, equivalent, flow, hardening, residual
    integer :: step
    mean = sum(point%stress(1:3))/3
    deviator(1:3) = point%stress(1:3) - mean + 2*m%shear*(strain(1:3) - sum(strain(1:3))/3)
    deviator(4:6) = point%stress(4:6) + m%shear*strain(4:6)
    mean = mean + m%bulk*sum(strain(1:3))
    equivalent = sqrt(1.5d0*(sum(deviator(1:3)**2) + 2*sum(deviator(4:6)**2)))
    flow = 0
    do step = 1, 25
      hardening = m%saturation*exp(-m%rate*(point%plastic_strain + flow))
      residual = equivalent - 3*m%shear*flow - (m%first_yield + m%saturation - hardening)
      if (residual < 1d-9*m%first_yield) exit
      flow = flow + residual/(3*m%shear + m%rate*hardening)
    end do
    if (flow > 0) deviator = deviator*(1 - 3*m%shear*flow/equivalent)
    point%stress = deviator
    point%stress(1:3) = point%stress(1:3) + mean
    point%plastic_strain = point%plastic_strain + flow
  end subroutine

  subroutine update_stresses(metals, metal_of, strain, old, new)
    type(metal), intent(in) :: metals(:)
    integer, intent(in) :: metal_of(:)
    real(8), intent(in) :: strain(:, :, :)
    type(history), intent(in) :: old(:, :)
    type(history), intent(out) :: new(:, :)
    integer :: e, g
    !$omp PARALLEL_NEST(2)
    do e = 1, size(old, 2)
      SIMD()
      do g = 1, size(old, 1)
        new(g, e) = old(g, e)
        call update_point(metals(metal_of(e)), strain(:, g, e), new(g, e))
      end do
    end do
  end subroutine
end module

program main
  use problem
  use plasticity
  implicit none
  type(metal) :: metals(2) = [metal(160d3, 80d3, 250, 200, 17), metal(70d3, 26d3, 120, 90, 12)]
  type(history), allocatable :: old(:, :), new(:, :)
  real(8), allocatable :: strain(:, :, :)
  integer, allocatable :: metal_of(:)
  integer :: n, m
  call begin('plastic_return')
  n = scaled(800, 1)
  allocate (old(8, n), new(8, n), strain(6, 8, n), metal_of(n))
  call fill(strain, -1.5d-3, 1.5d-3); call fill(metal_of, 1, 2); call fill(old%plastic_strain, 0d0, 0.05d0)
  do m = 1, 6
    call fill(old%stress(m), -60d0, 60d0)
  end do
  TARGET_ONLY(target data map(to:metals, metal_of, strain, old) map(from:new))
  do while (timing())
    call update_stresses(metals, metal_of, strain, old, new)
  end do
  TARGET_ONLY(end target data)
  do m = 1, 6
    call check(new%stress(m))
  end do
  call check(1d4*new%plastic_strain)
  call finish()
end program
