! Nanoseconds for each value of a math function, on data in the first-level cache: in a loop with
! lanes, and in serial code that cannot have any. It builds with any compiler:
!
!   ompjit run bench/math.F90 -DKIND=8
!   gfortran -Ofast -march=native -mprefer-vector-width=512 -ffree-line-length-none -DKIND=8 \
!     bench/math.F90
#define LOOPS(name, f) \
  subroutine name(inLanes); logical :: inLanes; integer :: i; real(wp) :: x, y; \
    if (inLanes) then; \
      do i = 1, length; x = xs(i); y = ys(i); zs(i) = f; end do; \
    else; \
      do i = 1, length; x = xs(i); y = ys(i); sink = f; end do; \
    end if; \
  end subroutine
module loops
  implicit none
  integer, parameter :: wp = KIND, n = 1024
  integer :: length, power
  real(wp) :: xs(n), ys(n), zs(n)
  real(wp), volatile :: sink
contains
  LOOPS(exponential, exp(x))
  LOOPS(logarithm, log(x))
  LOOPS(decimalLogarithm, log10(x))
  LOOPS(entropy, merge(y*log(y), 0._wp, y > 0))
  LOOPS(anyPower, x**y)
  LOOPS(halfPower, x**1.5_wp)
  LOOPS(quarterPower, x**0.25_wp)
  LOOPS(cubeRoot, x**(1/3._wp))
  LOOPS(fixedBase, 1.7_wp**x)
  LOOPS(wholePower, x**power)
  LOOPS(sine, sin(9*x))
  LOOPS(sineAndCosine, sin(9*x) + cos(9*x))
  LOOPS(tangent, tan(9*x))
  LOOPS(hyperbolicTangent, tanh(x))
  LOOPS(hyperbolicSine, sinh(x))
  LOOPS(errorFunction, erf(3*x))
  LOOPS(complementaryError, erfc(3*x))
  LOOPS(arcTangent, atan(3*x))
  LOOPS(angle, atan2(x, y))
  LOOPS(arcCosine, acos(x))
  LOOPS(distance, hypot(x, y))
  LOOPS(factorial, gamma(9*x))

  subroutine measure(label, loop)
    character(*) :: label
    procedure(sine) :: loop
    print '(a8, 2f9.2)', label, best(.true.), best(.false.)
  contains
    real function best(inLanes)
      integer, parameter :: rounds = 10, repeats = 32
      logical :: inLanes
      integer(8) :: before, after, rate
      integer :: round, k
      best = huge(best)
      do round = 1, rounds
        call system_clock(before, rate)
        do k = 1, repeats
          call loop(inLanes)
        end do
        call system_clock(after)
        best = min(best, 1e9*real(after - before)/rate/(n*repeats))
      end do
    end function
  end subroutine
end module

program math
  use loops
  implicit none
  length = n
  power = 5
  call random_number(xs)
  call random_number(ys)
  xs = 0.01 + 0.98*xs
  ys = 6*ys - 3
  print '(a8, 2a9)', '', 'lanes', 'serial'
  call measure('exp', exponential)
  call measure('log', logarithm)
  call measure('log10', decimalLogarithm)
  call measure('y*log(y)', entropy)
  call measure('x**y', anyPower)
  call measure('x**1.5', halfPower)
  call measure('x**0.25', quarterPower)
  call measure('x**(1/3)', cubeRoot)
  call measure('1.7**x', fixedBase)
  call measure('x**n', wholePower)
  call measure('sin', sine)
  call measure('sin+cos', sineAndCosine)
  call measure('tan', tangent)
  call measure('tanh', hyperbolicTangent)
  call measure('sinh', hyperbolicSine)
  call measure('erf', errorFunction)
  call measure('erfc', complementaryError)
  call measure('atan', arcTangent)
  call measure('atan2', angle)
  call measure('acos', arcCosine)
  call measure('hypot', distance)
  call measure('gamma', factorial)
end program
