! Limits each element to a bound, and counts those that were above it.
subroutine clip(x, n, bound, clipped)
  integer :: n, clipped, i
  real(8) :: x(n), bound
  clipped = 0
  !$omp target teams distribute parallel do reduction(+: clipped)
  do i = 1, n
    if (x(i) > bound) then
      x(i) = bound
      clipped = clipped + 1
    end if
  end do
end subroutine
