! Land surface: one implicit step of the flow of water through each column of soil, down to its bedrock.
#include "../forms.h"
module hydrology
  implicit none
  integer, parameter :: deepest = 15
  type soil
    real(8) :: porosity, conductivity, suction, pore_index
  end type
contains
  subroutine infiltrate(columns, soils, soil_of, bedrock, dz, dt, rain, wet, new_wet, runoff)
    integer, intent(in) :: columns, soil_of(columns), bedrock(columns)
    type(soil), intent(in) :: soils(:)
    real(8), intent(in) :: dz(deepest), dt, rain(columns), wet(columns, deepest)
    real(8), intent(out) :: new_wet(columns, deepest), runoff(columns)
    real(8) :: filled(deepest), flow(0:deepest), spread(0:deepest), upper(0:deepest), x(0:deepest), pivot
    type(soil) :: s
    integer :: c, k, n
    !$omp PARALLEL_LOOP private(filled, flow, spread, upper, x, pivot, s, k, n)
    do c = 1, columns
      s = soils(soil_of(c)); n = bedrock(c)
      filled(:n) = max(0.01d0, wet(c, :n)/s%porosity)
      flow(0) = min(rain(c), s%conductivity); flow(n) = 0
      spread(0) = 0; spread(n) = 0
      do k = 1, n - 1
        pivot = (filled(k) + filled(k + 1))/2
        flow(k) = s%conductivity*pivot**(2*s%pore_index + 3)
        spread(k) = 2*s%pore_index*s%conductivity*s%suction*pivot**(s%pore_index + 2)/(s%porosity*(dz(k) + dz(k + 1)))
      end do
      upper(0) = 0; x(0) = 0
      do k = 1, n
        pivot = dz(k)/dt + spread(k) + spread(k - 1)*(1 - upper(k - 1))
        upper(k) = spread(k)/pivot
        x(k) = (dz(k)/dt*wet(c, k) + flow(k - 1) - flow(k) + spread(k - 1)*x(k - 1))/pivot
      end do
      do k = n - 1, 1, -1
        x(k) = x(k) + upper(k)*x(k + 1)
      end do
      runoff(c) = dt*(rain(c) - flow(0)) + sum(dz(:n)*(x(1:n) - s%porosity), mask=x(1:n) > s%porosity)
      new_wet(c, :n) = min(x(1:n), s%porosity)
      new_wet(c, n + 1:) = 0
    end do
  end subroutine
end module

program main
  use problem
  use hydrology
  implicit none
  type(soil) :: soils(12)
  integer, allocatable :: soil_of(:), bedrock(:)
  real(8), allocatable :: rain(:), wet(:, :), new_wet(:, :), runoff(:)
  real(8) :: dz(deepest)
  integer :: n
  call begin('soil_water')
  n = scaled(1200, 1)
  allocate (soil_of(n), bedrock(n), rain(n), runoff(n), wet(n, deepest), new_wet(n, deepest))
  call fill(soils%porosity, 0.4d0, 0.5d0); call fill(soils%conductivity, 1d-6, 3d-5)
  call fill(soils%suction, 0.1d0, 0.6d0); call fill(soils%pore_index, 4d0, 11d0)
  call fill(soil_of, 1, size(soils)); call fill(bedrock, 8, deepest); call fill(dz, 0.05d0, 0.3d0)
  call fill(rain, 0d0, 2d-5); call fill(wet, 0.15d0, 0.4d0)
  TARGET_ONLY(target data map(to:soils, soil_of, bedrock, dz, rain, wet) map(from:new_wet, runoff))
  do while (timing())
    call infiltrate(n, soils, soil_of, bedrock, dz, 1800d0, rain, wet, new_wet, runoff)
  end do
  TARGET_ONLY(end target data)
  call check(new_wet); call check(1d2*runoff)
  call finish()
end program
