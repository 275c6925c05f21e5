! Every math function is within 1 ulp, is exact where its result can be, and gives the same bits in
! lanes, in a short loop and in serial code.
! RUN: ompjit run %s -DKIND=8 --device cpu
! RUN: ompjit run %s -DKIND=4 --device cpu
! RUN: ompjit run %s -DKIND=8 --device sim -O0
module functions
  use iso_c_binding
  implicit none
  integer, parameter :: wp = KIND, functionCount = 26
  character(5), parameter :: names(functionCount) = [character(5) :: 'acos', 'acosh', 'asin', &
    'asinh', 'atan', 'atanh', 'atan2', 'cbrt', 'cos', 'cosh', 'erf', 'erfc', 'exp', 'exp10', 'exp2', &
    'expm1', 'hypot', 'log', 'log10', 'log1p', 'log2', 'pow', 'sin', 'sinh', 'tan', 'tanh']
#define FROM_C(f, symbol, k) \
  pure real(k) function f(x) bind(c, name=symbol); real(k), value :: x; end function
  interface
#if KIND == 8
    FROM_C(cbrt, 'cbrt', 8)
    FROM_C(expm1, 'expm1', 8)
    FROM_C(log1p, 'log1p', 8)
    FROM_C(log2, 'log2', 8)
#else
    FROM_C(cbrt, 'cbrtf', 4)
    FROM_C(expm1, 'expm1f', 4)
    FROM_C(log1p, 'log1pf', 4)
    FROM_C(log2, 'log2f', 4)
#endif
  end interface
