! A kernel that gives up does so with its message and status, after what it printed.
! RUN: bash -c 'ompjit run %s --device sim -DGIVE_UP="stop 7"; echo status $?' 2>&1 | FileCheck %s --implicit-check-not=reached --check-prefixes=CHECK,CODE
! RUN: bash -c 'ompjit run %s --device sim -DGIVE_UP="error stop word"; echo status $?' 2>&1 | FileCheck %s --implicit-check-not=reached --check-prefixes=CHECK,TEXT
! RUN: bash -c 'ompjit run %s --device sim -DGIVE_UP="print form, 1.5"; echo status $?' 2>&1 | FileCheck %s --implicit-check-not=reached --check-prefixes=CHECK,FORMAT
! RUN: bash -c 'ompjit run %s --device sim -DGIVE_UP="allocate(huge(2_8**40))"; echo status $?' 2>&1 | FileCheck %s --implicit-check-not=reached --check-prefixes=CHECK,HEAP
! RUN: bash -c 'ompjit run %s --device sim -fcheck=no-bounds -DGIVE_UP="a(j + 50) = 0"; echo status $?' 2>&1 | FileCheck %s --implicit-check-not=reached --check-prefixes=CHECK,FAULT
! RUN: bash -c 'ompjit run %s --device sim -DGIVE_UP="call flood(word)"; echo status $?' 2>&1 | FileCheck %s --implicit-check-not=reached --check-prefixes=CHECK,FULL

! CHECK-DAG: last words
! CODE-DAG: Fortran STOP: code 7
! CODE-DAG: status 7
! TEXT-DAG: Fortran ERROR STOP: broken
! TEXT-DAG: status 1{{$}}
! FORMAT-DAG: stop.f90:{{.*}} error: an output statement in a kernel failed: {{.*}}Unknown 'Y' edit descriptor
! FORMAT-DAG: status 125
! HEAP-DAG: stop.f90:{{.*}} error: the device's heap is full
! HEAP-DAG: status 125
! FAULT-DAG: past the end of the mapped section of 'a'
! FAULT-DAG: status 125
! FULL-DAG: stop.f90:{{.*}} error: the kernel printed more than the device's log holds
! FULL-DAG: status 125
program stopping
  implicit none
  integer :: i, j, a(100)
  character(6) :: word = 'broken', form = '(y3)'

  ! The other threads of the team are on their way to a barrier.
  !$omp target teams distribute map(a, word, form)
  do i = 1, 10
    !$omp parallel do
    do j = 1, 100
      block
        integer, allocatable :: huge(:)
        if (i == 3 .and. j == 77) then
          print *, 'last words'
          GIVE_UP
        end if
      end block
    end do
    a(i) = 1
  end do
  print *, 'not reached'
contains
  subroutine flood(text)
    !$omp declare target
    character(*) :: text
    print *, repeat(repeat(text, 3000), 2000)
  end subroutine
end program
