! Small private arrays and temporaries live on the stack. Overlapping sides, lower bounds, pointers
! and a team's copy that its threads share must still behave.
program small_arrays
  implicit none
  integer, parameter :: n = 70
  integer, target :: a(4, n)
  integer :: b(4, n), own(-1:2), start(4), row(n), i, j
  integer, pointer :: view(:)

  a = reshape([(i, i = 1, 4 * n)], shape(a))
  start = [1, 2, 3, 4]
  !$omp target teams distribute parallel do private(own, view) firstprivate(start) map(a, b)
  do i = 1, n
    own = a(:, i)
    own(0:2) = own(-1:1)
    b(:, i) = own + start
    view => a(4:1:-1, i)
    a(:, i) = view
  end do
  do i = 1, n
    if (any(a(:, i) /= 4 * i - [0, 1, 2, 3])) stop 1
    if (any(b(:, i) /= 4 * (i - 1) + [1, 1, 2, 3] + start)) stop 2
  end do

  !$omp target teams distribute private(row, own) map(a)
  do j = 1, 4
    !$omp parallel do
    do i = 1, n
      row(i) = i * j
    end do
    row = row(n:1:-1)
    !$omp parallel do lastprivate(own)
    do i = 1, n
      own = row(i)
      a(j, i) = own(2)
    end do
  end do
  if (any(a /= spread(start, 2, n) * spread([(n + 1 - i, i = 1, n)], 1, 4))) stop 3

  b = a
  !$omp target teams loop map(a)
  do i = 1, n
    a(:, i) = a(4:1:-1, i)
  end do
  if (any(a /= b(4:1:-1, :))) stop 4
end program
