! Parallel loops outside any target region, which may run as kernels on the CPU: with private and
! lastprivate variables, reductions, descriptors and calls, in a nested region, and on one thread in
! their source order.
module host_loop_routines
  implicit none
  real(8), allocatable :: weights(:)
  real(8) :: factor = 1
contains
  subroutine set_factor(value)
    real(8), value :: value
    factor = value
  end subroutine

  pure real(8) function twice(x)
    real(8), intent(in) :: x
    twice = 2*x
  end function

  !> Some of the shared scalars change between the loops, one of them behind a call.
  subroutine two_loops(x, y, total, absent)
    real(8) :: x(:), y(0:), total, shift
    real(8), optional :: absent(:)
    integer :: i
    total = 0; shift = 0; factor = 1
    !$omp parallel
    !$omp do reduction(+: total)
    do i = 1, size(x)
      total = total + factor*weights(i)*x(i) + shift
      if (present(absent)) total = total + absent(i)
    end do
    !$omp single
    shift = 5
    call set_factor(3d0)
    !$omp end single
    !$omp do
    do i = 1, size(x)
      y(i - 1) = factor*twice(x(i)) + shift + total
    end do
    !$omp end parallel
  end subroutine

  !> An internal procedure changes a variable of its host.
  subroutine through_host(x, step)
    real(8) :: x(:), step, start
    integer :: i
    start = 0
    !$omp parallel
    !$omp single
    call prepare()
    !$omp end single
    !$omp do
    do i = 1, size(x)
      x(i) = start + i*step
    end do
    !$omp end parallel
  contains
    subroutine prepare()
      start = 7; step = 2
    end subroutine
  end subroutine

  subroutine multiply(a, b, c, n)
    integer :: n, i, j, k
    real(8) :: a(n, n), b(n, n), c(n, n), t
    !$omp parallel do collapse(2) private(t, k)
    do j = 1, n
      do i = 1, n
        t = 0
        do k = 1, n
          t = t + a(i, k)*b(k, j)
        end do
        c(i, j) = t
      end do
    end do
  end subroutine

  subroutine summarise(x, n, offset, total, peak, last)
    integer :: n, offset, last, i
    real(8) :: x(n), total, peak
    !$omp parallel do reduction(+: total) reduction(max: peak) firstprivate(offset) lastprivate(last)
    do i = n, 1, -1
      total = total + x(i) + offset
      peak = max(peak, x(i))
      last = 2*i
    end do
  end subroutine

  subroutine running_sum(x, n)
    integer :: n, x(n), i
    !$omp parallel do
    do i = 2, n
      if (x(i) > 0) x(i) = x(i) + x(i - 1)
    end do
  end subroutine
end module

program host_loops
  use host_loop_routines
  use omp_lib
  implicit none
  integer, parameter :: n = 57, long = 140000
  real(8) :: a(n, n), b(n, n), c(n, n, 2), x(long), y(long/2), total, peak
  integer :: ones(long), last, i

  a = reshape([(mod(i, 7), i=1, n*n)], [n, n])
  b = transpose(a) - 2
  !$omp parallel do num_threads(2)
  do i = 1, 2
    call multiply(a, b, c(:, :, i), n)
  end do
  if (any(c(:, :, 1) /= matmul(a, b)) .or. any(c(:, :, 2) /= c(:, :, 1))) stop 1

  x = [(mod(i, 7), i=1, long)]
  total = 5
  peak = -1
  call summarise(x, long, 3, total, peak, last)
  if (total /= 5 + sum(x) + 3*long .or. peak /= 6 .or. last /= 2) stop 2
  call summarise(x, 0, 3, total, peak, last)
  if (total /= 5 + sum(x) + 3*long) stop 3

  weights = [(mod(i, 3), i=1, long/2)]
  call two_loops(x(::2), y, total)
  if (total /= sum(weights*x(::2)) .or. any(y /= 6*x(::2) + 5 + total)) stop 5

  total = 1
  call through_host(y, total)
  if (any(y /= [(7 + 2*i, i=1, size(y))])) stop 6

  ones = 1
  call omp_set_num_threads(1)
  call running_sum(ones, long)
  if (ones(long) /= long) stop 4
  print '(a)', 'ok'
end program
