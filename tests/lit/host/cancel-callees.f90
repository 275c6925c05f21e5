! Threads that wait in a called function, for `copyprivate` or in a dynamic loop meet the request of
! a cancelled region.
! RUN: env OMP_CANCELLATION=true OMP_NUM_THREADS=4 timeout 60 ompjit run %s --device cpu
! RUN: env OMP_CANCELLATION=true OMP_NUM_THREADS=3 timeout 60 ompjit run %s --device cpu -O0
! RUN: env OMP_CANCELLATION=false OMP_NUM_THREADS=4 timeout 60 ompjit run %s --device cpu
module steps
  integer :: total = 0, passed = 0
contains
  recursive integer function descend(depth) result(levels)
    integer, value :: depth
    !$omp barrier
    levels = 0
    if (depth > 0) levels = 1 + descend(depth - 1)
  end function

  subroutine accumulate()
    !$omp do reduction(+: total) schedule(dynamic)
    do i = 1, 100
      total = total + i
    end do
    !$omp atomic
    passed = passed + 1
  end subroutine

  subroutine indirectly()
    call accumulate()
  end subroutine
end module

program cancel_callees
  use omp_lib
  use steps
  integer :: round, levels, token

  do round = 0, 29
    total = 0
    passed = 0
    !$omp parallel private(levels, token)
    !$omp cancel parallel if(omp_get_thread_num() == 1)
    if (mod(round, 3) == 0) levels = descend(3)
    if (mod(round, 3) == 1) then
      !$omp single
      token = 1
      !$omp end single copyprivate(token)
    end if
    call indirectly()
    !$omp end parallel
    if (omp_get_cancellation()) then
      if (passed /= 0) stop 1
    else if (passed /= omp_get_max_threads() .or. total /= 5050) then
      stop 2
    end if
  end do

  ! The same functions serve a region that is not cancelled.
  total = 0
  !$omp parallel
  if (descend(3) /= 3) stop 3
  call indirectly()
  !$omp end parallel
  if (total /= 5050) stop 4
end program
