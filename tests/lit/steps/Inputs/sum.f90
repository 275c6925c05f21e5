! A reduction of the values of a math function.
subroutine total(a, s, n)
  real :: a(n)
  !$omp target teams distribute parallel do reduction(+:s)
  do i = 1, n
    s = s + exp(a(i))
  end do
end subroutine
