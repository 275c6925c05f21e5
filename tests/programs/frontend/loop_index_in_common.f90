! The index of a LOOP keeps its last value for a reader that its own unit does not show.
program loop_index_in_common
  common /counters/ i
  integer :: a(5)
  !$omp parallel
  !$omp loop
  do 10 i = 1, 5
    a(i) = 0
    if (i == 5) goto 10
    a(i) = i
10 continue
  !$omp end parallel
  if (sum(a) /= 10) error stop 1
  call check()
end program

subroutine check()
  common /counters/ last
  if (last /= 6) error stop 2
end subroutine
