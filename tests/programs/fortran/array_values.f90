! Intrinsics and assignments of records that become loops, at the edges of their definitions.
module values
  use, intrinsic :: ieee_arithmetic, only: ieee_is_nan
  implicit none
  type vector
    real :: x = 1, y = 2
  end type
  type body
    type(vector) :: ends(0:1)
    integer :: history(3, 12) = 5
    type(vector) :: centre = vector(3, 4)
  end type
  type counted
    integer :: copies = 0
  contains
    procedure :: count_copy
    generic :: assignment(=) => count_copy
  end type
  type holder
    type(counted) :: part
  end type
contains
  elemental subroutine count_copy(to, from)
    class(counted), intent(inout) :: to
    class(counted), intent(in) :: from
    to%copies = from%copies + 1
  end subroutine

  subroutine extrema(n)
    integer, intent(in) :: n
    real :: a(n, 6), most(7), least(7), nan, infinity
    integer :: i
    nan = transfer(-1, nan)
    infinity = transfer(2139095040, infinity)
    a(:, 1) = [(mod(7 * i, 23) - 9, i = 1, n)]
    a([1, n], 1) = nan
    a(:, 2) = nan
    a(:, 3) = -infinity
    a(1, 3) = nan
    a(:, 4) = -1
    a(n - 3:n - 2, 4) = [-0., 0.]
    a(:, 5) = 1
    a(2:3, 5) = [0., -0.]
    a(:, 6) = infinity
    !$omp target teams distribute parallel do
    do i = 1, 7
      most(i) = maxval(a(:merge(n, 0, i < 7), min(i, 6)))
      least(i) = minval(a(:merge(n, 0, i < 7), min(i, 6)) * 1)
    end do
    if (most(1) /= 13 .or. least(1) /= -9) error stop 1
    if (.not. (ieee_is_nan(most(2)) .and. ieee_is_nan(least(2)))) error stop 2
    if (most(3) /= -infinity .or. least(6) /= infinity) error stop 3
    ! Of equal zeros, the first is taken.
    if (sign(1., most(4)) /= -1 .or. sign(1., least(5)) /= 1) error stop 4
    if (most(7) /= -huge(1.) .or. least(7) /= huge(1.)) error stop 5
  end subroutine

  subroutine temporaries(n)
    integer, intent(in) :: n
    integer :: a(3000, n), chosen(n), i, j, length
    a = spread([(j, j = 1, 3000)], 2, n)
    ! Their sizes differ from one iteration to the next, on both sides of what fits on the stack.
    !$omp target teams distribute parallel do private(length)
    do i = 1, n
      length = merge(3000, 2 * i, mod(i, 5) == 0)
      a(:length, i) = a(length:1:-1, i)
      chosen(i) = sum(pack(a(:length, i), a(:length, i) <= 2) * [10, 1]) + size(pack(a(:, i), .false.))
    end do
    if (any(chosen /= 21)) error stop 10
    if (any(a(1, :) /= [(merge(3000, 2 * i, mod(i, 5) == 0), i = 1, n)])) error stop 11
  end subroutine

  subroutine elimination(n)
    integer, intent(in) :: n
    integer :: a(n, n), b(n, n), k
    a = reshape([(k, k = 1, n * n)], [n, n])
    b = a
    k = 2
    !$omp target
    a(k + 1:, k + 1:) = a(k + 1:, k + 1:) - spread(a(k + 1:, k), 2, n - k)
    a(:, 1:k) = a(:, 1:k) + spread(a(:, 1), 2, k)
    !$omp end target
    if (any(a(3:, n) /= b(3:, n) - b(3:, 2)) .or. any(a(:, 2) /= b(:, 2) + b(:, 1))) error stop 20
  end subroutine

  subroutine records(n)
    integer, intent(in) :: n
    type(body) :: a(2, n), b(n), own, several(2)
    real :: defaults(n)
    type(holder) :: first(2), second(2)
    integer :: i, j
    !$omp target teams distribute parallel do
    do i = 1, n
      b(i) = body([vector(y=i), vector(x=-i)], reshape([(i + j, j = 1, 36)], [3, 12]))
      a(:, i) = b(i)
      b(i)%ends = b(i)%ends(1:0:-1)
    end do
    do i = 1, n
      if (any([a(2, i)%ends%x, a(1, i)%ends%y] /= [1, -i, i, 2])) error stop 30
      if (a(2, i)%history(2, 4) /= i + 11 .or. b(i)%ends(1)%y /= i) error stop 31
    end do
    !$omp target teams distribute parallel do private(own, several)
    do i = 1, n
      defaults(i) = several(2)%ends(1)%y + several(1)%history(3, 12) + several(2)%centre%x
      own = b(i)
      own%history(1 + mod(i, 3), 1) = 0
      b(i) = own
    end do
    if (any(defaults /= 10)) error stop 33
    if (any([(sum(b(i)%history) - 35 * i + 1 + mod(i, 3), i = 1, n)] /= 666)) error stop 34
    second = first
    first(1) = second(2)
    if (any([second%part%copies, first(1)%part%copies] /= [1, 1, 2])) error stop 32
  end subroutine
end module

program array_values
  use values
  call extrema(37)
  call temporaries(11)
  call elimination(9)
  call records(40)
end program
