! Which side evaluates a loop's bound.
! RUN: rm -rf %t.cache
! RUN: env OMPJIT_DUMP=device-bounds OMPJIT_CACHE_DIR=%t.cache ompjit emit %s --target cpu --stage mlir -o %t 2>&1 | FileCheck %s

! CHECK-LABEL: func.func @_QPby_value
! CHECK-NOT: ompjit.host_value
subroutine by_value(a, n)
  integer :: a(:), n, i
  !$omp target teams distribute parallel do
  do i = n/2, size(a)
    a(i) = i
  end do
end subroutine

! CHECK-LABEL: func.func @_QPeither
! CHECK: omp.target
! CHECK: ompjit.bounds_differ
! CHECK: fir.load
! CHECK: ompjit.loop_bound
subroutine either(a)
  integer :: a(:), i
  !$omp target teams distribute parallel do
  do i = 2, a(1)
    a(i) = i
  end do
end subroutine

! CHECK-LABEL: func.func @_QPdevice_only
! CHECK-NOT: arith.divsi
! CHECK: omp.target
! CHECK-NOT: ompjit.bounds_differ
! CHECK: arith.divsi
subroutine device_only(a)
  integer :: a(:), i
  !$omp target teams distribute parallel do
  do i = 2, 100/a(1)
    a(i) = i
  end do
end subroutine
