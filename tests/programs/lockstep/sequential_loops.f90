! Sequential loops around parallel regions. The team's leader takes other paths through them than
! the lanes beside it, and all must still come to each barrier together.
module relaxation
  implicit none
contains
  subroutine raise(a, by)
    !$omp declare target
    integer :: a(:), by, i
    !$omp parallel do
    do i = 1, size(a)
      a(i) = a(i) + by
    end do
  end subroutine
end module

program sequential_loops
  use relaxation
  implicit none
  integer, parameter :: n = 300, rows = 7
  integer :: a(n), b(n, rows), sums(rows), i, j, step, steps, total, row_sum

  steps = 4
  a = 0
  !$omp target map(tofrom: a)
  do step = 1, steps
    !$omp parallel do
    do i = 1, n
      a(i) = a(i) + step
    end do
  end do
  !$omp end target
  if (any(a /= 10)) error stop 'a counted loop'

  a = 0
  !$omp target map(tofrom: a)
  do while (a(n) < 5)
    call raise(a, 2)
  end do
  !$omp end target
  if (any(a /= 6)) error stop 'a loop that ends by what its region wrote'

  a = 0
  !$omp target map(tofrom: a)
  do step = 1, 100
    if (mod(step, 3) == 0) cycle
    select case (mod(a(1), 4))
    case (0)
      call raise(a, 1)
    case (1)
      do j = 1, step
        call raise(a, 2)
      end do
    case default
      a(2) = a(2) + 1000
    end select
    if (a(1) > 10) exit
    if (a(2) > 1000) call raise(a, 1)
  end do
  !$omp end target
  if (a(1) /= 13 .or. any(a(2:) /= 13)) error stop 'cycle, exit and select case'

  a = 0
  !$omp target map(tofrom: a)
  if (steps > 3) goto 20
10 call raise(a, 1)
20 call raise(a, 10)
  if (a(n) < 30) goto 10
  !$omp end target
  if (any(a /= 32)) error stop 'a loop with two entries'

  b = 0
  !$omp target teams distribute num_teams(2) map(tofrom: b)
  do j = 1, rows
    b(1, j) = j
    !$omp parallel do
    do i = 2, n
      b(i, j) = b(1, j) + i
    end do
  end do
  if (any(b(2:, :) /= reshape([((i + j, i = 2, n), j = 1, rows)], [n - 1, rows]))) &
    error stop 'teams that stride'

  total = 0
  !$omp target teams distribute num_teams(3) private(row_sum) reduction(+: total) &
  !$omp& map(to: b) map(from: sums)
  do j = 1, rows
    row_sum = 0
    !$omp parallel do reduction(+: row_sum)
    do i = 1, n
      row_sum = row_sum + b(i, j)
    end do
    sums(j) = row_sum
    total = total + row_sum
  end do
  if (any(sums /= sum(b, 1)) .or. total /= sum(b)) error stop 'teams that reduce'
end program
