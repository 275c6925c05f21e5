! A polymorphic object that the host made keeps its dynamic type on the device.
module shapes
  implicit none
  type :: shape
    integer :: side = 0
  contains
    procedure :: area => no_area
  end type
  type, extends(shape) :: square
    integer :: mark = 0
  contains
    procedure :: area => square_area
  end type
contains
  integer function no_area(self)
    !$omp declare target
    class(shape), intent(in) :: self
    no_area = 0 * self%side
  end function
  integer function square_area(self)
    !$omp declare target
    class(square), intent(in) :: self
    square_area = self%side**2
  end function
end module

program mapped_dynamic_types
  use shapes
  implicit none
  class(shape), allocatable :: s
  integer :: area

  s = square(side=6)
  !$omp target map(tofrom: s) map(from: area)
  area = s%area()
  select type (s)
  type is (square)
    s%mark = 5
  end select
  !$omp end target
  if (area /= 36) stop 1
  select type (s)
  type is (square)
    if (s%mark /= 5) stop 2
  class default
    stop 3
  end select
end program
