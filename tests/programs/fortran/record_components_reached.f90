! The allocatable components of a record come along however the region reaches them.
module grids
  implicit none
  type :: field
    integer :: id = 0
    integer, allocatable :: v(:)
  end type
  type, extends(field) :: tagged
    integer, allocatable :: tags(:)
  end type
  type :: level
    type(field) :: fields(2, 2)
    type(field) :: only
  end type
  type :: grid
    integer, allocatable :: own(:)
    type(level) :: levels(2)
    type(level) :: top
    type(field), allocatable :: more(:)
  end type
contains
  subroutine fill(f)
    type(field) :: f
    allocate (f%v(4), source=1)
  end subroutine

  subroutine fill_level(l)
    type(level) :: l
    integer :: i
    do i = 0, 3
      call fill(l%fields(1 + i / 2, 1 + mod(i, 2)))
    end do
    call fill(l%only)
  end subroutine

  subroutine double_all(shaped, sized, n, maybe)
    integer :: n, i
    type(field) :: shaped(:), sized(n)
    class(field), optional :: maybe
    !$omp target data map(tofrom: shaped)
    !$omp target teams distribute parallel do
    do i = 1, n
      shaped(i)%v(i) = 2 * sized(i)%v(i)
      if (present(maybe)) maybe%v(i) = 3
    end do
    !$omp end target data
  end subroutine
end module

program record_components_reached
  use grids
  implicit none
  type(grid), target :: g
  type(grid), allocatable :: h
  type(level) :: l
  type(tagged) :: t
  type(field), pointer :: q
  integer :: i

  allocate (g%own(4), source=5)
  allocate (g%more(2))
  do i = 1, 2
    call fill_level(g%levels(i))
    call fill(g%more(i))
  end do
  call fill_level(g%top)
  l = g%top

  !$omp target teams distribute parallel do
  do i = 1, 2
    g%levels(i)%fields(i, 1)%v(2) = g%own(i) + g%levels(3 - i)%only%v(1)
  end do
  if (g%levels(1)%fields(1, 1)%v(2) /= 6 .or. g%levels(2)%fields(2, 1)%v(2) /= 6) stop 1

  !$omp target
  associate (f => l%only, e => l%fields(2, 1))
    f%v(1) = 7
    e%v(1) = 8
  end associate
  !$omp end target
  if (l%only%v(1) /= 7 .or. l%fields(2, 1)%v(1) /= 8) stop 2

  !$omp target
  associate (whole => l)
    whole%only%v(2) = 9
  end associate
  !$omp end target
  if (l%only%v(2) /= 9) stop 3

  associate (outside => g%top, values => g%more(2)%v)
    !$omp target teams distribute parallel do
    do i = 1, 4
      outside%fields(1, 2)%v(i) = i + values(i)
    end do
  end associate
  if (any(g%top%fields(1, 2)%v /= [2, 3, 4, 5])) stop 4

  !$omp target map(tofrom: g%more, g%top%fields)
  g%more(2)%v(1) = g%top%fields(1, 2)%v(4)
  !$omp end target
  if (g%more(2)%v(1) /= 5) stop 5

  allocate (t%v(2), t%tags(2), source=1)
  !$omp target
  t%v(1) = t%tags(1) + t%field%v(2)
  !$omp end target
  if (t%v(1) /= 2) stop 6

  !$omp target private(q)
  q => g%top%only
  q%v(3) = 11
  !$omp end target
  if (g%top%only%v(3) /= 11) stop 7

  h = g
  !$omp target
  h%levels(2)%only%v(4) = h%own(1) + h%more(1)%v(1)
  !$omp end target
  if (h%levels(2)%only%v(4) /= 6) stop 8

  call double_all(l%fields(1, :), g%more, 2, l%only)
  if (l%fields(1, 1)%v(1) /= 2 .or. l%fields(1, 2)%v(2) /= 2 .or. l%only%v(2) /= 3) stop 9
  print '(a)', 'ok'
end program
