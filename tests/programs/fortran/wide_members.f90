! Records with an integer(16) have the host's padding on every device: in arrays, on the stack, in
! constants and inside other records.
module wide
  implicit none
  type cell
    integer(4) :: tag
    integer(16) :: big
    integer(2) :: tail
  end type
  type nest
    integer(1) :: first
    type(cell) :: cells(2)
  end type
contains
  type(cell) function table(index)
    !$omp declare target
    integer :: index
    type(cell), parameter :: all(3) = [cell(1, 2_16**70, 2), cell(3, -5, 4), cell(5, 2_16**99, 6)]
    table = all(index)
  end function

  recursive integer(16) function total(cells, n) result(sum)
    !$omp declare target
    type(cell) :: cells(*)
    integer :: n
    sum = 0
    if (n > 0) sum = total(cells, n - 1)*3 + cells(n)%big + cells(n)%tag + cells(n)%tail
  end function
end module

program wide_members
  use wide
  implicit none
  integer, parameter :: n = 70
  type(cell) :: a(n), own(3)
  type(nest) :: b(n)
  integer(16) :: sums(n), converted(n)
  real :: rounded(n)
  integer :: i

  a = cell(-1, -1, -1)
  b = nest(9, [cell(7, 8, 9), cell(0, 0, 0)])
  !$omp target teams distribute parallel do private(own) map(a, b, sums, converted, rounded)
  do i = 1, n
    a(i)%big = i*2_16**80
    converted(i) = int(-1.5d0*a(i)%big, 16)/i + int(real(i), 16)
    rounded(i) = real(-shiftl(2_16**24 + 1, i + 26) - mod(i, 2))
    b(i)%cells(2) = table(mod(i, 3) + 1)
    own = [a(i), b(i)%cells]
    sums(i) = total(own, mod(i, 2) + 2)
  end do
  do i = 1, n
    if (a(i)%tag /= -1 .or. a(i)%big /= i*2_16**80 .or. a(i)%tail /= -1) error stop 'an array'
    if (converted(i) /= -3*2_16**79 + i) error stop 'a conversion'
    if (rounded(i) /= -scale(1. + mod(i, 2)*epsilon(1.), i + 50)) error stop 'its rounding'
    own(1) = table(mod(i, 3) + 1)
    if (b(i)%first /= 9 .or. total(b(i)%cells(2:), 1) /= total(own, 1)) error stop 'a constant'
    own = [a(i), b(i)%cells]
    if (sums(i) /= total(own, mod(i, 2) + 2)) error stop 'the stack'
  end do
end program
