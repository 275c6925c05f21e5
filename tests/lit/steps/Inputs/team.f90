! Sequential code for a team's leader, and a parallel region that reads its variables.
subroutine team(a, n)
  integer :: n, i, j
  real :: a(n, n), first, row(8)
  !$omp target teams distribute private(first, row)
  do j = 1, n
    first = a(1, j)
    row = a(1:8, j)
    !$omp parallel do
    do i = 1, n
      a(i, j) = first + row(mod(i, 8) + 1)
    end do
  end do
end subroutine
