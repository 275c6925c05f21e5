! A function that meets a cancellation at its barrier frees its allocatables and automatic arrays.
! RUN: env OMP_CANCELLATION=true timeout 60 ompjit run %s --device cpu
! RUN: env OMP_CANCELLATION=true timeout 60 ompjit run %s --device cpu -O0
module steps
  use iso_c_binding
  implicit none
  type :: bag
    real, allocatable :: items(:)
    real, pointer :: borrowed(:) => null()
  end type
  type, bind(c) :: heap_use
    integer(c_size_t) :: arena, ordblks, smblks, hblks, mapped, usmblks, fsmblks, used, free, keep
  end type
  interface
    type(heap_use) function mallinfo2() bind(c)
      import
    end function
  end interface
  real, target :: kept(4) = 1
contains
  integer(c_size_t) function bytes_in_use()
    type(heap_use) :: now
    now = mallinfo2()
    bytes_in_use = now%used + now%mapped
  end function

  subroutine outer(n)
    integer :: n
    real, allocatable :: work(:), never(:)
    type(bag) :: bags(2)
    allocate (work(n), bags(2)%items(n), source=1.)
    bags(1)%borrowed => kept
    call inner(work + bags(2)%items)
    allocate (never(n))
  end subroutine

  subroutine inner(values)
    real :: values(:)
    !$omp barrier
    block
      real, allocatable :: later(:)
      later = values
      kept(1) = later(1)
    end block
  end subroutine
end module

program cancel_frees
  use omp_lib
  use steps
  integer, parameter :: n = 2**20
  integer(c_size_t) :: before
  integer :: round

  before = bytes_in_use()
  do round = 1, 20
    !$omp parallel num_threads(2)
    !$omp cancel parallel if(omp_get_thread_num() == 1)
    call outer(n)
    !$omp end parallel
  end do
  if (any(kept /= 1)) stop 1
  if (bytes_in_use() - before > 4 * 4 * n) stop 2
end program
