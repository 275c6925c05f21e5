! Weather physics as CPU codes block it: the loops over a block's columns are innermost, around automatic arrays.
#include "../forms.h"
module turbulence
  implicit none
contains
  subroutine mix_block(first, last, width, levels, dt, dz, theta, wind, mixed)
    !$omp declare target
    integer, intent(in) :: first, last, width, levels
    real(8), intent(in) :: dt
    real(8), intent(in), dimension(width, levels) :: dz, theta, wind
    real(8), intent(out) :: mixed(width, levels)
    real(8) :: exchange(width, 0:levels), upper(width, 0:levels), shear(width), richardson(width), pivot
    integer :: i, k
    exchange(first:last, 0) = 0; exchange(first:last, levels) = 0
    do k = 1, levels - 1
      shear(first:last) = max(1d-6, ((wind(first:last, k + 1) - wind(first:last, k))/dz(first:last, k))**2)
      do i = first, last
        richardson(i) = 9.81d0*(theta(i, k + 1) - theta(i, k))/(theta(i, k)*dz(i, k)*shear(i))
      end do
      where (richardson(first:last) > 0)
        exchange(first:last, k) = 1/(1 + 15*richardson(first:last)*sqrt(1 + 5*richardson(first:last)))
      elsewhere
        exchange(first:last, k) = sqrt(1 - 16*richardson(first:last))
      end where
      exchange(first:last, k) = 900*dt*exchange(first:last, k)*sqrt(shear(first:last))/dz(first:last, k)**2
    end do
    upper(first:last, 0) = 0
    do k = 1, levels
      SIMD(private(pivot))
      do i = first, last
        pivot = 1/(1 + exchange(i, k) + exchange(i, k - 1)*(1 - upper(i, k - 1)))
        upper(i, k) = exchange(i, k)*pivot
        mixed(i, k) = theta(i, k)*pivot
        if (k > 1) mixed(i, k) = mixed(i, k) + exchange(i, k - 1)*mixed(i, k - 1)*pivot
      end do
    end do
    do k = levels - 1, 1, -1
      mixed(first:last, k) = mixed(first:last, k) + upper(first:last, k)*mixed(first:last, k + 1)
    end do
  end subroutine

  subroutine mix(columns, dt, dz, theta, wind, mixed)
    integer, intent(in) :: columns
    real(8), intent(in) :: dt
    real(8), intent(in), contiguous, dimension(:, :, :) :: dz, theta, wind
    real(8), intent(out), contiguous :: mixed(:, :, :)
    integer :: b, width
    width = size(theta, 1)
    !$omp PARALLEL_OUTER
    do b = 1, size(theta, 3)
      call mix_block(1, min(width, columns - (b - 1)*width), width, size(theta, 2), dt, &
                     dz(:, :, b), theta(:, :, b), wind(:, :, b), mixed(:, :, b))
    end do
  end subroutine
end module

program main
  use problem
  use turbulence
  implicit none
  real(8), allocatable, dimension(:, :, :) :: dz, theta, wind, mixed
  call begin('boundary_layer')
  allocate (theta(24, 60, scaled(40, 1)))
  allocate (dz, wind, mold=theta)
  call fill(dz, 40d0, 90d0); call fill(theta, 290d0, 291d0); call fill(wind, 2d0, 9d0)
  mixed = theta
  TARGET_ONLY(target data map(to:dz, theta, wind) map(tofrom:mixed))
  do while (timing())
    call mix(size(theta, 1)*size(theta, 3) - 5, 60d0, dz, theta, wind, mixed)
  end do
  TARGET_ONLY(end target data)
  call check(mixed - theta)
  call finish()
end program
