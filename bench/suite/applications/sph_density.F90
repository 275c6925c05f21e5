! Smoothed particles: density and its rate of change, from the particles of the 27 cells around each.
#include "../forms.h"
module smoothed_particles
  implicit none
contains
  pure subroutine cubic_spline(q, w, slope)
    !$omp declare target
    real, intent(in) :: q
    real, intent(out) :: w, slope
    if (q < 1) then
      w = 1 - 1.5*q**2 + 0.75*q**3
      slope = -3*q + 2.25*q**2
    else
      w = 0.25*(2 - q)**3
      slope = -0.75*(2 - q)**2
    end if
  end subroutine

  !> The particles are sorted by cell, and a cell is 2h wide.
  subroutine densities(cells, first, h, x, v, mass, density, compression)
    integer, intent(in) :: cells, first(0:)
    real, intent(in) :: h, x(:, :), v(:, :), mass(:)
    real, intent(out) :: density(:), compression(:)
    real :: apart(3), r, w, slope, rho, rate
    integer :: a, b, home(3), j, k, row
    !$omp PARALLEL_OUTER private(apart, r, w, slope, rho, rate, b, home, j, k, row)
    do a = 1, size(mass)
      home = min(int(x(:, a)/(2*h)), cells - 1)
      rho = 0; rate = 0
      do k = max(home(3) - 1, 0), min(home(3) + 1, cells - 1)
        do j = max(home(2) - 1, 0), min(home(2) + 1, cells - 1)
          row = cells*(j + cells*k)
          SIMD(private(apart, r, w, slope) reduction(+:rho, rate))
          do b = first(row + max(home(1) - 1, 0)), first(row + min(home(1) + 2, cells)) - 1
            apart = x(:, a) - x(:, b)
            if (sum(apart**2) < 4*h*h) then
              r = sqrt(sum(apart**2))
              call cubic_spline(r/h, w, slope)
              rho = rho + mass(b)*w
              if (b /= a) rate = rate + mass(b)*slope*dot_product(v(:, a) - v(:, b), apart)/r
            end if
          end do
        end do
      end do
      density(a) = rho/(3.1415927*h**3)
      compression(a) = rate/(3.1415927*h**4)
    end do
  end subroutine
end module

program main
  use problem
  use smoothed_particles
  implicit none
  real, allocatable :: x(:, :), v(:, :), mass(:), density(:), compression(:)
  integer, allocatable :: first(:)
  integer :: cells, n, c, a
  call begin('sph_density')
  cells = scaled(5, 3)
  allocate (first(0:cells**3))
  call fill(first, 5, 12)
  first(0) = 1
  do c = 1, cells**3
    first(c) = first(c - 1) + first(c)
  end do
  n = first(cells**3) - 1
  allocate (x(3, n), v(3, n), mass(n), density(n), compression(n))
  call fill(x, 0.01, 0.99); call fill(v, -1., 1.); call fill(mass, 0.9, 1.1)
  do c = 0, cells**3 - 1
    do a = first(c), first(c + 1) - 1
      x(:, a) = x(:, a) + [mod(c, cells), mod(c/cells, cells), c/cells**2]
    end do
  end do
  TARGET_ONLY(target data map(to:first, x, v, mass) map(from:density, compression))
  do while (timing())
    call densities(cells, first, 0.5, x, v, mass, density, compression)
  end do
  TARGET_ONLY(end target data)
  call check(density); call check(compression)
  call finish()
end program
