! Monte Carlo transport: a material's cross sections at each neutron's energy, by a search for each nuclide.
#include "../forms.h"
module nuclear_data
  implicit none
  integer, parameter :: reactions = 5, most_nuclides = 24
  type grid_point
    real(8) :: energy, sigma(reactions)
  end type
  type material
    integer :: count, nuclide(most_nuclides)
    real(8) :: density(most_nuclides)
  end type
contains
  pure integer function interval(grid, energy) result(low)
    !$omp declare target
    type(grid_point), intent(in) :: grid(:)
    real(8), intent(in) :: energy
    integer :: high, middle
    low = 1; high = size(grid)
    do while (high - low > 1)
      middle = (low + high)/2
      if (grid(middle)%energy > energy) then
        high = middle
      else
        low = middle
      end if
    end do
  end function

  subroutine look_up(grids, materials, energy, inside, macroscopic)
    type(grid_point), intent(in) :: grids(:, :)
    type(material), intent(in) :: materials(:)
    real(8), intent(in) :: energy(:)
    integer, intent(in) :: inside(:)
    real(8), intent(out) :: macroscopic(:, :)
    real(8) :: total(reactions), f
    integer :: p, m, n, k
    !$omp PARALLEL_LOOP private(total, f, m, n, k)
    do p = 1, size(energy)
      total = 0
      do m = 1, materials(inside(p))%count
        n = materials(inside(p))%nuclide(m)
        k = interval(grids(:, n), energy(p))
        f = (energy(p) - grids(k, n)%energy)/(grids(k + 1, n)%energy - grids(k, n)%energy)
        total = total + materials(inside(p))%density(m)*((1 - f)*grids(k, n)%sigma + f*grids(k + 1, n)%sigma)
      end do
      macroscopic(:, p) = total
    end do
  end subroutine
end module

program main
  use problem
  use nuclear_data
  implicit none
  type(grid_point), allocatable :: grids(:, :)
  type(material) :: materials(8)
  real(8), allocatable :: energy(:), macroscopic(:, :)
  integer, allocatable :: inside(:)
  integer :: points, neutrons, k, n
  call begin('cross_sections')
  points = scaled(400, 1); neutrons = scaled(1500, 1)
  allocate (grids(points, 40), energy(neutrons), inside(neutrons), macroscopic(reactions, neutrons))
  do n = 1, size(grids, 2)
    do k = 1, points
      call fill(grids(k, n)%energy, (k - 1d0)/points, (k - 0.1d0)/points); call fill(grids(k, n)%sigma, 0d0, 1d0)
    end do
  end do
  do n = 1, size(materials)
    materials(n)%count = merge(most_nuclides, 2 + n, n == 1)
    call fill(materials(n)%nuclide, 1, size(grids, 2)); call fill(materials(n)%density, 0d0, 1d0)
  end do
  call fill(energy, 1d0/points, 1 - 1d0/points); call fill(inside, 1, size(materials))
  TARGET_ONLY(target data map(to:grids, materials, energy, inside) map(from:macroscopic))
  do while (timing())
    call look_up(grids, materials, energy, inside, macroscopic)
  end do
  TARGET_ONLY(end target data)
  call check(macroscopic)
  call finish()
end program
