! Weather dynamics: bicubic interpolation at each point's origin, on a periodic grid, without new extremes.
#include "../forms.h"
module transport
  implicit none
contains
  pure function cubic_weights(x) result(w)
    !$omp declare target
    real(8), intent(in) :: x
    real(8) :: w(-1:2)
    w(-1) = -x*(x - 1)*(x - 2)/6
    w(0) = (x + 1)*(x - 1)*(x - 2)/2
    w(1) = -(x + 1)*x*(x - 2)/2
    w(2) = (x + 1)*x*(x - 1)/6
  end function

  subroutine advect(u, v, old, new)
    real(8), intent(in) :: u(:, :), v(:, :), old(:, :)
    real(8), intent(out) :: new(:, :)
    real(8) :: x, y, wx(-1:2), wy(-1:2), patch(-1:2, -1:2), value
    integer :: nx, ny, i, j, i0, j0, a, b
    nx = size(old, 1); ny = size(old, 2)
    !$omp PARALLEL_NEST(2) private(x, y, wx, wy, patch, value, i0, j0, a, b)
    do j = 1, ny
      SIMD(private(x, y, wx, wy, patch, value, i0, j0))
      do i = 1, nx
        x = i - u(i, j); y = j - v(i, j)
        i0 = floor(x); j0 = floor(y)
        wx = cubic_weights(x - i0); wy = cubic_weights(y - j0)
        do b = -1, 2
          do a = -1, 2
            patch(a, b) = old(modulo(i0 + a - 1, nx) + 1, min(max(j0 + b, 1), ny))
          end do
        end do
        value = 0
        do b = -1, 2
          value = value + wy(b)*sum(wx*patch(:, b))
        end do
        new(i, j) = min(max(value, minval(patch(0:1, 0:1))), maxval(patch(0:1, 0:1)))
      end do
    end do
  end subroutine
end module

program main
  use problem
  use transport
  implicit none
  real(8), allocatable, dimension(:, :) :: u, v, old, new
  call begin('semi_lagrangian')
  allocate (old(scaled(180, 2), scaled(90, 2)))
  allocate (u, v, new, mold=old)
  call fill(u, 1.2d0, 3.4d0); call fill(v, -1.5d0, 1.5d0); call fill(old, 0d0, 1d0)
  TARGET_ONLY(target data map(to:u, v, old) map(from:new))
  do while (timing())
    call advect(u, v, old, new)
  end do
  TARGET_ONLY(end target data)
  call check(new)
  call finish()
end program
