! Weather physics: warm rain forms and falls through each column, in as many steps as its speed needs.
#include "../forms.h"
module warm_rain
  implicit none
  integer, parameter :: most_levels = 64
contains
  subroutine rain_column(levels, dt, density, thickness, cloud, rain, surface)
    !$omp declare target
    integer, intent(in) :: levels
    real, intent(in) :: dt, density(levels), thickness(levels)
    real, intent(inout) :: cloud(levels), rain(levels)
    real, intent(out) :: surface
    real :: speed(most_levels), flux(most_levels + 1), step, formed
    integer :: k, substep, substeps
    do k = 1, levels
      formed = cloud(k) - (cloud(k) - dt*max(1e-3*(cloud(k) - 1e-3), 0.))/(1 + 2.2*dt*rain(k)**0.875)
      cloud(k) = cloud(k) - formed
      rain(k) = rain(k) + formed
    end do
    speed(1:levels) = 36.34*(1e-3*density*rain)**0.1364*sqrt(density(1)/density)
    substeps = max(1, ceiling(maxval(speed(1:levels)*dt/thickness)/0.8))
    step = dt/substeps
    surface = 0
    do substep = 1, substeps
      flux(1:levels) = density*rain*speed(1:levels)
      flux(levels + 1) = 0
      surface = surface + step*flux(1)
      do k = 1, levels
        rain(k) = max(1e-9, rain(k) + step*(flux(k + 1) - flux(k))/(density(k)*thickness(k)))
      end do
      if (substep < substeps) speed(1:levels) = 36.34*(1e-3*density*rain)**0.1364*sqrt(density(1)/density)
    end do
  end subroutine

  subroutine microphysics(dt, density, thickness, cloud, rain, new_rain, surface)
    real, intent(in) :: dt, density(:, :), thickness(:, :), cloud(:, :), rain(:, :)
    real, intent(out) :: new_rain(:, :), surface(:)
    real, dimension(most_levels) :: rho, dz, qc, qr
    integer :: i, n
    n = size(rain, 2)
    !$omp PARALLEL_LOOP private(rho, dz, qc, qr)
    do i = 1, size(rain, 1)
      rho(1:n) = density(i, :); dz(1:n) = thickness(i, :)
      qc(1:n) = cloud(i, :); qr(1:n) = rain(i, :)
      call rain_column(n, dt, rho, dz, qc, qr, surface(i))
      new_rain(i, :) = qr(1:n)
    end do
  end subroutine
end module

program main
  use problem
  use warm_rain
  implicit none
  real, allocatable :: density(:, :), thickness(:, :), cloud(:, :), rain(:, :), new_rain(:, :), surface(:)
  call begin('rain_fall')
  allocate (rain(scaled(500, 1), 45), surface(scaled(500, 1)))
  allocate (density, thickness, cloud, new_rain, mold=rain)
  call fill(density, 0.6, 1.2); call fill(thickness, 120., 400.)
  call fill(cloud, 0., 2e-3); call fill(rain, 1e-6, 2e-3)
  TARGET_ONLY(target data map(to:density, thickness, cloud, rain) map(from:new_rain, surface))
  do while (timing())
    call microphysics(40., density, thickness, cloud, rain, new_rain, surface)
  end do
  TARGET_ONLY(end target data)
  call check(1e2*new_rain); call check(surface)
  call finish()
end program
