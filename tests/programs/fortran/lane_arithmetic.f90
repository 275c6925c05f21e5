! Operations that a kernel computes in its own way, against the host's, at the edges of their ranges.
program lane_arithmetic
  implicit none
  integer, parameter :: n = 24
  integer(8), parameter :: big = huge(0_8)
  integer(8) :: edges(n), a(n, n), b(n, n), got(n, n, 6)
  real(8) :: reals(n), x(n, n), p(n, n), rest(n, n, 2), triple(3, n, n), length(n, n)
  integer :: whole(n, n), i, j

  edges = [1_8, -2_8, 3_8, -7_8, 65535_8, 65536_8, -65537_8, 2147483647_8, 4294967296_8, &
           2_8**52 + 1, -2_8**53 - 1, 2_8**53 + 3, 2_8**62, 2_8**62 - 1, big, big - 1, -big, -big - 1, &
           1234567890123456789_8, -987654321987654321_8, 6442450941_8, 1000003_8, 48271_8, 10_8]
  a = spread(edges, 2, n)
  b = spread(edges, 1, n)
  !$omp target teams distribute parallel do collapse(2) map(from: got)
  do j = 1, n
    do i = 1, n
      got(i, j, 1) = a(i, j)/b(i, j)
      got(i, j, 2) = mod(a(i, j), b(i, j))
      got(i, j, 3) = mod(a(i, j), 2147483647_8)
      got(i, j, 4) = a(i, j)/(-1000003_8)
      got(i, j, 5) = a(i, j)/10
      got(i, j, 6) = modulo(a(i, j), 7_8)
    end do
  end do
  if (any(got(:, :, 1) /= a/b) .or. any(got(:, :, 2) /= mod(a, b))) stop 1
  if (any(got(:, :, 3) /= mod(a, 2147483647_8)) .or. any(got(:, :, 4) /= a/(-1000003_8))) stop 2
  if (any(got(:, :, 5) /= a/10) .or. any(got(:, :, 6) /= modulo(a, 7_8))) stop 3

  reals = [0.1d0, 0.3d0, -0.7d0, 1d0, -1d0, 3d0, nearest(3d0, -1d0), nearest(1d0, 1d0), 6.25d0, -1d15, &
           9007199254740993d0, 1d22, 1d150, -1d-150, 1d-300, 2147483647.5d0, -2147483648.5d0, 2d9, &
           1d300, 7d0, 49d0, 1d0/49, 360d0, -1234.5678d0]
  x = spread(reals, 2, n)
  p = spread(reals, 1, n)
  triple = reshape([((x(i, j), p(i, j), x(i, j)/3, i=1, n), j=1, n)], [3, n, n])
  !$omp target teams distribute parallel do collapse(2) map(from: rest, whole, length)
  do j = 1, n
    do i = 1, n
      rest(i, j, 1) = mod(x(i, j), p(i, j))
      rest(i, j, 2) = modulo(x(i, j), p(i, j))
      whole(i, j) = int(x(i, j))
      length(i, j) = norm2(triple(:, i, j)) + abs(cmplx(x(i, j), p(i, j), 8))
    end do
  end do
  do j = 1, n
    do i = 1, n
      if (rest(i, j, 1) /= mod(x(i, j), p(i, j))) stop 4
      if (rest(i, j, 2) /= modulo(x(i, j), p(i, j))) stop 5
      if (whole(i, j) /= int(x(i, j))) stop 6
      associate (want => hypot(hypot(x(i, j), p(i, j)), x(i, j)/3) + hypot(x(i, j), p(i, j)))
        if (.not. abs(length(i, j) - want) <= 4*epsilon(want)*want) stop 7
      end associate
    end do
  end do
  call powers(-3)
  call powers(13)
  print '(a)', 'ok'
contains
  subroutine powers(k)
    integer, value :: k
    real(8) :: raised(n, n, 5), kept
    integer :: two, minusOne
    two = int(edges(3)) - 1
    minusOne = -int(edges(1))
    x = spread([(0.3d0*i - 2, i=1, n)], 2, n)
    whole = reshape([(mod(7*i, 61) - 30, i=1, n*n)], [n, n])
    !$omp target teams distribute parallel do collapse(2) map(from: raised, got) private(kept)
    do j = 1, n
      do i = 1, n
        raised(i, j, 1) = x(i, j)**k
        raised(i, j, 2) = 0
        if (i /= j) raised(i, j, 2) = x(i, j)**whole(i, j)
        raised(i, j, 3) = (-1d0)**whole(i, j)
        ! The first may skip the lanes that it drops. The second has another use for them.
        raised(i, j, 4) = merge(0d0, x(i, j)*log(x(i, j)), x(i, j) <= 0)
        kept = abs(x(i, j))**1.3d0
        raised(i, j, 5) = merge(2*kept, 1d0, x(i, j) > 0) + kept
        got(i, j, 1) = (-1)**whole(i, j)
        got(i, j, 2) = 2**whole(i, j)
      end do
    end do
    do j = 1, n
      do i = 1, n
        if (raised(i, j, 1) /= x(i, j)**k) stop 8
        if (raised(i, j, 2) /= merge(x(i, j)**whole(i, j), 0d0, i /= j)) stop 9
        if (got(i, j, 1) /= minusOne**whole(i, j) .or. raised(i, j, 3) /= got(i, j, 1)) stop 10
        kept = 0
        if (x(i, j) > 0) kept = x(i, j)*log(x(i, j))
        if (.not. abs(raised(i, j, 4) - kept) < 1d-13) stop 12
        kept = abs(x(i, j))**1.3d0
        if (.not. abs(raised(i, j, 5) - merge(3*kept, 1 + kept, x(i, j) > 0)) < 1d-13) stop 13
        if (got(i, j, 2) /= two**whole(i, j)) stop 11
      end do
    end do
  end subroutine
end program
