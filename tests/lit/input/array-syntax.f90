! Array statements that need neither a temporary nor Fortran's runtime.
! RUN: ompjit emit --target cpu --stage mlir %s \
! RUN:   | FileCheck %s --implicit-check-not=@malloc --implicit-check-not=@_FortranA

module statements
  implicit none
  type point
    real :: x = 0, y = 1
  end type
  type segment
    type(point) :: ends(2)
  end type
  type state
    real, allocatable :: u(:, :), v(:, :)
  end type
contains
  elemental real function limited(x)
    real, intent(in) :: x
    limited = x / (1 + abs(x))
  end function

  ! CHECK: llvm.func @assignments
  subroutine assignments(n, j, k, a, c, s, p, lines)
    integer :: n, j, k, i
    real :: a(n, n), c(:, :, :)
    type(state) :: s
    type(point) :: p(4, n)
    type(segment) :: lines(2, n)
    !$omp target teams distribute parallel do
    do i = 1, n
      a(2:n, i) = a(1:n - 1, i)
      a(1:n - 1, i) = a(2:n, i) - a(1:n - 1, i)
      a(1:n - 1:2, i) = a(2:n:2, i)
      a(:, i) = limited(a(:, i)) / maxval(abs(a(:, i)))
      c(:, j, i) = c(:, k, i)
      s%u(:, i) = s%u(:, i) + s%v(n:1:-1, i)
      p(1:2, i) = p(3:4, i)
      p(:, i) = point(x=a(1, i))
      lines(:, i) = segment(p(1:2, i))
      c(k + 1:, k + 1:, i) = c(k + 1:, k + 1:, i) - spread(c(k + 1:, k, i), 2, n - k)
    end do
  end subroutine

  ! CHECK: llvm.func @masks
  subroutine masks(n, a, b, order)
    integer :: n, order(n), i, j
    real :: a(n, n), b(n, n)
    !$omp target teams distribute parallel do
    do i = 1, n
      where (a(:, i) > 1)
        a(:, i) = sum(b(:, i))
        b(:, i) = a(:, i)
      elsewhere(b(:, i) > 0)
        a(:, i) = sqrt(b(:, i))
      end where
      forall (j=2:n, b(j, i) > 0) a(j, i) = a(j - 1, i)
      a(order, i) = b(:, i)
    end do
  end subroutine

  ! CHECK: llvm.func @intrinsics
  subroutine intrinsics(n, a, b, c, d, m)
    integer :: n, i
    real :: a(n, n), b(n, n), c(n, 3, n), m(3, 3)
    real, allocatable :: d(:, :)
    !$omp target teams distribute parallel do
    do i = 1, n
      a(:, i) = cshift(b(:, i), 1) - eoshift(b(:, i), -1)
      c(:, :, i) = c(:, :, i) * spread(b(:, i), 2, 3)
      a(:, i) = a(:, i) + matmul(c(:, :, i), m(:, 1))
      d(:, i) = matmul(b, a(:, i))
      a(1:4, i) = [matmul(m, a(1:3, i)), 1.]
    end do
  end subroutine
end module
