! TARGET UPDATE moves only the elements that it names. A target region may call an internal procedure.
program update_forms
  implicit none
  type row
    integer, allocatable :: v(:), w(:)
  end type
  !$omp declare mapper(first: row :: r) map(r%v)
  type(row) :: x
  integer :: m(4, 3), seen(4, 3), n

  m = 0
  n = 2
  !$omp target data map(to: m(1:4:1, :))
  m = 1
  !$omp target update to(m(::n, 1), m(2, 3:2:-1))
  !$omp target update to(iterator(k = 3:4): m(k, 3))
  !$omp target map(from: seen)
  seen = m
  !$omp end target
  !$omp end target data
  if (any([seen(1:3:2, 1), seen(2, 2:3), seen(3:4, 3)] /= 1)) error stop 1
  if (sum(seen) /= 6 .and. sum(seen) /= 12) error stop 2

  allocate(x%v(4), x%w(4), source=1)
  !$omp target enter data map(mapper(first), to: x)
  x%v = 2
  !$omp target update to(mapper(first): x)
  x%v(1:4:2) = 3
  !$omp target update to(x%v(1:4:2))
  !$omp target map(mapper(first), alloc: x) map(from: n)
  n = sum(x%v)
  !$omp end target
  !$omp target exit data map(mapper(first), release: x)
  if (n /= 10) error stop 3

  call outer(n)
  if (n /= 26) error stop 4
end program

subroutine outer(total)
  implicit none
  integer :: total, scale, table(3), other
  scale = 2
  table = [1, 2, 3]
  call hostOnly()
  if (other /= 4) error stop 5
  !$omp target map(tofrom: total) map(to: scale, table)
  total = twice(total) + weighted(3)
  !$omp end target
contains
  integer function twice(k)
    !$omp declare target
    integer, intent(in) :: k
    twice = 2*k
  end function
  integer function weighted(k)
    !$omp declare target
    integer, intent(in) :: k
    weighted = scale*table(k)
  end function
  subroutine hostOnly()
    integer :: k
    !$omp target map(from: k)
    k = twice(2)
    !$omp end target
    other = k
  end subroutine
end subroutine
