! Lanes that each walk down a column load several levels at once, also past a branch and under a
! mask. All values are small integers, so every order of the arithmetic gives the same sums.
program lane_columns
  implicit none
  integer, parameter :: levels = 23, columns = 45
  real(8) :: a(levels, columns), b(levels, columns), total(columns), masked(columns), wanted, last
  complex(8) :: above(columns), below(columns), quotient(columns)
  integer :: at(levels), i, k

  a = reshape([(mod(i*i, 11) - 4, i=1, size(a))], shape(a))
  b = a(levels:1:-1, :)
  at = [(merge(k, -2000000000, mod(k, 3) > 0), k=1, levels)]
  !$omp target teams distribute parallel do private(wanted, k) map(from: total, masked)
  do i = 1, columns
    wanted = 0
    if (mod(i, 5) > 0) then
      do k = 1, levels
        if (a(k, i) > 0) wanted = b(k, i) - wanted
      end do
    end if
    total(i) = wanted
    masked(i) = sum(a(:, i)*b(:, i) - 1, mask=b(:, i) > 1) + sum(a(at, i), mask=at > 0)
  end do
  do i = 1, columns
    wanted = 0; last = 0
    do k = 1, levels
      if (a(k, i) > 0 .and. mod(i, 5) > 0) last = b(k, i) - last
      if (b(k, i) > 1) wanted = wanted + a(k, i)*b(k, i) - 1
      if (at(k) > 0) wanted = wanted + a(k, i)
    end do
    if (total(i) /= last) error stop 1
    if (masked(i) /= wanted) error stop 2
  end do

  ! Each level reads what a branch of the one before may have stored.
  b = a
  !$omp target teams distribute parallel do private(k)
  do i = 1, columns
    do k = 1, levels - 1
      if (b(k, i) > 0) b(k + 1, i) = b(k, i) - 1
    end do
  end do
  do k = 1, levels - 1
    where (a(k, :) > 0) a(k + 1, :) = a(k, :) - 1
  end do
  if (any(a /= b)) error stop 3

  ! Neighbouring lanes divide by complex numbers whose squares are in range, and far out of it.
  below = [((2, 1)*2d0**(45*(i - 23)), i=1, columns)]
  above = below*[(cmplx(mod(i, 3), -2*mod(i, 3), 8), i=1, columns)]
  !$omp target teams distribute parallel do map(from: quotient)
  do i = 1, columns
    quotient(i) = above(i)/below(i)
  end do
  if (any(quotient /= [(cmplx(mod(i, 3), -2*mod(i, 3), 8), i=1, columns)])) error stop 4
  print '(a)', 'ok'
end program
