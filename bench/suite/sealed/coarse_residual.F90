! Multigrid: the residual of a nine-point operator with stored coefficients, averaged onto the coarse grid at once.
#include "../forms.h"
module nine_point
  implicit none
contains
  pure real(8) function defect(stencil, around, rhs)
    !$omp declare target
    real(8), intent(in) :: stencil(:, :), around(:, :), rhs
    defect = rhs - sum(stencil*around)
  end function

  subroutine restrict_residual(a, u, rhs, coarse, worst)
    real(8), intent(in) :: a(:, :, -1:, -1:), u(0:, 0:), rhs(:, :)
    real(8), intent(out) :: coarse(:, :), worst
    real(8) :: r(2, 2)
    integer :: ic, jc, i, j
    worst = 0
    !$omp PARALLEL_NEST(2) private(r, i, j) reduction(max:worst)
    do jc = 1, size(coarse, 2)
      SIMD(private(r) reduction(max:worst))
      do ic = 1, size(coarse, 1)
        do j = 2*jc - 1, 2*jc
          do i = 2*ic - 1, 2*ic
            r(i - 2*ic + 2, j - 2*jc + 2) = defect(a(i, j, :, :), u(i - 1:i + 1, j - 1:j + 1), rhs(i, j))
          end do
        end do
        coarse(ic, jc) = sum(r)/4
        worst = max(worst, maxval(abs(r)))
      end do
    end do
  end subroutine
end module

program main
  use problem
  use nine_point
  implicit none
  real(8), allocatable :: a(:, :, :, :), u(:, :), rhs(:, :), coarse(:, :)
  real(8) :: worst
  integer :: n
  call begin('coarse_residual')
  n = 2*scaled(85, 2)
  allocate (a(n, n, 3, 3), u(n + 2, n + 2), rhs(n, n), coarse(n/2, n/2))
  call fill(a, -1d0, 0d0); call fill(a(:, :, 2, 2), 4d0, 8d0); call fill(u, 0d0, 1d0); call fill(rhs, -1d0, 1d0)
  TARGET_ONLY(target data map(to:a, u, rhs) map(from:coarse))
  do while (timing())
    call restrict_residual(a, u, rhs, coarse, worst)
  end do
  TARGET_ONLY(end target data)
  call check(coarse); call check(1d2*worst)
  call finish()
end program
