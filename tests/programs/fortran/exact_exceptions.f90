! A program that halts on exceptions, or reads their flags, sees just those of its source: in serial
! code, in a host loop and in a kernel for the host.
module guarded
  implicit none
  integer, parameter :: n = 20000
contains
  elemental subroutine step(x, k, d, y, m)
    real(8), intent(in) :: x, d
    integer, intent(in) :: k
    real(8), intent(inout) :: y
    integer, intent(inout) :: m
    if (x /= 0) y = 1/x
    if (x > 0) y = y + sqrt(x) + log(x)
    if (abs(x) < 10) y = y + exp(x) + x*x + abs(cmplx(1d200, x, 8))/1d200
    if (abs(x) < 1d6) m = int(x) + nint(x)
    if (d /= 0) y = y + 1/d
    if (k /= 0) m = m + 1000/k
  end subroutine

  subroutine everywhere(x, k, d, y, m)
    real(8) :: x(n), d, y(n)
    integer :: k(n), m(n), i
    call step(x, k, d, y, m)
    !$omp parallel do
    do i = 1, n
      call step(x(i), k(i), d, y(i), m(i))
    end do
    !$omp target teams distribute parallel do if(target: .false.)
    do i = 1, n
      call step(x(i), k(i), d, y(i), m(i))
    end do
  end subroutine

  subroutine divideIntegers(k, m)
    integer :: k(n), m(n), i
    !$omp target teams distribute parallel do
    do i = 1, n
      m(i) = 1000/(k(i) + 3)
    end do
  end subroutine

  subroutine invert(x, y)
    real(8) :: x(n), y(n)
    integer :: i
    !$omp target teams distribute parallel do if(target: .false.)
    do i = 1, n
      y(i) = 1/x(i)
    end do
  end subroutine
end module
program exact_exceptions
  use, intrinsic :: ieee_arithmetic
  use guarded
  implicit none
  real(8) :: x(n), y(n), up(n)
  integer :: k(n), m(n), i
  logical :: raised(size(ieee_all))
  x = reshape([0d0, -2d0, 3d0, 1d300, -1d300], [n], pad=[0d0, -2d0, 3d0, 1d300, -1d300])
  k = [(mod(i, 2), i=1, n)]
  y = 0
  m = 0

  call ieee_set_flag(ieee_all, .false.)
  !$omp target enter data map(to: x)
  !$omp target data map(to: k)
  call divideIntegers(k, m)
  !$omp end target data
  !$omp target exit data map(release: x)
  call ieee_get_flag(ieee_all, raised)
  if (any(raised)) error stop 1

  call ieee_set_halting_mode(ieee_usual, .true.)
  call everywhere(x, k, 0d0*command_argument_count(), y, m)
  call ieee_set_halting_mode(ieee_usual, .false.)
  call ieee_get_flag(ieee_usual, raised(:3))
  if (any(raised(:3))) error stop 2

  call invert(x, y)
  call ieee_get_flag(ieee_divide_by_zero, raised(1))
  if (.not. raised(1)) error stop 3

  x = 3
  call ieee_set_rounding_mode(ieee_up)
  call invert(x, up)
  call ieee_set_rounding_mode(ieee_down)
  call invert(x, y)
  if (any(up <= y)) error stop 4
  call ieee_set_rounding_mode(ieee_nearest)
  print '(a)', 'ok'
end program
