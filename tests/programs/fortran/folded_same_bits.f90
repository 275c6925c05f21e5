! What the variant for exact values could work out while it is compiled has the bits of the first
! variant: powers, fused products and sums, and math.
module folding
  implicit none
  integer, parameter :: n = 2000, columns = 12
contains
  subroutine tabulate(x, y, k)
    integer :: k, i, j
    real(8) :: x(n), y(n, columns, 3)
    !$omp target teams distribute parallel do map(to: x) map(from: y)
    do i = 1, n
      do j = 1, 3
        y(i, 1, j) = 1.1d0**(k + j)
        y(i, 2, j) = (0.37d0*(k + j))**7
        y(i, 3, j) = x(i)**(k + j)
        y(i, 4, j) = x(i)**real(k - 10 + j, 8)
        y(i, 5, j) = x(i)**(0.5d0*(k - 11 + j))
        y(i, 6, j) = real(k - 10 + j, 8)**x(i)
        y(i, 7, j) = (k + j)*0.1d0 - x(i)
        y(i, 8, j) = exp(0.123d0*(k + j))
        y(i, 9, j) = sin(0.77d0*(k + j))
        y(i, 10, j) = tan(0.31*(k + j))
        y(i, 11, j) = log10(1.9d0*(k + j))
        y(i, 12, j) = atan2(0.3d0*k, 0.7d0*j)
      end do
    end do
  end subroutine
end module
program folded_same_bits
  use folding
  implicit none
  real(8) :: x(n), y(n, columns, 3), first(n, columns, 3)
  integer :: launch, i
  x = [(0.5d0 + i/1777d0, i=1, n)]
  call tabulate(x, first, 11)
  do launch = 1, 24
    call tabulate(x, y, 11)
    if (any(y /= first)) error stop 1
  end do
  print '(a)', 'ok'
end program
