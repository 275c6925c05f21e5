! Bounds in a resident record cost no copy. Those that this construct maps keep the tuned variant.
! RUN: ompjit run %s --device sim --report --stats - 2>&1 | FileCheck %s
! CHECK-DAG: step_l{{.*}} sim:0 spmd 1 {{.*}} a thread for each iteration
! CHECK-DAG: step_l{{.*}} sim:0 spmd 10 {{.*}} the device's loop bounds
! CHECK-DAG: "copies_to_device": 4,
! CHECK-DAG: "copies_from_device": 3,
program bounds
  implicit none
  type box
    integer :: first, last
  end type
  type(box) :: range = box(2, 99)
  integer :: a(100), again

  a = 0
  call step
  !$omp target data map(to: range) map(a)
  do again = 1, 10
    call step
  end do
  !$omp end target data
  if (sum(a) /= 11*98) stop 1
contains
  subroutine step
    integer :: i
    !$omp target teams distribute parallel do map(range)
    do i = range%first, range%last
      a(i) = a(i) + 1
    end do
  end subroutine
end program
