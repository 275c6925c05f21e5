! Particle in cell: gathers the fields at each particle, and advances it by the relativistic Boris scheme.
#include "../forms.h"
module plasma
  implicit none
  type particle
    real(8) :: position(2), momentum(3), weight
  end type
contains
  pure function cross(a, b)
    !$omp declare target
    real(8), intent(in) :: a(3), b(3)
    real(8) :: cross(3)
    cross = [a(2)*b(3) - a(3)*b(2), a(3)*b(1) - a(1)*b(3), a(1)*b(2) - a(2)*b(1)]
  end function

  pure function field_at(field, position) result(value)
    !$omp declare target
    real(8), intent(in) :: field(:, 0:, 0:), position(2)
    real(8) :: value(3), x, y
    integer :: i, j
    i = int(position(1)); j = int(position(2))
    x = position(1) - i; y = position(2) - j
    value = (1 - y)*((1 - x)*field(:, i, j) + x*field(:, i + 1, j)) &
            + y*((1 - x)*field(:, i, j + 1) + x*field(:, i + 1, j + 1))
  end function

  subroutine push(old, new, electric, magnetic, dt, length)
    type(particle), intent(in) :: old(:)
    type(particle), intent(out) :: new(:)
    real(8), intent(in) :: electric(:, :, :), magnetic(:, :, :), dt, length
    type(particle) :: p
    real(8) :: kick(3), turn(3), u(3)
    integer :: i
    !$omp PARALLEL_LOOP private(p, kick, turn, u)
    do i = 1, size(old)
      p = old(i)
      kick = dt/2*field_at(electric, p%position)
      u = p%momentum + kick
      turn = dt/2*field_at(magnetic, p%position)/sqrt(1 + sum(u**2))
      u = u + cross(u + cross(u, turn), 2*turn/(1 + sum(turn**2)))
      p%momentum = u + kick
      p%position = p%position + dt*p%momentum(1:2)/sqrt(1 + sum(p%momentum**2))
      where (p%position < 0) p%position = p%position + length
      where (p%position >= length) p%position = p%position - length
      new(i) = p
    end do
  end subroutine
end module

program main
  use problem
  use plasma
  implicit none
  type(particle), allocatable :: old(:), new(:)
  real(8), allocatable :: electric(:, :, :), magnetic(:, :, :)
  integer :: n, i
  call begin('boris_push')
  n = scaled(32, 2)
  allocate (old(10*n*n), new(10*n*n), electric(3, 0:n, 0:n), magnetic(3, 0:n, 0:n))
  call fill(electric, -1d0, 1d0); call fill(magnetic, -1d0, 1d0)
  do i = 1, size(old)
    call fill(old(i)%position, 0d0, real(n, 8)); call fill(old(i)%momentum, -2d0, 2d0)
    old(i)%weight = 1
  end do
  TARGET_ONLY(target data map(to:old, electric, magnetic) map(from:new))
  do while (timing())
    call push(old, new, electric, magnetic, 0.4d0, real(n, 8))
  end do
  TARGET_ONLY(end target data)
  do i = 1, size(new)
    call check(new(i)%position/n); call check(new(i)%momentum)
  end do
  call finish()
end program
