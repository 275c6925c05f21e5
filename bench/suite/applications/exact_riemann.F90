! Finite volumes: the pressure and speed between two states of a gas, by Newton's method to convergence.
#include "../forms.h"
module godunov
  implicit none
  type state
    real(8) :: density, speed, pressure
  end type
contains
  pure subroutine wave_curve(p, side, gamma, jump, slope)
    !$omp declare target
    real(8), intent(in) :: p, gamma
    type(state), intent(in) :: side
    real(8), intent(out) :: jump, slope
    real(8) :: sound, ratio, offset, root
    if (p > side%pressure) then
      offset = p + (gamma - 1)/(gamma + 1)*side%pressure
      root = sqrt(2/((gamma + 1)*side%density*offset))
      jump = (p - side%pressure)*root
      slope = root*(1 - (p - side%pressure)/(2*offset))
    else
      sound = sqrt(gamma*side%pressure/side%density)
      ratio = (p/side%pressure)**((gamma - 1)/(2*gamma))
      jump = 2*sound/(gamma - 1)*(ratio - 1)
      slope = ratio*sound/(gamma*p)
    end if
  end subroutine

  subroutine star_states(faces, gamma, cells, pressure, speed, failures)
    integer, intent(in) :: faces
    real(8), intent(in) :: gamma
    type(state), intent(in) :: cells(faces + 1)
    real(8), intent(out) :: pressure(faces), speed(faces)
    integer, intent(out) :: failures
    integer, parameter :: most_steps = 20
    real(8) :: p, change, left, right, left_slope, right_slope
    integer :: i, step
    failures = 0
    !$omp PARALLEL_LOOP private(p, change, left, right, left_slope, right_slope, step) reduction(+:failures)
    do i = 1, faces
      p = (cells(i)%pressure + cells(i + 1)%pressure)/2
      do step = 1, most_steps
        call wave_curve(p, cells(i), gamma, left, left_slope)
        call wave_curve(p, cells(i + 1), gamma, right, right_slope)
        change = (left + right + cells(i + 1)%speed - cells(i)%speed)/(left_slope + right_slope)
        p = max(p - change, 0.1d0*p)
        if (abs(change) < 1d-8*p) exit
      end do
      if (step > most_steps) failures = failures + 1
      pressure(i) = p
      speed(i) = (cells(i)%speed + cells(i + 1)%speed + right - left)/2
    end do
  end subroutine
end module

program main
  use problem
  use godunov
  implicit none
  type(state), allocatable :: cells(:)
  real(8), allocatable :: pressure(:), speed(:)
  integer :: n, failures
  call begin('exact_riemann')
  n = scaled(3000, 1)
  allocate (cells(n + 1), pressure(n), speed(n))
  call fill(cells%density, 0.2d0, 2d0); call fill(cells%speed, -0.6d0, 0.6d0); call fill(cells%pressure, 0.2d0, 3d0)
  TARGET_ONLY(target data map(to:cells) map(from:pressure, speed))
  do while (timing())
    call star_states(n, 1.4d0, cells, pressure, speed, failures)
  end do
  TARGET_ONLY(end target data)
  call check(pressure); call check(speed); call check(failures)
  call finish()
end program
