! Host code tells `sim` of its accesses to what may be mapped, and of no others.
! RUN: env OMPJIT_DUMP=check-host ompjit run %s --device sim 2>&1 | FileCheck %s
! For any other device, the step does not run.
! RUN: env OMPJIT_DUMP=check-host ompjit run %s --device cpu 2>&1 | count 0
! RUN: env OMPJIT_DUMP=check-host OMPJIT_SIM_STALE=off ompjit run %s --device sim 2>&1 | count 0

! CHECK-LABEL: define void @bump_(
! CHECK-NOT: @__ompjit_sim
! CHECK: call void @__ompjit_sim_host_access(ptr @__ompjit_program, ptr @{{.*}}, i64 0, ptr %0, i64 4)
! CHECK-NEXT: load float, ptr %0
! CHECK-NOT: @__ompjit_sim
! CHECK: store float %{{.*}}, ptr %0
! CHECK-NEXT: call void @__ompjit_sim_host_access(ptr @__ompjit_program, ptr @{{.*}}, i64 2, ptr %0, i64 4)
! CHECK-NEXT: ret void
subroutine bump(x)
  real :: x, own
  own = 2
  x = x + own
end subroutine

program check_host
  real :: y
  !$omp target map(from: y)
  y = 1
  !$omp end target
  call bump(y)
end program
