! Team variables that are too large for shared memory, or sized at run time, in a kernel and in a
! device function, and regions that are nested or recursive.
module spill_routines
  use omp_lib
  implicit none
contains
  integer function mirrored_sum(n)
    !$omp declare target
    integer, intent(in) :: n
    integer :: cells(n), k, total
    !$omp parallel do
    do k = 1, n
      cells(k) = k
    end do
    mirrored_sum = -1
    if (mod(n, 5) == 0) return
    total = 0
    !$omp parallel do reduction(+: total)
    do k = 1, n
      total = total + cells(n + 1 - k)
    end do
    mirrored_sum = total
  end function

  recursive integer function leaves(depth) result(total)
    !$omp declare target
    integer, intent(in) :: depth
    integer :: k
    total = merge(1, 0, depth == 0)
    if (depth == 0) return
    !$omp parallel do reduction(+: total)
    do k = 1, 3
      total = total + leaves(depth - 1)
    end do
  end function
end module

program team_memory_spills
  use spill_routines
  implicit none
  integer, parameter :: large = 15000
  integer :: sums(12), want(12), scratch(large), levels(2), i, row, total

  want = [(merge(-1, i*(i + 1)/2, mod(i, 5) == 0), i=1, 12)]
  !$omp target teams distribute map(from: sums)
  do row = 1, 12
    sums(row) = mirrored_sum(row)
  end do
  if (any(sums /= want)) stop 1

  !$omp target teams distribute parallel do map(from: sums)
  do row = 1, 12
    sums(row) = mirrored_sum(row)
  end do
  if (any(sums /= want)) stop 2

  !$omp target teams distribute private(scratch) map(from: sums) num_teams(2)
  do row = 1, 3
    !$omp parallel do
    do i = 1, large
      scratch(i) = i + row
    end do
    sums(row) = scratch(large) - scratch(large/row)
  end do
  if (any(sums(:3) /= [0, large/2, 2*large/3])) stop 3

  !$omp target map(from: total, levels)
  total = leaves(4)
  !$omp parallel num_threads(2)
  !$omp master
  !$omp parallel num_threads(1)
  levels = [omp_get_level(), omp_get_num_threads()]
  !$omp end parallel
  !$omp end master
  !$omp end parallel
  !$omp end target
  if (total /= 81) stop 4
  if (any(levels /= [2, 1])) stop 5
  print '(a)', 'ok'
end program
