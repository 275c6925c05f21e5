! What one thread does in order stays in order: in kernels and on the host, also through calls.
module serial_order_cases
  implicit none
  integer, parameter :: n = 40000
contains
  subroutine step(next, last)
    !$omp declare target
    integer, intent(out) :: next(:)
    integer, intent(in) :: last(:)
    integer :: k
    do k = 1, size(next)
      next(k) = last(k) + 1
    end do
  end subroutine

  subroutine bump(next, last)
    !$omp declare target
    integer :: next, last
    next = last + 1
  end subroutine

  subroutine columns(a, lag)
    integer :: a(2, n), lag, i
    !$omp target
    do i = 1 + lag, n
      call step(a(:, i), a(:, i - lag))
    end do
    !$omp end target
  end subroutine

  subroutine on_host(a, lag)
    integer :: a(n), lag, i
    do i = 1 + lag, n
      call bump(a(i), a(i - lag))
    end do
  end subroutine

  ! The second call reads what the first wrote, by the other argument.
  subroutine twice(a, p, q)
    integer :: a(2, n), p, q, i
    !$omp target teams distribute parallel do
    do i = 1, n
      call bump(a(p, i), a(q, i))
      call bump(a(q, i), a(p, i))
    end do
  end subroutine

  subroutine forward(a, b, c)
    integer :: a(0:n), b(n), c(n), i
    !$omp simd
    do i = 1, n
      if (mod(c(i), 2) == 1) then
        a(i) = c(i)
      else
        b(i) = a(i - 1)
      end if
    end do
  end subroutine

  subroutine forward_in_chunks(a, b, c)
    integer :: a(0:n), b(n), c(n), i
    !$omp target parallel do simd num_threads(1)
    do i = 1, n
      if (mod(c(i), 2) == 1) a(i) = c(i)
      if (mod(c(i), 2) == 0) b(i) = a(i - 1)
    end do
  end subroutine

  ! Each iteration reads back the sum of its own additions, which round one by one.
  subroutine own_atomics(sums, seen, m)
    real :: sums(8), seen(8)
    integer :: m, i, k
    !$omp target teams distribute parallel do private(k)
    do i = 1, 8
      do k = 1, m
        !$omp atomic update
        sums(i) = sums(i) + 1.0
      end do
      seen(i) = sums(i)
    end do
  end subroutine

  subroutine near_the_ends(b, low)
    integer :: b(1000), low, i
    !$omp target teams distribute parallel do
    do i = low, low + 99
      b(i + 1200000000 + 947483700) = 1
    end do
  end subroutine
end module

program serial_order
  use serial_order_cases
  implicit none
  integer :: pairs(2, n), a(0:n), b(n), c(n), one, i
  real :: sums(8), seen(8)
  one = 1 + command_argument_count()
  c = [(i, i=1, n)]
  pairs = 1
  call columns(pairs, one)
  if (any(pairs(2, :) /= c)) error stop 1
  b = 1
  call on_host(b, one)
  if (any(b /= c)) error stop 2
  pairs = 1
  call twice(pairs, one, one + 1)
  if (any(pairs(1, :) /= 2) .or. any(pairs(2, :) /= 3)) error stop 3
  a = 0
  call forward_in_chunks(a, b, c)
  if (any(b(2::2) /= c(1::2))) error stop 4
  a = 0
  b = 0
  call forward(a, b, c)
  if (any(b(2::2) /= c(1::2))) error stop 5
  sums = 2.0**25
  call own_atomics(sums, seen, 1000*one)
  if (any(seen /= 2.0**25)) error stop 6
  b = 0
  call near_the_ends(b, -2147483600*one)
  if (any(b(100:199) /= 1)) error stop 7
end program
