! Multigrid: adds a trilinear correction from the coarse grid, in one flat loop over the cells of all boxes.
#include "../forms.h"
module grid_transfer
  implicit none
contains
  subroutine correct(n, boxes, coarse, old, new)
    integer, intent(in) :: n, boxes
    real(8), intent(in) :: coarse(-1:n/2, -1:n/2, -1:n/2, 0:boxes - 1), old(0:n**3*boxes - 1)
    real(8), intent(out) :: new(0:n**3*boxes - 1)
    integer :: cell, b, i, j, k, ic, jc, kc, io, jo, ko
    !$omp PARALLEL_LOOP private(b, i, j, k, ic, jc, kc, io, jo, ko)
    do cell = 0, n**3*boxes - 1
      i = mod(cell, n); j = mod(cell/n, n); k = mod(cell/n**2, n); b = cell/n**3
      ic = i/2; jc = j/2; kc = k/2
      io = ic + 2*mod(i, 2) - 1; jo = jc + 2*mod(j, 2) - 1; ko = kc + 2*mod(k, 2) - 1
      new(cell) = old(cell) + (27*coarse(ic, jc, kc, b) + coarse(io, jo, ko, b) &
                               + 9*(coarse(io, jc, kc, b) + coarse(ic, jo, kc, b) + coarse(ic, jc, ko, b)) &
                               + 3*(coarse(io, jo, kc, b) + coarse(io, jc, ko, b) + coarse(ic, jo, ko, b)))/64
    end do
  end subroutine
end module

program main
  use problem
  use grid_transfer
  implicit none
  real(8), allocatable :: coarse(:, :, :, :), old(:), new(:)
  integer :: n, boxes
  call begin('prolongation')
  n = 2*scaled(10, 4); boxes = scaled(5, 4)
  allocate (coarse(n/2 + 2, n/2 + 2, n/2 + 2, boxes), old(n**3*boxes), new(n**3*boxes))
  call fill(coarse, -1d0, 1d0); call fill(old, -1d0, 1d0)
  TARGET_ONLY(target data map(to:coarse, old) map(from:new))
  do while (timing())
    call correct(n, boxes, coarse, old, new)
  end do
  TARGET_ONLY(end target data)
  call check(new)
  call finish()
end program
