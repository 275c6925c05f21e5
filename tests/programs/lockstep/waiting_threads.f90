! Threads that wait for a neighbour, which in lockstep runs only if they let it.
module flags
  implicit none
contains
  integer function look(flag)
    !$omp declare target
    integer :: flag
    !$omp atomic read acquire
    look = flag
  end function
end module

program waiting_threads
  use omp_lib
  use flags
  implicit none
  integer, parameter :: n = 150, width = 70
  integer(omp_lock_kind) :: locks(2)
  integer :: counts(2), i, k, turn, me, threads, order(width), held, was, seen, total

  counts = 0; total = 0
  !$omp target map(counts, total) map(alloc: locks)
  call omp_init_lock(locks(1))
  call omp_init_lock(locks(2))
  !$omp parallel do private(k) reduction(+: total)
  do i = 1, n
    k = mod(i, 2) + 1
    if (mod(i, 3) == 0) then
      do while (.not. omp_test_lock(locks(k)))
      end do
    else
      call omp_set_lock(locks(k))
    end if
    counts(k) = counts(k) + 1
    call omp_unset_lock(locks(k))
    total = total + i
  end do
  call omp_destroy_lock(locks(1))
  call omp_destroy_lock(locks(2))
  !$omp end target
  if (any(counts /= n/2) .or. total /= n*(n + 1)/2) error stop 'locks'

  ! Each thread waits for the one above it.
  turn = 0; order = 0
  !$omp target parallel thread_limit(width) private(me) map(turn, order, threads)
  me = omp_get_num_threads() - 1 - omp_get_thread_num()
  do while (look(turn) /= me)
  end do
  order(me + 1) = sum(order) + 1 - sum(order(:me - 1))
  if (me == 0) threads = omp_get_num_threads()
  !$omp atomic write release
  turn = me + 1
  !$omp end target parallel
  if (any(order(:threads) /= [(i, i = 1, threads)])) error stop 'a flag'

  ! What the flag announces is written on another path than that of its reader, who has read the
  ! word beside it.
  turn = 0; counts = [5, 0]; total = 7
  !$omp target parallel thread_limit(width) private(seen) map(turn, counts, total)
  seen = counts(1)
  if (omp_get_thread_num() == omp_get_num_threads() - 1) then
    counts(2) = seen + 2
    !$omp atomic write release
    turn = 1
  else if (omp_get_thread_num() == 0) then
    do while (look(turn) /= 1)
    end do
    total = counts(2)
  end if
  !$omp end target parallel
  if (total /= 7) error stop 'what a flag announces'

  held = 0; total = 0
  !$omp target teams distribute parallel do num_teams(2) private(was) map(held, total)
  do i = 1, n
    do
      !$omp atomic capture acquire
      was = held
      held = 1
      !$omp end atomic
      if (was == 0) exit
    end do
    total = total + i
    !$omp atomic write release
    held = 0
  end do
  if (total /= n*(n + 1)/2) error stop 'a lock made of atomics'
end program
