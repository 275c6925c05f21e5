! What constructs move. Launches on resident arrays move nothing, whatever kind of array; a private
! array is not copied; an array of plain records is one copy each way.
! RUN: ompjit run %s --device sim --report --stats %t.json 2>&1 | FileCheck %s
! RUN: FileCheck %s --check-prefix=STATS < %t.json

! CHECK: kernel {{.*}} variant
! CHECK-NEXT: step_l{{[0-9]+}} {{.*}} sim:0 spmd 10 {{.*}} first launch: no overlap
! CHECK: variable {{.*}} bytes out
! CHECK-DAG: {{^}}field {{.*}} sim:0 1 400 B 1 400 B
! CHECK-DAG: {{^}}grown {{.*}} sim:0 1 400 B 0 0 B
! CHECK-DAG: {{^}}points {{.*}} sim:0 1 800 B 1 800 B
! CHECK-NOT: hint

! STATS-DAG: "launches": 11
! STATS-DAG: "copies_to_device": 3
! STATS-DAG: "copies_from_device": 2
! STATS-DAG: "device_allocations": 3
program traffic
  type :: point
    real :: x, y
  end type
  type(point) :: points(100)
  real :: field(100)
  real, allocatable :: grown(:)
  field = 0
  points = point(1, 2)
  allocate(grown(100), source=1.0)
  !$omp target data map(tofrom: field) map(to: grown)
  do launch = 1, 10
    call step(field)
  end do
  !$omp end target data
  !$omp target
  points(7)%x = points(7)%y
  !$omp end target
  if (any(field /= 20) .or. points(7)%x /= 2) stop 1
contains
  subroutine step(a)
    real :: a(:), pair(2)
    integer :: i
    !$omp target teams distribute parallel do private(pair)
    do i = 1, size(a)
      pair(1) = grown(i)
      pair(2) = grown(i)
      a(i) = a(i) + pair(1) + pair(2)
    end do
  end subroutine
end
