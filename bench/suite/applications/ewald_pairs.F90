! Molecular dynamics: van der Waals and screened Coulomb forces over a neighbour list, in a periodic box.
#include "../forms.h"
module pair_forces
  implicit none
  integer, parameter :: species = 4
  type force_field
    real(8) :: repulsion(species, species), attraction(species, species), cutoff, screening, box(3)
  end type
contains
  subroutine short_range(field, x, charge, kind_of, neighbours, counts, force, energy)
    type(force_field), intent(in) :: field
    real(8), intent(in), contiguous :: x(:, :), charge(:)
    integer, intent(in), contiguous :: kind_of(:), neighbours(:, :), counts(:)
    real(8), intent(out), contiguous :: force(:, :)
    real(8), intent(out) :: energy
    real(8), parameter :: two_over_root_pi = 1.1283791670955126d0
    real(8) :: dx, dy, dz, fx, fy, fz, r2, r, r6, a, b, qq, screened, strength
    integer :: i, j, m
    energy = 0
    !$omp PARALLEL_OUTER reduction(+:energy) &
    !$omp   private(dx, dy, dz, fx, fy, fz, r2, r, r6, a, b, qq, screened, strength, j, m)
    do i = 1, size(charge)
      fx = 0; fy = 0; fz = 0
      SIMD(private(dx, dy, dz, r2, r, r6, a, b, qq, screened, strength, j) reduction(+:fx, fy, fz, energy))
      do m = 1, counts(i)
        j = neighbours(m, i)
        dx = x(1, i) - x(1, j); dx = dx - field%box(1)*anint(dx/field%box(1))
        dy = x(2, i) - x(2, j); dy = dy - field%box(2)*anint(dy/field%box(2))
        dz = x(3, i) - x(3, j); dz = dz - field%box(3)*anint(dz/field%box(3))
        r2 = dx*dx + dy*dy + dz*dz
        if (r2 >= field%cutoff**2) cycle
        r = sqrt(r2); r6 = 1/r2**3
        a = field%repulsion(kind_of(j), kind_of(i)); b = field%attraction(kind_of(j), kind_of(i))
        qq = charge(i)*charge(j)
        screened = qq*erfc(field%screening*r)/r
        strength = (r6*(12*a*r6 - 6*b) + screened + qq*two_over_root_pi*field%screening*exp(-field%screening**2*r2))/r2
        fx = fx + strength*dx; fy = fy + strength*dy; fz = fz + strength*dz
        energy = energy + (r6*(a*r6 - b) + screened)/2
      end do
      force(:, i) = [fx, fy, fz]
    end do
  end subroutine
end module

program main
  use problem
  use pair_forces
  implicit none
  type(force_field) :: field
  real(8), allocatable :: x(:, :), charge(:), force(:, :)
  integer, allocatable :: kind_of(:), neighbours(:, :), counts(:)
  real(8) :: energy
  integer :: n, i, m, site(3), offset(3)
  call begin('ewald_pairs')
  n = scaled(8, 3)
  allocate (x(3, n**3), charge(n**3), force(3, n**3), kind_of(n**3), neighbours(124, n**3), counts(n**3))
  call fill(x, -0.15d0, 0.15d0); call fill(charge, -1d0, 1d0); call fill(kind_of, 1, species)
  call fill(field%repulsion, 0.1d0, 0.2d0); call fill(field%attraction, 0.2d0, 0.4d0)
  field%cutoff = 2.2d0; field%screening = 0.9d0; field%box = n
  counts = 0
  do i = 1, n**3
    site = [mod(i - 1, n), mod((i - 1)/n, n), (i - 1)/n**2]
    x(:, i) = x(:, i) + site
    do m = 0, 124
      offset = [mod(m, 5), mod(m/5, 5), m/25] - 2
      if (all(offset == 0) .or. norm2(offset + x(:, i) - site) > 2.45d0) cycle
      counts(i) = counts(i) + 1
      neighbours(counts(i), i) = 1 + sum(modulo(site + offset, n)*[1, n, n*n])
    end do
  end do
  TARGET_ONLY(target data map(to:field, x, charge, kind_of, neighbours, counts) map(from:force))
  do while (timing())
    call short_range(field, x, charge, kind_of, neighbours, counts, force, energy)
  end do
  TARGET_ONLY(end target data)
  call check(force); call check(energy)
  call finish()
end program
