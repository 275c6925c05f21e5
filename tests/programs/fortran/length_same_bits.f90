! A host loop rounds alike when it is short, and so host code, and when it is long, and so a kernel.
module formulas
  implicit none
  integer, parameter :: columns = 10
contains
  subroutine evaluate(x, y, z, n, k)
    integer :: n, k, i
    real(8) :: x(n), y(n, columns), product
    complex(8) :: z(n, 4), c
    !$omp parallel do private(product, c)
    do i = 1, n
      y(i, 1) = x(i)*x(i) + x(i)*1.1d0
      product = x(i)*0.7d0
      y(i, 2) = product + 0.3d0
      y(i, 3) = 1.3d0*x(i) - x(i)*x(i)*x(i) + product
      y(i, 4) = x(i)**k
      y(i, 5) = x(i)**1.7d0 + x(i)**2d0 + 10**x(i)
      y(i, 6) = exp(sin(x(i)))*log(x(i))
      y(i, 7) = tanh(real(x(i))) + erf(real(x(i)))
      y(i, 8) = modulo(-x(i), 0.3d0)
      y(i, 9) = norm2([x(i), 0.3d0, 1/x(i)])
      c = cmplx(x(i), 0.4d0 - x(i), 8)
      y(i, 10) = abs(c)
      z(i, 1) = exp(c)*c
      z(i, 2) = (1 + c)/(c - (0, 2))
      z(i, 3) = sqrt(c) + log(c)
      z(i, 4) = c**k
    end do
  end subroutine
end module
program length_same_bits
  use formulas
  implicit none
  integer, parameter :: short = 5, long = 20000
  real(8) :: x(long), few(short, columns), many(long, columns)
  complex(8) :: fewComplex(short, 4), manyComplex(long, 4)
  integer :: i
  x = [(0.1d0 + mod(i*37, 1009)/317d0, i=1, long)]
  call evaluate(x, many, manyComplex, long, 7)
  do i = 1, 1000, short
    call evaluate(x(i), few, fewComplex, short, 7)
    if (any(few /= many(i:i + short - 1, :))) error stop 1
    if (any(fewComplex /= manyComplex(i:i + short - 1, :))) error stop 2
  end do
  print '(a)', 'ok'
end program
