! Complex sums are two real additions, unless another atomic could see a number between them.
program atomic_complex
  implicit none
  integer, parameter :: n = 600
  complex(4) :: grid(3)
  complex(8) :: total, ticket, mine
  integer :: drawn(n), torn, i

  grid = 0; total = (1, 2)
  !$omp target teams distribute parallel do map(tofrom: grid, total)
  do i = 1, n
    !$omp atomic
    grid(1 + mod(i, 3)) = cmplx(1, 2) + grid(1 + mod(i, 3))
    !$omp atomic
    total = total - cmplx(i, -1, 8)
  end do
  if (any(grid /= cmplx(n/3, 2*n/3))) stop 1
  if (total /= cmplx(1 - n*(n + 1)/2, 2 + n, 8)) stop 2

  ! Both parts of the ticket stay equal for whoever looks.
  ticket = 0; drawn = 0; torn = 0
  !$omp target teams distribute parallel do private(mine) map(tofrom: ticket, drawn) reduction(+: torn)
  do i = 1, n
    if (mod(i, 3) == 0) then
      !$omp atomic capture
      ticket = ticket + (1, 1)
      mine = ticket
      !$omp end atomic
      drawn(nint(real(mine))) = 1
    else
      !$omp atomic
      ticket = ticket + (1, 1)
      !$omp atomic read
      mine = ticket
    end if
    if (real(mine) /= aimag(mine)) torn = torn + 1
  end do
  if (torn /= 0 .or. ticket /= cmplx(n, n, 8) .or. sum(drawn) /= n/3) stop 3

  ! This is no sum.
  total = (3, 4)
  !$omp target teams distribute parallel do map(tofrom: total)
  do i = 1, n + 1
    !$omp atomic
    total = (1, 1) - total
  end do
  if (total /= (-2, -3)) stop 4
  print '(a)', 'ok'
end program
