! Weather physics: condenses or evaporates cloud until each cell is saturated, in blocks of columns.
#include "../forms.h"
module moist_thermodynamics
  implicit none
  type constants
    real(8) :: melting = 273.16d0, all_ice = 250.16d0, heat_capacity = 1004.7d0
    real(8) :: vaporisation = 2.5008d6, sublimation = 2.8345d6
  end type
contains
  pure real(8) function liquid_fraction(t, c)
    !$omp declare target
    real(8), intent(in) :: t
    type(constants), intent(in) :: c
    liquid_fraction = min(1d0, ((max(c%all_ice, min(c%melting, t)) - c%all_ice)/(c%melting - c%all_ice))**2)
  end function

  pure subroutine saturation(t, p, c, humidity, slope)
    !$omp declare target
    real(8), intent(in) :: t, p
    type(constants), intent(in) :: c
    real(8), intent(out) :: humidity, slope
    real(8) :: liquid, over_water, over_ice
    liquid = liquid_fraction(t, c)
    over_water = exp(17.502d0*(t - c%melting)/(t - 32.19d0))
    over_ice = exp(22.587d0*(t - c%melting)/(t + 0.7d0))
    humidity = min(0.5d0, 380.1d0*(liquid*over_water + (1 - liquid)*over_ice)/p)
    humidity = humidity/(1 - 0.608d0*humidity)
    slope = humidity*(liquid*4217.5d0/(t - 32.19d0)**2 + (1 - liquid)*6185.7d0/(t + 0.7d0)**2)
  end subroutine

  subroutine adjust(width, levels, blocks, c, pressure, temperature, vapour, cloud, heating, condensed)
    integer, intent(in) :: width, levels, blocks
    type(constants), intent(in) :: c
    real(8), dimension(width, levels, blocks), intent(in) :: pressure, temperature, vapour, cloud
    real(8), dimension(width, levels, blocks), intent(out) :: heating, condensed
    real(8) :: t, q, humidity, slope, latent, change
    integer :: b, k, i, pass
    !$omp PARALLEL_NEST(3) private(t, q, humidity, slope, latent, change, pass)
    do b = 1, blocks
      do k = 1, levels
        SIMD(private(t, q, humidity, slope, latent, change))
        do i = 1, width
          t = temperature(i, k, b)
          q = vapour(i, k, b)
          latent = (c%sublimation + liquid_fraction(t, c)*(c%vaporisation - c%sublimation))/c%heat_capacity
          do pass = 1, 2
            call saturation(t, pressure(i, k, b), c, humidity, slope)
            change = (q - humidity)/(1 + latent*slope)
            if (change < 0) change = max(change, q - vapour(i, k, b) - cloud(i, k, b))
            t = t + latent*change
            q = q - change
          end do
          heating(i, k, b) = t - temperature(i, k, b)
          condensed(i, k, b) = cloud(i, k, b) + vapour(i, k, b) - q
        end do
      end do
    end do
  end subroutine
end module

program main
  use problem
  use moist_thermodynamics
  implicit none
  real(8), allocatable, dimension(:, :, :) :: p, t, q, cloud, heating, condensed
  call begin('saturation_adjustment')
  allocate (p(32, 60, scaled(8, 1)))
  allocate (t, q, cloud, heating, condensed, mold=p)
  call fill(p, 4d4, 1d5); call fill(t, 235d0, 295d0); call fill(q, 0d0, 6d-3); call fill(cloud, 0d0, 1d-3)
  TARGET_ONLY(target data map(to:p, t, q, cloud) map(from:heating, condensed))
  do while (timing())
    call adjust(size(p, 1), size(p, 2), size(p, 3), constants(), p, t, q, cloud, heating, condensed)
  end do
  TARGET_ONLY(end target data)
  call check(heating); call check(1d3*condensed)
  call finish()
end program
