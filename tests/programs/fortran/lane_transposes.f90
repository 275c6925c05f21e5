! Lanes that lie far apart in memory, while each reads or writes neighbouring elements. The extents
! leave a remainder for every vector width and unrolling.
module lane_transpose_routines
  implicit none
contains
  subroutine transposed(a, b)
    real(4) :: a(:, :), b(:, :)
    integer :: i, j
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, size(b, 2)
      do i = 1, size(b, 1)
        b(i, j) = a(j, i) + i
      end do
    end do
  end subroutine

  subroutine there_and_back(x, rows, columns)
    integer :: rows, columns, i, j
    real(8) :: x(rows, columns)
    !$omp target teams distribute parallel do
    do j = 1, columns
      do i = 2, rows
        x(i, j) = x(i, j) - x(i - 1, j)/(1 + 0*x(i, j))
      end do
      do i = rows - 1, 1, -1
        x(i, j) = x(i, j) + x(i + 1, j)/(1 + 0*x(i, j))
      end do
    end do
  end subroutine

  subroutine looked_up(points, at, lengths)
    real(8) :: points(:, :), lengths(:)
    integer :: at(:), i
    !$omp target teams distribute parallel do
    do i = 1, size(at)
      lengths(i) = sqrt((points(1, at(i)) + 2*points(3, at(i)) + 4*points(2, at(i)))**2)
    end do
  end subroutine
end module

program lane_transposes
  use lane_transpose_routines
  implicit none
  integer, parameter :: m = 75, n = 53
  real(4) :: a(m, n), b(n, m)
  real(8) :: x(m, n), want(m, n), lengths(m)
  integer :: at(m), i, round

  a = reshape([(mod(i*37, 101), i=1, m*n)], shape(a))
  at = [(1 + mod(i*11, n), i=1, m)]
  want = a
  do i = 2, m
    want(i, :) = want(i, :) - want(i - 1, :)
  end do
  do i = m - 1, 1, -1
    want(i, :) = want(i, :) + want(i + 1, :)
  end do
  do round = 1, 20
    b = 0
    call transposed(a, b)
    if (any(b /= transpose(a) + spread([(i, i=1, n)], 2, m))) stop 1
    x = a
    call there_and_back(x, m, n)
    if (any(x /= want)) stop 2
    x = a
    call looked_up(x, at, lengths)
    if (any(lengths /= x(1, at) + 2*x(3, at) + 4*x(2, at))) stop 3
  end do
  print '(a)', 'ok'
end program
