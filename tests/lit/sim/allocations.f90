! OpenMP forbids a kernel to change the allocation of what is mapped. The host would not see it.
! RUN: not ompjit run %s --device sim -DVARIABLE 2>&1 | FileCheck %s --check-prefix=VARIABLE
! RUN: not ompjit run %s --device sim -DCOMPONENT 2>&1 | FileCheck %s --check-prefix=COMPONENT
! RUN: not ompjit run %s --device sim -DRESHAPED 2>&1 | FileCheck %s --check-prefix=RESHAPED
! RUN: ompjit run %s --device sim
program allocations
  implicit none
  type :: field
    integer, allocatable :: v(:)
  end type
  type(field) :: x
  integer, allocatable :: list(:)
  integer :: total
#if defined(VARIABLE)
  ! VARIABLE: allocations.f90:[[@LINE+1]]:{{[0-9]+}}: error: the kernel has changed the allocation of 'list'
  !$omp target
  list = [1, 2, 3]
  !$omp end target
#elif defined(COMPONENT)
  ! COMPONENT: allocations.f90:[[@LINE+1]]:{{[0-9]+}}: error: the kernel has changed the allocation of 'x
  !$omp target map(tofrom: x)
  allocate (x%v(3))
  !$omp end target
#elif defined(RESHAPED)
  list = [1]
  !$omp target
  ! RESHAPED: allocations.f90:{{[0-9]+}}:{{[0-9]+}}: error:
  list = [list, 2]
  !$omp end target
#else
  !$omp target map(from: total)
  list = [1, 2, 3]
  total = sum(list)
  deallocate (list)
  !$omp end target
  if (total /= 6 .or. allocated(list)) stop 1
#endif
end program
