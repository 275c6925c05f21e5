! Inclusive and exclusive prefix sums in a kernel, by a team's threads and by one thread's lanes.
program scans
  implicit none
  integer, parameter :: n = 300
  integer :: i, row, total, upto(n), before(n), rows(n, 5)

  total = 10
  !$omp target map(tofrom: total) map(from: upto)
  !$omp parallel do reduction(inscan, +: total)
  do i = 1, n
    total = total + i
    !$omp scan inclusive(total)
    upto(i) = total
  end do
  !$omp end target
  if (any(upto /= [(10 + i*(i + 1)/2, i = 1, n)]) .or. total /= upto(n)) stop 1

  total = 0
  !$omp target map(tofrom: total) map(from: before)
  !$omp simd reduction(inscan, +: total)
  do i = 1, n
    before(i) = total
    !$omp scan exclusive(total)
    total = total + i
  end do
  !$omp end target
  if (any(before /= [(i*(i - 1)/2, i = 1, n)]) .or. total /= n*(n + 1)/2) stop 2

  !$omp target teams distribute private(total) map(from: rows)
  do row = 1, 5
    total = 0
    !$omp parallel do reduction(inscan, +: total)
    do i = 1, n
      total = total + row
      !$omp scan inclusive(total)
      rows(i, row) = total
    end do
  end do
  if (any(rows /= reshape([((i*row, i = 1, n), row = 1, 5)], [n, 5]))) stop 3

  ! In a combined construct the host computes the loop's bounds.
  total = 0
  row = n + command_argument_count()
  !$omp target parallel do reduction(inscan, +: total) map(tofrom: total) map(from: upto)
  do i = 1, row
    total = total + 2
    !$omp scan inclusive(total)
    upto(i) = total
  end do
  if (any(upto /= [(2*i, i = 1, n)]) .or. total /= 2*n) stop 4
end program
