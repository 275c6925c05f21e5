! Monte Carlo transport: follows each neutron through layers until it is lost, and tallies its track lengths.
#include "../forms.h"
module histories
  implicit none
  integer, parameter :: groups = 4
  type zone
    real(8) :: left, right, total(groups), absorbed(groups), scatters_to(groups, groups)
  end type
contains
  real(8) function uniform(seed)
    !$omp declare target
    integer(8), intent(inout) :: seed
    seed = ieor(seed, ishft(seed, 13))
    seed = ieor(seed, ishft(seed, -7))
    seed = ieor(seed, ishft(seed, 17))
    uniform = (ishft(seed, -12) + 0.5d0)*2d0**(-52)
  end function

  subroutine follow(neutrons, zones, flux, leaked)
    integer, intent(in) :: neutrons
    type(zone), intent(in) :: zones(:)
    real(8), intent(out) :: flux(:, :)
    integer, intent(out) :: leaked
    real(8) :: x, mu, flight, to_wall, pick
    integer(8) :: seed
    integer :: p, z, g, next
    !$omp PARALLEL_LOOP
    do z = 1, size(zones)
      flux(:, z) = 0
    end do
    leaked = 0
    !$omp PARALLEL_OUTER private(x, mu, flight, to_wall, pick, seed, z, g, next) reduction(+:leaked)
    do p = 1, neutrons
      seed = ishftc(p*2654435761_8, 29) + p
      z = 1 + int(uniform(seed)*size(zones)); g = 1
      x = (zones(z)%left + zones(z)%right)/2
      mu = 2*uniform(seed) - 1
      alive: do
        flight = -log(uniform(seed))/zones(z)%total(g)
        to_wall = (merge(zones(z)%right, zones(z)%left, mu > 0) - x)/mu
        !$omp atomic update
        flux(g, z) = flux(g, z) + min(flight, to_wall)
        x = x + mu*min(flight, to_wall)
        if (to_wall < flight) then
          z = z + merge(1, -1, mu > 0)
          if (z >= 1 .and. z <= size(zones)) cycle alive
          leaked = leaked + 1
          exit alive
        end if
        if (uniform(seed) < zones(z)%absorbed(g)) exit alive
        pick = uniform(seed)
        do next = 1, groups - 1
          pick = pick - zones(z)%scatters_to(next, g)
          if (pick < 0) exit
        end do
        g = next
        mu = 2*uniform(seed) - 1
      end do alive
    end do
  end subroutine
end module

program main
  use problem
  use histories
  implicit none
  type(zone) :: zones(50)
  real(8) :: flux(groups, size(zones))
  integer :: z, leaked
  call begin('slab_histories')
  do z = 1, size(zones)
    zones(z)%left = z - 1; zones(z)%right = z
    call fill(zones(z)%total, 0.5d0, 2d0); call fill(zones(z)%absorbed, 0.05d0, 0.25d0)
    call fill(zones(z)%scatters_to, 0.1d0, 0.3d0)
  end do
  TARGET_ONLY(target data map(to:zones) map(from:flux))
  do while (timing())
    call follow(scaled(1500, 1), zones, flux, leaked)
  end do
  TARGET_ONLY(end target data)
  call check(flux); call check(leaked)
  call finish()
end program
