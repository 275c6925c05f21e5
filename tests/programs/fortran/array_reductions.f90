! Reductions of whole arrays, among teams and among a team's threads, with team sizes that are and
! are not whole warps.
program array_reductions
  implicit none
  integer, parameter :: n = 1500
  integer :: bins(0:9), rows(0:9, 6), many(10, 7), most(300), total, i, row
  real(8) :: few(3)
  real(8), allocatable :: peaks(:)

  bins = 1
  !$omp target teams distribute parallel do reduction(+: bins)
  do i = 1, n
    bins(mod(i, 10)) = bins(mod(i, 10)) + 1
  end do
  if (any(bins /= 1 + n/10)) stop 1

  peaks = [(-1d0, i=1, 7)]
  !$omp target teams distribute parallel do reduction(max: peaks) num_teams(3) thread_limit(45)
  do i = 1, 700
    peaks(1 + mod(i, 7)) = max(peaks(1 + mod(i, 7)), real(i, 8))
  end do
  if (any(peaks /= [700, 694, 695, 696, 697, 698, 699])) stop 2

  !$omp target teams distribute private(bins) map(from: rows)
  do row = 1, 6
    bins = 0
    !$omp parallel do reduction(+: bins)
    do i = 1, 100*row
      bins(mod(i, 10)) = bins(mod(i, 10)) + 1
    end do
    rows(:, row) = bins
  end do
  if (any(rows /= spread([(10*row, row=1, 6)], 1, 10))) stop 3

  ! A GPU folds few elements in registers, more by a thread each, and very many through its heap.
  few = 1; many = 1; most = 1; total = 0
  !$omp target teams distribute parallel do reduction(+: few, total, many, most)
  do i = 1, n
    few = few + [1, 2, 3]*0.5d0
    total = total + 1
    many(1 + mod(i, 10), 1 + mod(i, 7)) = many(1 + mod(i, 10), 1 + mod(i, 7)) + i
    most(1 + mod(i, 300)) = most(1 + mod(i, 300)) + 1
  end do
  if (any(few /= 1 + [1, 2, 3]*n/2) .or. total /= n .or. any(most /= 1 + n/300)) stop 4
  do i = 1, n
    many(1 + mod(i, 10), 1 + mod(i, 7)) = many(1 + mod(i, 10), 1 + mod(i, 7)) - i
  end do
  if (any(many /= 1)) stop 5
  print '(a)', 'ok'
end program
