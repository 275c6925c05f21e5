! Records that are passed by value, and returned, where the call cannot be inlined.
module vectors
  use iso_c_binding
  implicit none
  type, bind(c) :: vector
    real(c_double) :: x, y, z
  end type
contains
  recursive function weave(v, n) result(r) bind(c)
    !$omp declare target
    type(vector), value :: v
    integer(c_int), value :: n
    real(c_double) :: r
    r = v%y
    if (n > 0) r = weave(vector(v%y, v%z, v%x), n - 1) + 2*weave(vector(v%z, v%x, v%y), n - 2)
  end function

  !> Changes its own copy, which the caller must not see.
  recursive function turn(v, n) result(r) bind(c)
    !$omp declare target
    type(vector), value :: v
    integer(c_int), value :: n
    type(vector) :: r, other
    v%x = v%x + n
    r = v
    if (n == 0) return
    other = turn(v, n - 1)
    r = vector(other%y + v%x, other%z, other%x)
  end function
end module

program records_by_value
  use vectors
  implicit none
  integer, parameter :: n = 70
  type(vector) :: given(n), turned(n), expected
  real(8) :: woven(n)
  integer :: i

  given = [(vector(i, 2*i, 3), i = 1, n)]
  !$omp target teams distribute parallel do map(given, turned, woven)
  do i = 1, n
    woven(i) = weave(given(i), mod(i, 5))
    turned(i) = turn(given(i), mod(i, 4))
  end do
  do i = 1, n
    if (given(i)%x /= i) error stop 'the original changed'
    if (woven(i) /= weave(given(i), mod(i, 5))) error stop 'an argument'
    expected = turn(given(i), mod(i, 4))
    if (any(transfer(turned(i), [0d0]) /= transfer(expected, [0d0]))) error stop 'a result'
  end do
end program
