! Atomic additions at an index that comes from a conversion.
subroutine histogram(x, bins, n)
  real :: x(n)
  integer :: bins(n)
  !$omp target teams distribute parallel do
  do i = 1, n
    !$omp atomic
    bins(int(x(i))) = bins(int(x(i))) + 1
  end do
end subroutine
