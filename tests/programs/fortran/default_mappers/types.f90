module mapped_types
  implicit none
  type :: holder
    integer :: n = 0
    integer, pointer :: v(:) => null()
  end type
  !$omp declare mapper(holder :: h) map(h, h%v(1:h%n))
  type :: wrapper
    integer :: id = 0
    type(holder) :: inner
  end type
  type :: field
    integer :: n = 0
    integer, allocatable :: v(:)
  end type
  type :: mesh
    type(field) :: one
    type(field), allocatable :: cells(:)
  end type
end module
