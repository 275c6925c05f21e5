! A record that is named beside one of its components, or that the region uses beyond what the
! clauses name, is mapped whole. A clause's own map of a component overrides the record's.
module fields
  implicit none
  type :: field
    integer :: first = 0
    integer, allocatable :: v(:)
    integer :: total = 0
    integer, allocatable :: w(:)
    integer :: last = 0
  end type
  type :: pair
    integer :: n = 0
    type(field) :: left, right
  end type
contains
  subroutine add_up(x)
    !$omp declare target
    type(field) :: x
    x%total = sum(x%v) + sum(x%w)
    x%w = 0
  end subroutine
end module

program record_beside_component
  use fields
  implicit none
  type(field) :: x
  type(field), allocatable :: y
  type(pair) :: p

  x = field(1, [1, 2, 3], 0, [4], 2)
  !$omp target map(tofrom: x%v, x)
  x%last = x%first + x%w(1)
  x%v = 2
  !$omp end target
  if (x%last /= 5 .or. any(x%v /= 2)) stop 1

  !$omp target map(tofrom: x) map(to: x%v)
  call add_up(x)
  !$omp end target
  if (x%total /= 10 .or. x%w(1) /= 0) stop 2

  !$omp target map(to: x) map(from: x%v(2:3))
  x%v(2:3) = x%last + x%w(1)
  !$omp end target
  if (any(x%v /= [2, 5, 5])) stop 3

  !$omp target data map(tofrom: x, x%v)
  !$omp target
  x%w = 7
  x%first = 8
  !$omp end target
  !$omp target
  call add_up(x)
  !$omp end target
  !$omp end target data
  if (x%total /= 19 .or. x%first /= 8 .or. x%w(1) /= 0) stop 4

  !$omp target map(tofrom: x%v)
  x%v = x%first
  x%last = 3
  !$omp end target
  if (any(x%v /= 8) .or. x%last /= 3) stop 5

  p%left = x
  p%right = x
  !$omp target map(tofrom: p, p%left%v, p%n)
  p%n = p%left%v(1) + p%right%v(2)
  p%right%w = 6
  p%left%last = 9
  !$omp end target
  if (p%n /= 16 .or. p%right%w(1) /= 6 .or. p%left%last /= 9) stop 6

  !$omp target data map(tofrom: p%right)
  !$omp target
  call add_up(p%right)
  !$omp end target
  !$omp end target data
  if (p%right%total /= 30 .or. p%right%w(1) /= 0) stop 7

  y = x
  !$omp target map(tofrom: y, y%v)
  y%w = 1
  call add_up(y)
  !$omp end target
  if (y%total /= 25) stop 8
  print '(a)', 'ok'
end program
