! Users' reductions from a module, for several types and on arrays, and reductions of elements.
module reduction_kinds_ops
  implicit none
  type span
    integer :: low, high
  end type
  !$omp declare reduction(join: span: omp_out = hull(omp_out, omp_in)) initializer(omp_priv = span(999, -999))
  !$omp declare reduction(plus: integer, real(8): omp_out = omp_out + omp_in) initializer(omp_priv = 0)
  type tally
    integer :: n = 0, label
  end type
  !$omp declare reduction(+: tally: omp_out%n = omp_out%n + omp_in%n)
contains
  pure type(span) function hull(a, b)
    !$omp declare target
    type(span), intent(in) :: a, b
    hull%low = min(a%low, b%low)
    hull%high = max(a%high, b%high)
  end function
end module

program reduction_kinds
  use reduction_kinds_ops, combine => hull
  implicit none
  type(span) :: s, both(0:1)
  integer :: i, k, n, h(3), g(2, 4)
  real(8) :: x
  type(tally) :: count
  real(8), allocatable :: grid(:, :)

  s = span(50, 50)
  both = s
  n = 1
  x = 0.5
  allocate(grid(0:1, 2), source=1d0)
  !$omp target teams distribute parallel do reduction(join: s, both) reduction(plus: n, x, grid)
  do i = 1, 100
    s = combine(s, span(i, i))
    both(mod(i, 2)) = combine(both(mod(i, 2)), span(i, i))
    n = n + 1
    x = x + 0.5d0
    grid(mod(i, 2), 2) = grid(mod(i, 2), 2) + 1
  end do
  if (any([s%low, s%high, both%low, both%high] /= [1, 100, 2, 1, 100, 99])) error stop 1
  if (n /= 101 .or. x /= 50.5 .or. any([grid] /= [1, 1, 51, 51])) error stop 2

  count = tally(5, 7)
  !$omp target teams distribute parallel do reduction(+: count)
  do i = 1, 100
    count%n = count%n + 2
  end do
  if (count%n /= 205 .or. count%label /= 7) error stop 5

  h = [1, 2, 3]
  k = 3
  !$omp parallel num_threads(3)
  !$omp do reduction(+: h(1)) reduction(max: h(k))
  do i = 1, 100
    h(1) = h(1) + 1
    h(k) = max(h(k), i)
  end do
  !$omp end parallel
  !$omp target
  !$omp teams distribute parallel do reduction(min: h(2)) reduction(+: h(3))
  do i = 1, 100
    h(2) = min(h(2), -i)
    h(3) = h(3) + 1
  end do
  !$omp end target
  if (any(h /= [101, -100, 200])) error stop 3

  g = 0
  do k = 1, 50
    !$omp parallel num_threads(4)
    !$omp workshare
    forall (i=1:4)
      g(:, i) = g(:, i) + i
    end forall
    where (g > 150) g = g + 1
    !$omp end workshare
    !$omp end parallel
  end do
  if (any(g(1, :) /= [50, 100, 150, 213])) error stop 4
end program
