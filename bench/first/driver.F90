! Times the kernels at fixed sizes, whichever size it is given.
#include "../suite/forms.h"
program driver
  use kernels
  use harness, only: start, launching, report
  implicit none
  integer, parameter :: length = 200000, side = 500, order = 250
  real(8), allocatable :: a(:), b(:), c(:), u(:, :), v(:, :)
  real(4), allocatable :: x(:, :), y(:, :), z(:, :)
  real(8) :: total
  integer :: i

  call start()
  allocate (a(length), v(side, side), z(order, order))
  b = [(mod(i*7, 101)/101d0, i=1, length)]
  c = [(mod(i*13, 97)/97d0, i=1, length)]
  u = reshape([(mod(i*11, 89)/89d0, i=1, side**2)], [side, side])
  x = reshape([(mod(i*3, 31)/31.0, i=1, order**2)], [order, order])
  y = transpose(x)

  a = 0; v = 0; z = 0; total = 0

  TARGET_ONLY(target data map(to:a, b, c, u, v, x, y, z))
  do while (launching('triad')); call triad(a, b, c, 3d0); end do
  call report_results()
  do while (launching('dot')); call dot(b, c, total); end do
  call report_results()
  do while (launching('jacobi')); call jacobi(u, v, side); end do
  call report_results()
  do while (launching('matrix_product')); call matrix_product(x, y, z, order); end do
  call report_results()
  do while (launching('exp_log')); call exp_log(a, b); end do
  call report_results()
  do while (launching('fir_filter')); call fir_filter(b, c, a, 9); end do
  call report_results()
  do while (launching('column_norms')); call column_norms(u, a, side); end do
  call report_results()
  TARGET_ONLY(end target data)
contains
  !> Leaves them zero for the next kernel.
  subroutine report_results()
    TARGET_ONLY(target update from(a, v, z))
    call report(sum(a) + sum(v) + sum(real(z, 8)) + total, 0d0, 0d0)
    a = 0; v = 0; z = 0; total = 0
    TARGET_ONLY(target update to(a, v, z))
  end subroutine
end program
