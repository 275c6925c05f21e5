! Ocean physics: the tapered slopes of density surfaces, from a polynomial equation of state, over wet cells.
#include "../forms.h"
module seawater
  implicit none
contains
  elemental subroutine expansion(t, s, depth, alpha, beta)
    !$omp declare target
    real(8), intent(in) :: t, s, depth
    real(8), intent(out) :: alpha, beta
    real(8) :: root
    root = sqrt(abs(s))
    alpha = 0.052d0 + t*(0.0141d0 + t*(-2.4d-4 + t*2.1d-6)) + (s - 35)*(2.4d-3 - 6d-5*t) + depth*(2.7d-5 - 7d-7*t)
    beta = 0.824d0 + t*(-4.1d-3 + t*7.6d-5) + root*(-8.6d-3 + 1.5d-4*t) + 9.7d-4*s - 1.1d-5*depth
  end subroutine

  subroutine slopes(nx, ny, nz, floor, depth, t, s, eastward, northward)
    integer, intent(in) :: nx, ny, nz, floor(nx, ny)
    real(8), intent(in) :: depth(nz), t(nx, ny, nz), s(nx, ny, nz)
    real(8), intent(inout), dimension(nx, ny, nz) :: eastward, northward
    real(8) :: alpha, beta, dx, dy, dz, taper
    integer :: i, j, k
    !$omp PARALLEL_NEST(3) private(alpha, beta, dx, dy, dz, taper)
    do k = 2, nz - 1
      do j = 2, ny - 1
        SIMD(private(alpha, beta, dx, dy, dz, taper))
        do i = 2, nx - 1
          if (k >= floor(i, j)) cycle
          call expansion(t(i, j, k), s(i, j, k), depth(k), alpha, beta)
          dx = 0; dy = 0
          if (k <= min(floor(i - 1, j), floor(i + 1, j))) &
            dx = beta*(s(i + 1, j, k) - s(i - 1, j, k)) - alpha*(t(i + 1, j, k) - t(i - 1, j, k))
          if (k <= min(floor(i, j - 1), floor(i, j + 1))) &
            dy = beta*(s(i, j + 1, k) - s(i, j - 1, k)) - alpha*(t(i, j + 1, k) - t(i, j - 1, k))
          dz = max(1d-2, beta*(s(i, j, k + 1) - s(i, j, k - 1)) - alpha*(t(i, j, k + 1) - t(i, j, k - 1)))
          taper = (1 + tanh(4 - hypot(dx, dy)/dz))/2
          eastward(i, j, k) = -taper*dx/dz
          northward(i, j, k) = -taper*dy/dz
        end do
      end do
    end do
  end subroutine
end module

program main
  use problem
  use seawater
  implicit none
  integer, parameter :: nz = 20
  real(8), allocatable, dimension(:, :, :) :: t, s, eastward, northward
  integer, allocatable :: floor(:, :)
  real(8) :: depth(nz)
  integer :: nx, ny, k
  call begin('isopycnal_slopes')
  nx = scaled(54, 2); ny = scaled(26, 2)
  allocate (t(nx, ny, nz), s(nx, ny, nz), floor(nx, ny))
  call fill(s, 34.8d0, 35d0); call fill(floor, 12, nz)
  floor(:nx/5, :ny/2) = 0
  do k = 1, nz
    depth(k) = 10*k**2
    call fill(t(:, :, k), 22d0 - k, 23d0 - k)
  end do
  eastward = 0*t; northward = 0*t
  TARGET_ONLY(target data map(to:floor, depth, t, s) map(tofrom:eastward, northward))
  do while (timing())
    call slopes(nx, ny, nz, floor, depth, t, s, eastward, northward)
  end do
  TARGET_ONLY(end target data)
  call check(eastward); call check(northward)
  call finish()
end program
