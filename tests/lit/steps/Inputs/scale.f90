! A loop with a shifted index, on arrays of assumed shape.
subroutine scale(a, b, n)
  integer :: n, i
  real :: a(:), b(:)
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = 2 * b(i + 1)
  end do
end subroutine
