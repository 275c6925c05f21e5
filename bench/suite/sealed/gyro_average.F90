! Gyrokinetics: the field on a ring around each marker in a torus, and the drift and weight that follow from it.
#include "../forms.h"
module gyrokinetics
  implicit none
  real(8), parameter :: turn = 6.283185307179586d0, inner = 0.1d0, outer = 0.9d0
contains
  subroutine drifts(markers, surfaces, points_on, start_of, field, z, rate)
    integer, intent(in) :: markers, surfaces, points_on(0:surfaces), start_of(0:surfaces)
    real(8), intent(in) :: field(:, :), z(5, markers)
    real(8), intent(out) :: rate(3, markers)
    real(8), parameter :: outward(4) = [1, 0, -1, 0], around(4) = [0, 1, 0, -1]
    real(8) :: e(2), b, larmor, r, theta, w, part
    integer :: m, point, side, i, j
    !$omp PARALLEL_LOOP private(e, b, larmor, r, theta, w, part, point, side, i, j)
    do m = 1, markers
      b = 1/(1 + 0.35d0*z(1, m)*cos(z(2, m)))
      larmor = 0.02d0*sqrt(2*z(4, m)/b)
      e = 0
      do point = 1, 4
        r = (min(outer, max(inner, z(1, m) + larmor*outward(point))) - inner)*surfaces/(outer - inner)
        theta = modulo(z(2, m) + larmor*around(point)/z(1, m), turn)/turn
        i = min(surfaces - 1, int(r))
        do side = 0, 1
          w = merge(r - i, 1 - r + i, side == 1)/4
          j = int(theta*points_on(i + side))
          part = theta*points_on(i + side) - j
          e = e + w*((1 - part)*field(:, start_of(i + side) + j) &
                     + part*field(:, start_of(i + side) + mod(j + 1, points_on(i + side))))
        end do
      end do
      w = z(3, m)**2 + z(4, m)*b
      rate(1, m) = e(2)/b - 0.01d0*w*sin(z(2, m))
      rate(2, m) = z(3, m)*b/(0.85d0 + 2.2d0*z(1, m)**2) - (e(1)/b + 0.01d0*w*cos(z(2, m)))/z(1, m)
      rate(3, m) = (1 - z(5, m))*e(2)/b*(2.2d0 + 6.9d0*(w - 1.5d0))*exp(-((z(1, m) - 0.5d0)/0.35d0)**6)
    end do
  end subroutine
end module

program main
  use problem
  use gyrokinetics
  implicit none
  integer, allocatable :: points_on(:), start_of(:)
  real(8), allocatable :: field(:, :), z(:, :), rate(:, :)
  integer :: n, surfaces, i
  call begin('gyro_average')
  n = scaled(4000, 1); surfaces = scaled(40, 2)
  points_on = [(8 + 4*i, i=0, surfaces)]
  start_of = [(1 + sum(points_on(:i)), i=0, surfaces)]
  allocate (field(2, sum(points_on)), z(5, n), rate(3, n))
  call fill(field, -1d0, 1d0); call fill(z, 0d0, 1d0); call fill(z(1, :), inner, outer); call fill(z(2, :), 0d0, turn)
  TARGET_ONLY(target data map(to:points_on, start_of, field, z) map(from:rate))
  do while (timing())
    call drifts(n, surfaces, points_on, start_of, field, z, rate)
  end do
  TARGET_ONLY(end target data)
  call check(rate)
  call finish()
end program
