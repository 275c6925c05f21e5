! Weather physics: optical depths from a table in pressure, temperature and the ratio of two gases.
#include "../forms.h"
module absorption
  implicit none
  type k_table
    real(8) :: first_log_pressure, log_pressure_step, first_temperature, temperature_step
    real(8), allocatable :: k(:, :, :, :)
  end type
contains
  pure subroutine locate(x, intervals, cell, weight)
    !$omp declare target
    real(8), intent(in) :: x
    integer, intent(in) :: intervals
    integer, intent(out) :: cell
    real(8), intent(out) :: weight(0:1)
    cell = min(intervals, max(1, 1 + int(x)))
    weight(1) = x - (cell - 1)
    weight(0) = 1 - weight(1)
  end subroutine

  subroutine optical_depths(table, pressure, temperature, water, ozone, depth)
    type(k_table), intent(in) :: table
    real(8), intent(in), dimension(:, :) :: pressure, temperature, water, ozone
    real(8), intent(out) :: depth(:, :, :)
    real(8) :: wp(0:1), wt(0:1), wr(0:1), amount
    integer :: i, l, jp, jt, jr, a, b
    !$omp PARALLEL_NEST(2) private(wp, wt, wr, amount, jp, jt, jr, a, b)
    do i = 1, size(pressure, 2)
      do l = 1, size(pressure, 1)
        amount = water(l, i) + 30*ozone(l, i)
        call locate((log(pressure(l, i)) - table%first_log_pressure)/table%log_pressure_step, &
                    size(table%k, 3) - 1, jp, wp)
        call locate((temperature(l, i) - table%first_temperature)/table%temperature_step, size(table%k, 4) - 1, jt, wt)
        call locate(water(l, i)/amount*(size(table%k, 2) - 1), size(table%k, 2) - 1, jr, wr)
        depth(:, l, i) = 0
        do b = 0, 1
          do a = 0, 1
            depth(:, l, i) = depth(:, l, i) + amount*wp(a)*wt(b)*(wr(0)*table%k(:, jr, jp + a, jt + b) &
                                                                  + wr(1)*table%k(:, jr + 1, jp + a, jt + b))
          end do
        end do
      end do
    end do
  end subroutine
end module

program main
  use problem
  use absorption
  implicit none
  type(k_table) :: table
  real(8), allocatable :: pressure(:, :), temperature(:, :), water(:, :), ozone(:, :), depth(:, :, :)
  call begin('gas_optics')
  table%first_log_pressure = 6; table%log_pressure_step = 0.2d0
  table%first_temperature = 170; table%temperature_step = 15
  allocate (table%k(16, 9, 30, 11), pressure(60, scaled(64, 1)), depth(16, 60, scaled(64, 1)))
  allocate (temperature, water, ozone, mold=pressure)
  call fill(table%k, 0d0, 1d0); call fill(pressure, 1d3, 1d5); call fill(temperature, 200d0, 300d0)
  call fill(water, 1d-3, 1d0); call fill(ozone, 0d0, 0.03d0)
  TARGET_ONLY(target data map(to:table, table%k, pressure, temperature, water, ozone) map(from:depth))
  do while (timing())
    call optical_depths(table, pressure, temperature, water, ozone, depth)
  end do
  TARGET_ONLY(end target data)
  call check(depth)
  call finish()
end program
