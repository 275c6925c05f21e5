! Kernels with no main program, for `ompjit run -e`, the REPL and the API.
module blas
  implicit none
contains

  subroutine axpy(a, x, y)
    real(8), value :: a
    real(8), intent(in) :: x(:)
    real(8), intent(inout) :: y(:)
    integer :: i

    !$omp target teams distribute parallel do map(to: x) map(tofrom: y)
    do i = 1, size(y)
      y(i) = a*x(i) + y(i)
    end do
  end subroutine

  real(8) function dot(x, y) result(total)
    real(8), intent(in) :: x(:), y(:)
    integer :: i

    total = 0
    !$omp target teams distribute parallel do map(to: x, y) reduction(+: total)
    do i = 1, size(x)
      total = total + x(i)*y(i)
    end do
  end function

  subroutine gemv(a, x, y)
    real(8), intent(in) :: a(:, :), x(:)
    real(8), intent(out) :: y(:)
    real(8) :: total
    integer :: i, j

    !$omp target teams distribute parallel do map(to: a, x) map(from: y) private(total)
    do i = 1, size(a, 1)
      total = 0
      do j = 1, size(a, 2)
        total = total + a(i, j)*x(j)
      end do
      y(i) = total
    end do
  end subroutine
end module
