! The reduction of a section leaves the rest of its array alone, mapped or not.
program section_reductions
  implicit none
  integer :: small(10), middle(100), large(600), i, j
  real(8) :: m(4, 5)
  real, allocatable :: peaks(:)
  logical :: flags(6)
  complex :: z(4)

  small = 2
  middle = 1
  large = 1
  !$omp target teams distribute parallel do reduction(*: small(9:10)) &
  !$omp reduction(+: middle(41:44), large(301:304))
  do i = 1, 8
    small(9 + mod(i, 2)) = small(9 + mod(i, 2)) * 2
    middle(41 + mod(i, 4)) = middle(41 + mod(i, 4)) + 1
    large(301 + mod(i, 4)) = large(301 + mod(i, 4)) + 1
  end do
  if (any(small(9:) /= 32) .or. any(small(:8) /= 2)) stop 1
  if (any(middle(41:44) /= 3) .or. sum(middle) /= 108) stop 2
  if (any(large(301:304) /= 3) .or. sum(large) /= 608) stop 3

  m = 1
  do j = 2, 3
    !$omp target data map(tofrom: m(:, j))
    !$omp target parallel do reduction(+: m(:, j))
    do i = 1, 100
      m(:, j) = m(:, j) + j
    end do
    !$omp end target data
  end do
  if (any(m(1, :) /= [1, 201, 301, 1, 1])) stop 4

  allocate (peaks(-3:3), source=0.)
  !$omp target map(tofrom: peaks(0:1))
  !$omp teams distribute reduction(max: peaks(0:1))
  do i = 1, 50
    peaks(mod(i, 2)) = max(peaks(mod(i, 2)), real(i))
  end do
  !$omp end target
  if (any(peaks /= [0, 0, 0, 50, 49, 0, 0])) stop 5

  flags = .true.
  z = 1
  !$omp target teams distribute parallel do reduction(.and.: flags(2:3)) reduction(+: z(2:3))
  do i = 1, 10
    flags(2) = flags(2) .and. i < 5
    z(3) = z(3) + (0, 1)
  end do
  if (count(flags) /= 5 .or. flags(2) .or. any(z /= [(1, 0), (1, 0), (1, 10), (1, 0)])) stop 6

  small = 7
  call lower_some(small, 4, 5)
  if (any(small /= [7, 7, 7, 2, 1, 7, 7, 7, 7, 7])) stop 7
  print '(a)', 'ok'
contains
  subroutine lower_some(a, first, last)
    integer :: a(:), first, last, i
    !$omp target teams distribute parallel do reduction(min: a(first:last))
    do i = 1, 20
      a(first + mod(i, 2)) = min(a(first + mod(i, 2)), i)
    end do
  end subroutine
end program
