! Negative and large steps, empty ranges, bounds at the edge of their type and 64-bit indices, alone
! and collapsed. Every iteration must run exactly once.
program loop_bounds
  implicit none
  integer :: i, j, k, visits, cube(-3:4, 2:6, 0:8), want(-3:4, 2:6, 0:8)
  integer(8) :: far, total
  integer(1) :: small

  call check(1, 1000, 1)
  call check(1000, 1, -1)
  call check(17, -400, -13)
  call check(5, 4, 1)
  call check(4, 5, -1)
  call check(3, 3, 1000)
  call check(huge(0) - 100, huge(0) - 7, 7)
  call check(-huge(0) + 100, -huge(0) + 9, -9)
  call check(-1000000000, 1000000000, 123456789)

  total = 0
  !$omp target teams distribute parallel do reduction(+: total)
  do far = 5000000000_8, 1000000000_8, -40000000_8
    total = total + far
  end do
  if (total /= 101*3000000000_8) stop 2

  visits = 0
  !$omp target teams distribute parallel do reduction(+: visits)
  do small = -120_1, 120_1, 2_1
    visits = visits + small + 1
  end do
  if (visits /= 121) stop 3

  cube = 0
  want = 0
  want(4:-3:-3, 2:6:2, 8:0:-1) = 1
  !$omp target teams distribute parallel do collapse(3)
  do k = 8, 0, -1
    do j = 2, 6, 2
      do i = 4, -3, -3
        cube(i, j, k) = cube(i, j, k) + 1
      end do
    end do
  end do
  if (any(cube /= want)) stop 4

  call empty_inner(0)
  if (any(cube /= want)) stop 5
  print '(a)', 'ok'
contains
  subroutine check(first, last, step)
    integer, intent(in) :: first, last, step
    integer(8) :: got, expected, n
    integer :: m
    got = 0
    !$omp target teams distribute parallel do reduction(+: got)
    do m = first, last, step
      got = got + m + 2_8**40
    end do
    expected = 0
    do n = first, last, step
      expected = expected + n + 2_8**40
    end do
    if (got /= expected) stop 1
  end subroutine

  subroutine empty_inner(n)
    integer, intent(in) :: n
    integer :: p, q
    !$omp target teams distribute parallel do collapse(2)
    do q = 2, 6
      do p = 1, n
        cube(p, q, 0) = -1
      end do
    end do
  end subroutine
end program