contains
  real(wp) function f(which, x, y)
    integer :: which
    real(wp) :: x, y
    select case (which)
    case (1); f = acos(x)
    case (2); f = acosh(x)
    case (3); f = asin(x)
    case (4); f = asinh(x)
    case (5); f = atan(x)
    case (6); f = atanh(x)
    case (7); f = atan2(x, y)
    case (8); f = cbrt(x)
    case (9); f = cos(x)
    case (10); f = cosh(x)
    case (11); f = erf(x)
    case (12); f = erfc(x)
    case (13); f = exp(x)
    case (14); f = 10**x
    case (15); f = 2**x
    case (16); f = expm1(x)
    case (17); f = hypot(x, y)
    case (18); f = log(x)
    case (19); f = log10(x)
    case (20); f = log1p(x)
    case (21); f = log2(x)
    case (22); f = x**y
    case (23); f = sin(x)
    case (24); f = sinh(x)
    case (25); f = tan(x)
    case default; f = tanh(x)
    end select
  end function

  ! The C library's function for long doubles.
  real(10) function reference(which, x, y)
    integer :: which
    real(10) :: x, y
    interface
      type(c_funptr) function dlsym(library, name) bind(c)
        import
        type(c_ptr), value :: library
        character :: name(*)
      end function
      real(10) function longForm(x, y) bind(c)
        real(10), value :: x, y
      end function
    end interface
    procedure(longForm), pointer, save :: known
    integer, save :: last = 0
    if (which /= last) &
      call c_f_procpointer(dlsym(c_null_ptr, trim(names(which))//'l'//c_null_char), known)
    last = which
    reference = known(x, y)
  end function

  subroutine tabulate(which, x, y, z, n)
    integer :: which, n, i
    real(wp) :: x(n), y(n), z(n)
    !$omp target teams distribute parallel do map(to: x, y) map(from: z)
    do i = 1, n
      z(i) = f(which, x(i), y(i))
    end do
  end subroutine

  subroutine expect(name, x, y, wanted)
    character(*) :: name
    real(wp) :: x(:), y(:), wanted(:), z(size(x))
    call tabulate(findloc(names, name, 1), x, y, z, size(x))
    if (all(z == wanted)) return
    print *, name, ' is inexact at', pack(x, z /= wanted)
    error stop 1
  end subroutine
end module

program accuracy
  use ieee_arithmetic
  use functions
  implicit none
  integer, parameter :: n = 20000, exactTens = merge(22, 10, wp == 8)
  real(wp) :: x(n), y(n), z(n), serial, special(11), whole(200), tens(0:exactTens)
  real(wp), allocatable :: powers(:), twos(:)
  real(10) :: exact
  integer :: which, i, k
  logical :: wrong = .false.

  do i = 1, n
    x(i) = sample(mod(i, 3) == 0)
    y(i) = sample(mod(i, 7) == 0)
  end do
  ! The ends of the ranges.
  x(1:9) = [log(huge(x)), nearest(log(huge(x)), -1.), log(huge(x)) + 0.6_wp, huge(x), -huge(x), &
            tiny(x), nearest(0._wp, 1.), 0._wp, 1._wp]
  y(1:9) = 1
  x(131) = 2.191613 ! SLEEF's erfc for floats is off by more than 1 ulp here.
  ! Every pair of special values, and arguments whose results are about to underflow.
  special = [0._wp, -0._wp, 1._wp, -1._wp, 3._wp, -3._wp, 0.5_wp, 2._wp, &
             ieee_value(serial, ieee_positive_inf), ieee_value(serial, ieee_negative_inf), &
             ieee_value(serial, ieee_quiet_nan)]
  x(10:130) = [(special, i=1, 11)]
  y(10:130) = [(spread(special(i), 1, 11), i=1, 11)]
  call random_number(z)
  x(n - n/10:n:3) = tiny(x)*8*z(n - n/10:n:3)
  x(n - n/10 + 1:n:3) = sqrt(-log(tiny(x)))*(0.97 + z(n - n/10 + 1:n:3)/10)
  x(n - n/10 + 2:n:3) = log(tiny(x)) + 8 - 16*z(n - n/10 + 2:n:3)
  do which = 1, functionCount
    call tabulate(which, x, y, z, n)
    do i = 1, n
      serial = f(which, x(i), y(i))
      exact = reference(which, real(x(i), 10), real(y(i), 10))
      if (exact /= exact .and. z(i) /= z(i) .and. serial /= serial) cycle
      if (exact == 0 .and. sign(1._10, exact) /= sign(1._wp, z(i))) serial = 1
      if (z(i) == serial .and. (z(i) == real(exact, wp) .or. abs(z(i) - exact) < ulp(exact))) cycle
      print *, names(which), x(i), y(i), z(i), serial, exact
      wrong = .true.
    end do
  end do
  if (wrong) error stop 2

  whole = [(i, i=1, size(whole))]
  tens = [(real(10._10**i, wp), i=0, exactTens)]
  powers = [(i, i=minexponent(x) - digits(x), maxexponent(x) - 1)]
  twos = scale(1._wp, int(powers))
  call expect('log10', tens, tens, whole(:exactTens + 1) - 1)
  call expect('exp10', whole(:exactTens + 1) - 1, tens, tens)
  call expect('log2', twos, twos, powers)
  call expect('exp2', powers, powers, twos)
  call expect('pow', 0*powers + 2, powers, twos)
  call expect('pow', 0*tens + 10, whole(:exactTens + 1) - 1, tens)
  call expect('pow', whole**2, 0*whole + 0.5_wp, whole)
  do k = 0, merge(6, 3, wp == 8)
    call expect('pow', -whole, 0*whole + k, real((-int(whole, 8))**k, wp))
  end do
  call expect('cbrt', [whole**3, -whole**3], [whole, whole], [whole, -whole])
  call expect('hypot', whole**2 - 1, 2*whole, whole**2 + 1)
  do which = 1, functionCount
    if (any(names(which) == [character(5) :: 'cos', 'cosh', 'erfc', 'exp'])) then
      call expect(names(which), [0._wp], [1._wp], [1._wp])
    else if (any(names(which) == [character(5) :: 'acos', 'acosh', 'log'])) then
      call expect(names(which), [1._wp], [1._wp], [0._wp])
    end if
  end do
contains
  real(wp) function sample(anySize)
    logical :: anySize
    real(wp) :: r(3)
    integer :: lowest, highest
    call random_number(r)
    lowest = merge(minexponent(r) - digits(r), -digits(r) - 4, anySize)
    highest = merge(maxexponent(r) - 1, 8, anySize)
    sample = sign(scale(1 + r(1), lowest + int(sqrt(r(2))*(highest - lowest))), r(3) - 0.25_wp)
  end function

  real(10) function ulp(value)
    real(10) :: value
    ulp = scale(1._10, max(exponent(value), minexponent(x)) - digits(x))
  end function
end program
