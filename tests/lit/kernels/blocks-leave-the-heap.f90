! A private array of run-time size is on the heap, until a variant knows its size.
! RUN: env OMPJIT_DUMP=heap-to-stack ompjit run %s --device sim --no-cache 2>&1 | FileCheck %s
! The first variant is lowered twice, as the heap rules out a thread for each iteration.
! CHECK-COUNT-2: call {{.*}} @__ompjit_arena_allocate
! CHECK: after heap-to-stack
! CHECK-NOT: @__ompjit_arena_allocate
! CHECK: right
subroutine reverse(a, m, n)
  integer :: m, n, a(m, n), column(m), i, j
  !$omp target teams distribute parallel do private(column)
  do j = 1, n
    do i = 1, m
      column(m + 1 - i) = a(i, j)
    end do
    do i = 1, m
      a(i, j) = column(i)
    end do
  end do
end subroutine

program blocks
  integer, parameter :: m = 5, n = 1024
  integer :: a(m, n), first(m, n), i
  first = reshape([(i, i=1, m*n)], [m, n])
  a = first
  do i = 1, 19
    call reverse(a, m, n)
  end do
  if (all(a == first(m:1:-1, :))) print '(a)', 'right'
end program
