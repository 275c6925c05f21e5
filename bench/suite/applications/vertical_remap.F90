! Ocean and atmosphere: moves each column's tracer from deformed layers to fixed ones, with limited parabolas.
#include "../forms.h"
module remapping
  implicit none
  integer, parameter :: layers = 40
contains
  pure subroutine fit_parabolas(mean, top, bottom, bulge)
    !$omp declare target
    real(8), intent(in) :: mean(layers)
    real(8), dimension(layers), intent(out) :: top, bottom, bulge
    top(1) = mean(1)
    top(2:) = (mean(:layers - 1) + mean(2:))/2
    bottom = eoshift(top, 1, mean(layers))
    where ((bottom - mean)*(mean - top) <= 0)
      top = mean
      bottom = mean
    end where
    bulge = 6*mean - 3*(top + bottom)
  end subroutine

  subroutine remap(columns, old_edges, new_edges, old, new)
    integer, intent(in) :: columns
    real(8), intent(in) :: old_edges(columns, 0:layers), new_edges(0:layers), old(columns, layers)
    real(8), intent(out) :: new(columns, layers)
    real(8), dimension(layers) :: mean, top, bottom, bulge
    real(8) :: whole, above, reached, x, thickness
    integer :: i, k, source
    !$omp PARALLEL_LOOP private(mean, top, bottom, bulge, whole, above, reached, x, thickness, k, source)
    do i = 1, columns
      mean = old(i, :)
      call fit_parabolas(mean, top, bottom, bulge)
      source = 1; whole = 0; above = 0
      do k = 1, layers
        do while (source < layers .and. old_edges(i, source) < new_edges(k))
          whole = whole + mean(source)*(old_edges(i, source) - old_edges(i, source - 1))
          source = source + 1
        end do
        thickness = old_edges(i, source) - old_edges(i, source - 1)
        x = (new_edges(k) - old_edges(i, source - 1))/thickness
        reached = whole + thickness*x*(top(source) + x/2*(bottom(source) - top(source) + bulge(source)*(1 - 2*x/3)))
        new(i, k) = (reached - above)/(new_edges(k) - new_edges(k - 1))
        above = reached
      end do
    end do
  end subroutine
end module

program main
  use problem
  use remapping
  implicit none
  real(8), allocatable :: old_edges(:, :), old(:, :), new(:, :)
  real(8) :: new_edges(0:layers)
  integer :: n, k
  call begin('vertical_remap')
  n = scaled(700, 1)
  allocate (old_edges(n, 0:layers), old(n, layers), new(n, layers))
  call fill(old, 0d0, 1d0); call fill(old_edges, -0.45d0, 0.45d0)
  old_edges(:, [0, layers]) = 0
  do k = 0, layers
    new_edges(k) = k
    old_edges(:, k) = old_edges(:, k) + k
  end do
  TARGET_ONLY(target data map(to:old_edges, new_edges, old) map(from:new))
  do while (timing())
    call remap(n, old_edges, new_edges, old, new)
  end do
  TARGET_ONLY(end target data)
  call check(new)
  call finish()
end program
