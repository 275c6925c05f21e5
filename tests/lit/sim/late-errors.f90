! An error in a deferred kernel, a task or a parallel region ends the program at the next wait. Going
! on would leave `dt` at zero, and the last loop would never end.
! RUN: bash -c 'ompjit run %s --device sim -DGIVE_UP="error stop 3"; echo status $?' 2>&1 | FileCheck %s --implicit-check-not=running --check-prefixes=CHECK,STOP
! RUN: bash -c 'ompjit run %s --device cpu -DGIVE_UP="error stop 3"; echo status $?' 2>&1 | FileCheck %s --implicit-check-not=running --check-prefixes=CHECK,STOP
! RUN: bash -c 'ompjit run %s --device sim -DGIVE_UP="error stop 3" -DIN_REGION; echo status $?' 2>&1 | FileCheck %s --implicit-check-not=running --check-prefixes=CHECK,STOP
! RUN: bash -c 'ompjit run %s --device sim -fcheck=no-bounds -DGIVE_UP="rho(i + 1) = 0"; echo status $?' 2>&1 | FileCheck %s --implicit-check-not=running --check-prefixes=CHECK,FAULT
! RUN: bash -c 'ompjit run %s --device sim -fcheck=no-bounds -DGIVE_UP="rho(i + 1) = 0" -DIN_REGION; echo status $?' 2>&1 | FileCheck %s --implicit-check-not=running --check-prefixes=CHECK,FAULT
! RUN: bash -c 'ompjit run %s --device sim -fcheck=no-bounds -DGIVE_UP="rho(i + 1) = 0" -DIN_GROUP; echo status $?' 2>&1 | FileCheck %s --implicit-check-not=running --check-prefixes=CHECK,FAULT

! CHECK-DAG: started
! STOP-DAG: Fortran ERROR STOP: code 3
! STOP-DAG: status 3
! FAULT-DAG: late-errors.f90:{{.*}} past the end of the mapped section of 'rho'
! FAULT-DAG: status 125
program late
  implicit none
  real(8) :: rho(64), dt, time
  integer :: i, token
  rho = -1
  time = 0
  dt = 0
  print '(a)', 'started'
#ifdef IN_REGION
  !$omp parallel num_threads(2)
  !$omp single
#endif
#ifdef IN_GROUP
  !$omp taskgroup
#endif
  !$omp target teams distribute parallel do depend(inout: token) nowait map(dt)
  do i = 1, 64
    if (i == 64 .and. rho(i) < 0) GIVE_UP
    if (i == 1) dt = 0.1d0
  end do
#ifdef IN_GROUP
  !$omp end taskgroup
#else
  !$omp taskwait
#endif
  do while (time < 1)
    time = time + dt
  end do
  print '(a)', 'still running'
#ifdef IN_REGION
  !$omp end single
  !$omp end parallel
#endif
end program
