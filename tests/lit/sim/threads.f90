! What goes wrong between threads is a report or a wrong result, and never a hang.
! RUN: not ompjit run %s --device sim -DSKIPPED 2>&1 | FileCheck %s --check-prefix=SKIPPED
! RUN: not ompjit run %s --device sim -DDIFFERENT 2>&1 | FileCheck %s --check-prefix=DIFFERENT
! RUN: not ompjit run %s --device sim -DLOCKED 2>&1 | FileCheck %s --check-prefix=LOCKED
! RUN: env OMPJIT_SIM_RACES=off ompjit run %s --device sim -DRACE > %t.first
! RUN: FileCheck %s --check-prefix=RACE < %t.first
! A seed gives the same order each time, and another seed another order.
! RUN: env OMPJIT_SIM_RACES=off ompjit run %s --device sim -DRACE | diff - %t.first
! RUN: env OMPJIT_SIM_RACES=off OMPJIT_SIM_SEED=2 ompjit run %s --device sim -DRACE | not diff - %t.first
program threads
  use omp_lib
  implicit none
  integer :: i, total, order(64)
  integer(omp_lock_kind) :: lock

  total = 0
#if defined(SKIPPED)
  !$omp target parallel num_threads(64)
  if (omp_get_thread_num() /= 5) then
    ! SKIPPED: threads.f90:[[@LINE+1]]:{{[0-9]+}}: error: not all threads of the team reach this barrier
    !$omp barrier
  end if
  !$omp end target parallel
#elif defined(DIFFERENT)
  !$omp target parallel num_threads(64) map(order)
  if (omp_get_thread_num() < 32) then
    order(1) = 1
    ! DIFFERENT-DAG: threads.f90:[[@LINE+1]]:
    !$omp barrier
    order(2) = 1
  else
    ! DIFFERENT-DAG: threads.f90:[[@LINE+2]]:
    ! DIFFERENT-DAG: waits at another barrier
    !$omp barrier
  end if
  !$omp end target parallel
#elif defined(LOCKED)
  !$omp target map(lock)
  call omp_init_lock(lock)
  !$omp parallel num_threads(2)
  ! LOCKED: threads.f90:[[@LINE+1]]:{{[0-9]+}}: error: deadlock
  call omp_set_lock(lock)
  !$omp end parallel
  !$omp end target
#elif defined(RACE)
  !$omp target teams distribute parallel do map(total, order)
  do i = 1, 64
    order(i) = total
    total = total + 1
  end do
  ! RACE: updates lost: T
  print '(a, l2, 64i3)', 'updates lost:', total < 64, order
#endif
end program
