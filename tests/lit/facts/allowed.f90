! Loops that look as if they kept state or an order, and do not. tests/programs/legality has those
! that do.
! RUN: rm -rf %t.modules && %hlfir %s -o %t.mlir
! RUN: %ompjit-opt %t.mlir --target=cpu --disjoint --after=loop-facts | FileCheck %s

! A scratch array, a scalar that only some paths assign, and a firstprivate that is assigned first.
! CHECK-LABEL: llvm.func @scratch_
! CHECK: facts = ["any_order", "any_schedule"
subroutine scratch(a, n, m)
  integer :: n, m, i, k
  real :: a(m, n), work(m), last, start
  start = 1
  !$omp target teams distribute parallel do private(work, last, k) firstprivate(start) schedule(dynamic)
  do i = 1, n
    call fill(start, a(1, i))
    do k = 1, m
      work(k) = start*a(k, i)
      if (k > 1) a(k, i) = work(k) + last
      last = work(k)
    end do
  end do
contains
  subroutine fill(x, y)
    !$omp declare target
    real :: x, y
    x = 2*y
  end subroutine
end subroutine

! CHECK-LABEL: llvm.func @updates_
! CHECK: facts = ["any_order", "any_schedule", "plain_reductions", "associative_reductions"
subroutine updates(a, n, total, peak, found, z, bins)
  integer :: n, i, bins(8)
  real :: a(n), total, peak
  logical :: found
  complex :: z
  !$omp target teams distribute parallel do num_teams(4) &
  !$omp reduction(+: total, z, bins) reduction(max: peak) reduction(.or.: found)
  do i = 1, n
    total = total + a(i) - 1
    peak = max(peak, a(i), 0.0)
    if (a(i) > peak) peak = a(i)
    if (a(i) < 0) found = .true.
    z = z + a(i)
    bins(int(a(i))) = bins(int(a(i))) + 1
  end do
end subroutine

! Lanes may each have a copy, but an inner loop's iterations may not.
! CHECK-LABEL: llvm.func @doubling_
! CHECK: facts = ["any_order", "any_schedule", "plain_reductions", "known_effects"
subroutine doubling(n, total)
  integer :: n, total, i
  !$omp target teams distribute parallel do reduction(+: total)
  do i = 1, n
    total = 2*total + i
  end do
end subroutine

! The second loop may count on the schedule of the first, but neither on an order.
! CHECK-LABEL: llvm.func @paired_
! CHECK-COUNT-2: facts = ["any_order", "plain_reductions"
subroutine paired(a, b, n)
  integer :: n, a(n), b(n), i
  !$omp target parallel
  !$omp do schedule(static)
  do i = 1, n
    a(i) = i
  end do
  !$omp end do nowait
  !$omp do schedule(static)
  do i = 1, n
    b(i) = a(i)
  end do
  !$omp end target parallel
end subroutine

! CHECK-LABEL: llvm.func @scatter_
! CHECK: facts = ["any_schedule", "lockstep"
! CHECK: facts = ["any_schedule", "plain_reductions"
subroutine scatter(a, b, k, n)
  integer :: n, a(n), b(n), k(n), i
  !$omp target
  !$omp simd
  do i = 1, n
    a(k(i)) = a(k(i)) + b(i)
  end do
  !$omp simd
  do i = 2, n
    a(i) = k(i)
    b(i) = a(i - 1)
  end do
  !$omp end target
end subroutine
