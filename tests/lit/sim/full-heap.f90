! An allocation that fails leaves the heap as it was, even if many threads fail at once.
! RUN: env OMPJIT_HEAP_SIZE=1000000 ompjit run %s --device sim | FileCheck %s
! CHECK: alone T F T
! CHECK: together 1 128
program full_heap
  implicit none
  integer :: status(3), large, small, i
  integer(1), allocatable :: x(:), y(:), z(:)

  !$omp target map(from: status) private(x, y, z)
  allocate (x(400000), stat=status(1))
  allocate (y(400000), stat=status(2))
  allocate (z(100), stat=status(3))
  if (status(1) == 0) x(1) = 1
  !$omp end target
  print '(a, 3(1x, l1))', 'alone', status == 0

  ! The rest of the heap has room for one of these large blocks, and for all the small ones.
  large = 0
  small = 0
  !$omp target parallel num_threads(128) private(x, y, i) reduction(+: large, small)
  allocate (x(200000), stat=i)
  if (i == 0) large = large + 1
  allocate (y(100), stat=i)
  if (i == 0) small = small + 1
  !$omp barrier
  !$omp end target parallel
  print '(a, 2(1x, i0))', 'together', large, small
end program
