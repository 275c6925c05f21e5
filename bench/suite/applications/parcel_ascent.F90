! Weather physics: lifts each column's most unstable parcel until it stops, and sums its buoyancy.
#include "../forms.h"
module convection
  implicit none
  real, parameter :: gravity = 9.81, kappa = 0.286, latent = 2490., reference = 1e5
contains
  elemental real function saturated(t, p)
    !$omp declare target
    real, intent(in) :: t, p
    saturated = 380./p*exp(17.27*(t - 273.15)/(t - 35.86))
  end function

  subroutine lift(t, q, p, dz, energy, cloud_top)
    real, intent(in), dimension(:, :, :) :: t, q, p
    real, intent(in) :: dz(:)
    real, intent(out) :: energy(:, :)
    integer, intent(out) :: cloud_top(:, :)
    integer, parameter :: lowest = 8
    real :: theta, vapour, exner, parcel, excess, buoyancy, inhibition
    integer :: i, j, k, origin
    !$omp PARALLEL_NEST(2) private(theta, vapour, exner, parcel, excess, buoyancy, inhibition, k, origin)
    do j = 1, size(t, 3)
      SIMD(private(theta, vapour, exner, parcel, excess, buoyancy, inhibition, origin))
      do i = 1, size(t, 1)
        origin = maxloc(t(i, :lowest, j) + latent*q(i, :lowest, j) + 0.0098*dz(1)*[(k, k=1, lowest)], 1)
        theta = t(i, origin, j)*(reference/p(i, origin, j))**kappa
        vapour = q(i, origin, j)
        energy(i, j) = 0; inhibition = 0; cloud_top(i, j) = 0
        do k = origin + 1, size(t, 2)
          exner = (p(i, k, j)/reference)**kappa
          parcel = theta*exner
          excess = vapour - saturated(parcel, p(i, k, j))
          if (excess > 0) then
            excess = excess/(1 + latent*4098*(vapour - excess)/(parcel - 35.86)**2)
            parcel = parcel + latent*excess
            vapour = vapour - excess
            theta = parcel/exner
          end if
          buoyancy = gravity*dz(k)*(parcel*(1 + 0.61*vapour)/(t(i, k, j)*(1 + 0.61*q(i, k, j))) - 1)
          if (buoyancy > 0) then
            energy(i, j) = energy(i, j) + buoyancy
            cloud_top(i, j) = k
          else
            inhibition = inhibition - buoyancy
            if (inhibition > 150) exit
          end if
        end do
      end do
    end do
  end subroutine
end module

program main
  use problem
  use convection
  implicit none
  integer, parameter :: levels = 50
  real, allocatable :: t(:, :, :), q(:, :, :), p(:, :, :), energy(:, :)
  integer, allocatable :: cloud_top(:, :)
  real :: dz(levels) = 300
  integer :: n, k
  call begin('parcel_ascent')
  n = scaled(28, 2)
  allocate (t(n, levels, n), q(n, levels, n), p(n, levels, n), energy(n, n), cloud_top(n, n))
  do k = 1, levels
    call fill(t(:, k, :), max(212., 300 - 2.1*k), max(214., 302 - 2.1*k))
    call fill(q(:, k, :), 0.006*0.88**k, 0.017*0.88**k)
    p(:, k, :) = reference*0.962**k
  end do
  ! No two levels may nearly tie as the origin, where rounding would decide.
  t = anint(8*t)/8; q(:, :8, :) = anint(8*latent*q(:, :8, :))/(8*latent)
  TARGET_ONLY(target data map(to:t, q, p, dz) map(from:energy, cloud_top))
  do while (timing())
    call lift(t, q, p, dz, energy, cloud_top)
  end do
  TARGET_ONLY(end target data)
  call check(energy); call check(cloud_top)
  call finish()
end program
