! Directives and clauses that Flang alone would refuse, and that leave the result as it is.
subroutine countdown(total)
  !$omp requires dynamic_allocators
  integer :: total, i
  !$omp target teams distribute parallel do reduction(-: total)
  do i = 1, 10
    total = total - i
  end do
end subroutine

program older_spellings
  !$omp requires dynamic_allocators
  integer :: total, a(10), i, j
  total = 100
  call countdown(total)
  if (total /= 45) error stop 1

  a = 0
  !$omp target teams loop order(concurrent), map(a)
  rows: do i = 1, 10
    if (i == 2) cycle
    do j = 1, 3
      if (j == 2) cycle
      a(i) = a(i) + j
    end do
  end do rows
  !$omp nothing
  !$omp task shared(a), affinity(a)
  a(1) = 0
  !$omp end task
  !$omp taskwait
  if (sum(a) /= 32) error stop 2
end program
