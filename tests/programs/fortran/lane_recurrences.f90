! Inner loops that pass values on get lanes, which take turns at those values. The results must be
! those of the serial loops, to the last bit.
module recurrences
  implicit none
contains
  ! Two sums under different conditions.
  pure subroutine neighbours(x, n, centre, sums)
    !$omp declare target
    integer, intent(in) :: n
    real(8), intent(in) :: x(n), centre
    real(8), intent(out) :: sums(2)
    real(8) :: r, near, far
    integer :: j
    near = 0.1d0
    far = 0
    do j = 1, n
      r = sqrt((x(j) - centre)**2 + 1/(1 + x(j)))
      if (r < 3) then
        near = near + 1/(r*(2 + r))
        if (mod(j, 3) /= 0) far = far - sqrt(r)/(1 + r)
      end if
    end do
    sums = [near, far]
  end subroutine

  ! A counter that places the results, and a running value that each iteration reads.
  pure subroutine compact(x, n, centre, kept, running, found)
    !$omp declare target
    integer, intent(in) :: n
    real(8), intent(in) :: x(n), centre
    real(8), intent(inout) :: kept(n), running(n)
    integer, intent(out) :: found
    real(8) :: r, smooth
    integer :: j, count
    count = 0
    smooth = centre
    do j = 1, n
      r = sqrt(abs(x(j) - centre))/(1 + sqrt(x(j)))
      smooth = smooth/2 + r
      running(j) = sqrt(smooth)/(1 + r)
      if (r < 0.5d0) then
        count = count + 1
        kept(count) = 1/(1 + r)
      end if
    end do
    found = count
  end subroutine

  ! Two values that depend on each other, and a place that follows the least of them.
  pure subroutine coupled(x, n, centre, total, found)
    !$omp declare target
    integer, intent(in) :: n
    real(8), intent(in) :: x(n), centre
    real(8), intent(out) :: total
    integer, intent(out) :: found
    real(8) :: r, lost, next, least
    integer :: j, place
    total = 0
    lost = 0
    least = huge(least)
    place = 0
    do j = 1, n
      r = sqrt(abs(x(j) - centre))/(1 + sqrt(x(j))) + 1/(2 + x(j))
      next = total + (r - lost)
      lost = (next - total) - (r - lost)
      total = next
      if (r < least) place = j
      least = min(least, r)
    end do
    found = place
  end subroutine

  ! One sum that two branches change: the lanes cannot take turns at it.
  pure subroutine twice(x, n, centre, result, marks)
    !$omp declare target
    integer, intent(in) :: n
    real(8), intent(in) :: x(n), centre
    real(8), intent(out) :: result
    real(8), intent(inout) :: marks(n)
    real(8) :: total
    integer :: j
    total = 1
    do j = 1, n
      if (x(j) > centre) then
        total = total*0.9d0 + sqrt(x(j))/(1 + centre)
        marks(j) = sqrt(1 + x(j))/3
      end if
      if (x(j) < 2*centre) then
        total = total - 1/sqrt(2 + x(j))
        marks(j) = marks(j) + 1
      end if
    end do
    result = total
  end subroutine

  pure subroutine all_of(x, n, centre, reals, integers, rows)
    !$omp declare target
    integer, intent(in) :: n
    real(8), intent(in) :: x(n), centre
    real(8), intent(out) :: reals(4)
    integer, intent(out) :: integers(2)
    real(8), intent(inout) :: rows(n, 3)
    call neighbours(x, n, centre, reals(1:2))
    call compact(x, n, centre, rows(1, 1), rows(1, 2), integers(1))
    call coupled(x, n, centre, reals(3), integers(2))
    call twice(x, n, centre, reals(4), rows(1, 3))
  end subroutine
end module

program lane_recurrences
  use recurrences
  implicit none
  integer :: n, i
  integer :: integers(2), wanted_integers(2)
  real(8) :: reals(4), wanted_reals(4)
  real(8), allocatable :: x(:), rows(:, :), wanted_rows(:, :)

  do n = 1, 100, 33
    x = [(mod(37*i, 101)/10d0, i=1, n)]
    rows = spread(x, 2, 3)
    wanted_rows = rows
    !$omp target map(from: reals, integers)
    call all_of(x, n, 4.3d0, reals, integers, rows)
    !$omp end target
    call all_of(x, n, 4.3d0, wanted_reals, wanted_integers, wanted_rows)
    if (any(reals /= wanted_reals)) error stop 1
    if (any(integers /= wanted_integers)) error stop 2
    if (any(rows /= wanted_rows)) error stop 3
  end do
end program
