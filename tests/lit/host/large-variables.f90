! Large local arrays are on the heap, in every thread and in kernels, and are freed.
! RUN: ulimit -s 8192 && ulimit -v 8000000 && ompjit run %s --device cpu | grep -x ok
! RUN: ulimit -s 8192 && ulimit -v 8000000 && ompjit run %s --device cpu -O0 | grep -x ok

! RUN: %front-end %s -o %t.mlir
! RUN: %ompjit-opt %t.mlir --after=stacks-host | FileCheck %s
! CHECK-LABEL: define {{.*}}@automatic_(
! CHECK:       icmp ugt i64 %{{.*}}, 32768
! CHECK:       call ptr @__ompjit_allocate_variable(
! CHECK:       call void @__ompjit_release_variables(
! CHECK:       "probe-stack"="inline-asm"

integer function automatic(n)
  !$omp declare target
  integer :: n, i
  integer, volatile :: a(n)
  do i = 1, n, 1024
    a(i) = i
  end do
  a(n) = n
  automatic = a(1) + a(n)
end function

integer function fixed(n)
  integer, volatile :: a(5000000)
  character(5000000 + n), volatile :: text
  a(n) = 3
  text(n:n) = 'x'
  fixed = a(n) + index(text(n:n), 'x')
end function

! Each level keeps its own array while the deeper ones come and go.
recursive integer function nested(depth, n) result(total)
  integer :: depth, n, a(n)
  a = depth
  total = 0
  if (depth > 1) total = nested(depth - 1, n + 1)
  total = total + a(n)
end function

program large_variables
  implicit none
  integer, external :: automatic, fixed, nested
  integer :: i, n, total
  n = 4000000 + command_argument_count()
  if (automatic(n) /= n + 1 .or. automatic(n/1000000) /= 5) error stop 1
  if (fixed(n) /= 4) error stop 2
  if (nested(200, n/100) /= 20100) error stop 3

  ! These would take 800 GB if they stayed.
  block
    integer, volatile :: outer(n)
    outer(n) = 0
    do i = 1, 1000
      block
        integer, volatile :: inner(50*n)
        inner(n) = i
        outer(n) = outer(n) + inner(n)
      end block
    end do
    if (outer(n) /= 500500) error stop 4
  end block

  total = 0
  !$omp parallel num_threads(2) reduction(max: total)
  total = automatic(n) + fixed(n)
  !$omp end parallel
  if (total /= n + 5) error stop 5

  !$omp target teams distribute parallel do reduction(min: total)
  do i = 1, 4
    total = min(total, automatic(n - i))
  end do
  if (total /= n - 3) error stop 6
  print '(a)', 'ok'
end program
