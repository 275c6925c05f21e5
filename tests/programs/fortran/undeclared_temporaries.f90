! Temporaries that are left out of `private`, as many offload codes leave them, act as private. A
! scalar that later code reads stays shared.
program undeclared_temporaries
  implicit none
  integer, parameter :: n = 900
  integer :: a(n), grid(90, 10), total, found, i, j, t, odd

  total = 0
  !$omp target teams distribute parallel do reduction(+: total) map(from: a)
  do i = 1, n
    t = 2*i
    a(i) = t
    if (mod(i, 2) == 1) then
      odd = a(i) + 1
      a(i) = odd + t
      a(i) = a(i) - odd
    end if
    total = total + t
  end do
  if (total /= n*(n + 1) .or. any(a /= [(2*i, i=1, n)])) stop 1

  !$omp target teams distribute map(to: a) map(from: grid)
  do j = 1, 10
    !$omp parallel do
    do i = 1, 90
      t = i + j
      grid(i, j) = a(i)
      grid(i, j) = grid(i, j) + t
    end do
  end do
  if (any(grid /= reshape([((3*i + j, i=1, 90), j=1, 10)], [90, 10]))) stop 2

  !$omp target map(to: a) map(from: found)
  t = 0
  !$omp parallel do
  do i = 1, n
    if (a(i) == 1000) t = i
  end do
  found = t
  !$omp end target
  if (found /= 500) stop 3
  print '(a)', 'ok'
end program
