! A lane that stops does so before the others of its wavefront wait for it, or use what it was to
! write. Each case ends with its own status, and nothing is reached after it.
! DEFINE: %{run} = env LD_LIBRARY_PATH=%mocks bash -c \
! DEFINE:   'for case in {1..8}; do timeout 120 ompjit run %s $0 $1 -- $case; echo status $?; done' \
! DEFINE:   --device=hip
! RUN: %{run} -O2 2>&1 | FileCheck %s --implicit-check-not=reached
! RUN: %{run} -O0 2>&1 | FileCheck %s --implicit-check-not=reached

! CHECK: status 11
! CHECK: status 12
! CHECK: status 13
! CHECK: last words
! CHECK: status 14
! CHECK: status 15
! CHECK: status 16
! CHECK: error: the device's heap is full
! CHECK: status 125
! CHECK: status 18
module failing
contains
  recursive subroutine give_up(depth, code)
    !$omp declare target
    integer :: depth, code
    if (depth > 0) call give_up(depth - 1, code)
    error stop code
  end subroutine
end module

program stops
  use failing
  use omp_lib
  implicit none
  character :: which
  integer :: i, k, n, seen, a(200)
  integer, allocatable :: vast(:)

  call get_command_argument(1, which)
  n = 0; a = 0
  select case (which)
  case ('1') ! Under a lock.
    !$omp target teams distribute parallel do map(n)
    do i = 1, 300
      !$omp critical
      n = n + 1
      if (n > 5) error stop 11
      !$omp end critical
    end do
  case ('2') ! The leader, before it has said what the region is to do.
    !$omp target map(a)
    if (a(1) == 0) error stop 12
    k = a(2)
    !$omp parallel do
    do i = 1, 200
      a(i) = k
      print *, 'reached'
    end do
    !$omp end target
  case ('3') ! The leader, in a loop that has no other end.
    !$omp target map(a)
    do
      if (a(200) == 3) error stop 13
      !$omp parallel do
      do i = 1, 200
        a(i) = a(i) + 1
        if (a(i) > 3) print *, 'reached'
      end do
    end do
    !$omp end target
  case ('4') ! Under one lock, by way of another.
    !$omp target parallel do map(n)
    do i = 1, 200
      !$omp critical (outer)
      n = n + 1
      if (n == 3) then
        !$omp critical (inner)
        print *, 'last words'
        !$omp end critical (inner)
        error stop 14
      end if
      !$omp end critical (outer)
    end do
  case ('5') ! In a procedure that is not inlined, before a barrier.
    !$omp target parallel map(a)
    if (omp_get_thread_num() == 3) call give_up(a(1) + 2, 15)
    !$omp barrier
    print *, 'reached'
    !$omp end target parallel
  case ('6') ! While the others wait for its flag.
    !$omp target parallel private(seen) map(n, a)
    if (omp_get_thread_num() == 5) then
      if (a(1) == 0) error stop 16
      !$omp atomic write
      n = 1
    end if
    do
      !$omp atomic read
      seen = n
      if (seen == 1) exit
    end do
    !$omp end target parallel
  case ('7') ! An error at run time, under a lock.
    !$omp target parallel do private(vast) map(n)
    do i = 1, 200
      !$omp critical
      n = n + 1
      allocate(vast(merge(2_8**40, 3_8, n == 4)), source=n)
      a(i) = vast(mod(i, 3) + 1)
      deallocate(vast)
      !$omp end critical
    end do
  case ('8') ! Under a lock, in a kernel that can only stop.
    !$omp target parallel map(n)
    !$omp critical
    n = n + 1
    if (n == 1) error stop 18
    !$omp end critical
    error stop 19
    !$omp end target parallel
  end select
  print *, 'reached'
end program
