! A math function gives the same bits whether or not the optimiser gets to know its argument. Without
! the step `pin-math`, LLVM would work out these calls with the C library, or call another function.
! RUN: ompjit run %s --device cpu
! RUN: ompjit run %s --device sim
module functions
  implicit none
contains
  subroutine evaluate(c, x, results)
    real(8), value :: c, x
    real(8) :: results(:)
    results = [sin(c), cos(c), tan(c), acos(c/16), c**x, x**c, x**(c - 0.5d0)]
  end subroutine
end module

program constants
  use functions
  implicit none
  integer, parameter :: n = 1000
  real(8) :: x(n), known(7, 4, n), unknown(7, 4, n), c(4) = [2d0, 10d0, 0.74d0, 1d0]
  integer :: i, k

  call random_number(x)
  !$omp target teams distribute parallel do
  do i = 1, n
    call evaluate(2d0, x(i), known(:, 1, i))
    call evaluate(10d0, x(i), known(:, 2, i))
    call evaluate(0.74d0, x(i), known(:, 3, i))
    call evaluate(1d0, x(i), known(:, 4, i))
  end do
  !$omp target teams distribute parallel do collapse(2)
  do i = 1, n
    do k = 1, size(c)
      call evaluate(c(k), x(i), unknown(:, k, i))
    end do
  end do
  if (any(known /= unknown)) error stop 1
end program
