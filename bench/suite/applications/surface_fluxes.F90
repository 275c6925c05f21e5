! Weather physics: the fluxes over each tile of land, sea or ice, by iterating the similarity equations.
#include "../forms.h"
module surface_layer
  implicit none
  integer, parameter :: sea = 1, ice = 2, grass = 3, forest = 4
  real(8), parameter :: karman = 0.4d0, gravity = 9.81d0, height = 10, half_pi = 1.5707963267948966d0
  type tile
    integer :: cover
    real(8) :: wind, air, skin, leaf_area
  end type
contains
  pure subroutine stability(zeta, momentum, heat)
    !$omp declare target
    real(8), intent(in) :: zeta
    real(8), intent(out) :: momentum, heat
    real(8) :: x
    if (zeta < 0) then
      x = (1 - 16*zeta)**0.25d0
      momentum = log((1 + x)**2*(1 + x*x)/8) - 2*atan(x) + half_pi
      heat = 2*log((1 + x*x)/2)
    else
      momentum = -5*min(zeta, 1d0)
      heat = momentum
    end if
  end subroutine

  subroutine exchange(tiles, stress, heat_flux)
    type(tile), intent(in) :: tiles(:)
    real(8), intent(out) :: stress(:), heat_flux(:)
    real(8) :: roughness, friction, scale, zeta, momentum, heat
    integer :: i, pass
    !$omp PARALLEL_LOOP private(roughness, friction, scale, zeta, momentum, heat, pass)
    do i = 1, size(tiles)
      friction = 0.04d0*tiles(i)%wind; zeta = 0
      do pass = 1, 3
        select case (tiles(i)%cover)
        case (sea)
          roughness = 0.018d0*friction**2/gravity + 1.65d-6/friction
        case (ice)
          roughness = 1d-3
        case (grass)
          roughness = 0.01d0 + 0.02d0*tiles(i)%leaf_area
        case default
          roughness = 0.6d0*(1 - exp(-0.5d0*tiles(i)%leaf_area))
        end select
        call stability(zeta, momentum, heat)
        friction = karman*tiles(i)%wind/(log(height/roughness) - momentum)
        scale = karman*(tiles(i)%air - tiles(i)%skin)/(log(10*height/roughness) - heat)
        zeta = max(-2d0, karman*gravity*height*scale/(tiles(i)%air*friction**2))
      end do
      stress(i) = 1.2d0*friction**2
      heat_flux(i) = -1.2d0*friction*scale
    end do
  end subroutine
end module

program main
  use problem
  use surface_layer
  implicit none
  type(tile), allocatable :: tiles(:)
  real(8), allocatable :: stress(:), heat_flux(:)
  call begin('surface_fluxes')
  allocate (tiles(scaled(3000, 1)))
  allocate (stress(size(tiles)), heat_flux(size(tiles)))
  call fill(tiles%cover, sea, forest); call fill(tiles%wind, 2d0, 15d0); call fill(tiles%leaf_area, 0.5d0, 5d0)
  call fill(tiles%air, 280d0, 286d0); call fill(tiles%skin, 279d0, 289d0)
  TARGET_ONLY(target data map(to:tiles) map(from:stress, heat_flux))
  do while (timing())
    call exchange(tiles, stress, heat_flux)
  end do
  TARGET_ONLY(end target data)
  call check(stress); call check(heat_flux)
  call finish()
end program
