! Reductions whose accumulators are spread over lanes in other ways than a plain scalar's. All sums
! are of small integers, so no order can change them.
module lane_reduction_routines
  implicit none
contains
  subroutine of_arrays(x, moments, peaks, counts)
    real(8) :: x(:), moments(3), peaks(2, 2)
    integer :: counts(0:10), i
    !$omp target teams distribute parallel do reduction(+: moments, counts) reduction(max: peaks)
    do i = 1, size(x)
      moments = moments + [1d0, x(i), x(i)**2]
      if (x(i) > 2) moments(1) = moments(1) + 1
      peaks(1 + mod(i, 2), 2) = max(peaks(1 + mod(i, 2), 2), x(i) - mod(i, 2))
      counts(int(x(i))) = counts(int(x(i))) + 1
    end do
  end subroutine

  subroutine in_inner_loops(a, total, peak, turned)
    real(8) :: a(:, :), total, peak
    complex(8) :: turned
    integer :: i, j
    !$omp target teams distribute parallel do reduction(+: total, turned) reduction(max: peak)
    do j = 1, size(a, 2)
      total = total + 1
      do i = 1, size(a, 1) - j
        total = total + a(i, j)
        peak = max(peak, a(i, j) + j)
      end do
      turned = turned + cmplx(a(1, j), j, 8)
    end do
  end subroutine

  subroutine beside_a_recurrence(a, total)
    real(8) :: a(:, :), total, running
    integer :: i, j
    !$omp target teams distribute parallel do reduction(+: total) private(running)
    do j = 1, size(a, 2)
      running = 0
      do i = 1, size(a, 1)
        running = running + a(i, j)
        total = total + running
      end do
    end do
  end subroutine
end module

program lane_reductions
  use lane_reduction_routines
  implicit none
  integer, parameter :: rows = 77, columns = 19
  real(8) :: x(rows*columns), a(rows, columns), moments(3), peaks(2, 2), total, peak
  complex(8) :: turned
  integer :: counts(0:10), i, j, round

  x = [(mod(i*37, 11), i=1, size(x))]
  a = reshape(x, shape(a))
  do round = 1, 20
    moments = 1; peaks = -5; counts = 2
    call of_arrays(x, moments, peaks, counts)
    if (any(moments /= 1 + [1d0*(size(x) + count(x > 2)), sum(x), sum(x**2)])) stop 1
    if (any(peaks /= reshape([-5, -5, 10, 9], [2, 2]))) stop 2
    if (any(counts /= [(2 + count(x == i), i=0, 10)])) stop 3

    total = 3; peak = 0; turned = (1, 1)
    call in_inner_loops(a, total, peak, turned)
    if (total /= 3 + columns + sum([(sum(a(:rows - j, j)), j=1, columns)])) stop 4
    if (peak /= 10 + columns) stop 5
    if (turned /= cmplx(1 + sum(a(1, :)), 1 + columns*(columns + 1)/2, 8)) stop 6

    total = 0
    call beside_a_recurrence(a, total)
    if (total /= sum([(sum(a(i, :))*(rows + 1 - i), i=1, rows)])) stop 7
  end do
  print '(a)', 'ok'
end program
