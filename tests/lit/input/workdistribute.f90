! One array assignment is shared by all teams. Several must follow one another, so one team runs them.
! RUN: mkdir -p %t.modules && %hlfir -fopenmp-version=60 %s -o %t.mlir
! RUN: %ompjit-opt %t.mlir --after=transform-loops | FileCheck %s
! RUN: ompjit run %t.mlir --device sim

! CHECK: omp.teams
! CHECK: omp.parallel
! CHECK-NEXT: omp.distribute
! CHECK-NEXT: omp.wsloop
! CHECK-NEXT: omp.loop_nest {{.*}} collapse(2)
! CHECK: omp.teams
! CHECK: omp.distribute
! CHECK-NEXT: omp.loop_nest
! CHECK-COUNT-2: omp.wsloop
program statements
  integer :: x(30, 7), y(30, 7)
  x = 1
  y = 2
  !$omp target teams workdistribute
  y = 3 * x + y
  !$omp end target teams workdistribute
  !$omp target teams workdistribute
  y = y + x
  x = sum(y)
  !$omp end target teams workdistribute
  if (any(y /= 6) .or. any(x /= 1260)) stop 1
end
